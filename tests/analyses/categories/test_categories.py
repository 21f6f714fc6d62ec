import pandas as pd
import pytest

import mining
from mining.errors import InputError
from mining.settings import Settings
from mining.testing import CHECKS

NAMES = {"crime": "Crime", "markets": "Finance"}


@pytest.fixture(scope="module")
def named(demo_rows, model, tmp_path_factory):
    settings = {"only": "sentiment", "model": model, "embed_rows": 200, "report": False}
    return mining.run(demo_rows[:900], tmp_path_factory.mktemp("named"), categories=list(NAMES.values()), **settings)


def test_names_alone_find_their_rows_and_leave_other_themes_out(named, demo_rows):
    category, theme = named.table("documents")["category"], demo_rows["theme"][:900]
    assert (category[theme.isin(NAMES)] == theme.map(NAMES).dropna()).mean() > 0.9
    assert category[~theme.isin(NAMES)].isna().mean() > 0.9


def test_totals_and_trends_equal_those_of_pandas(named):
    documents, categories = named.table("documents"), named.table("categories").set_index("category")
    assert categories["size"].to_dict() == documents["category"].value_counts().to_dict()
    assert categories["share"].tolist() == pytest.approx(categories["size"] / 900)
    distinct = documents[~documents["is_duplicate"]]
    assert categories["tone"].to_dict() == pytest.approx(
        distinct.groupby("category")["tone"].mean().to_dict(), abs=1e-6
    )
    assert all(
        set(texts) < set(documents["text"][documents["category"] == name])
        for name, texts in categories["examples"].items()
    )

    trends = named.table("category_trends")
    assert trends.groupby("category")["rows"].sum().to_dict() == categories["size"].to_dict()
    first, second = sorted(set(trends["period"]))[1:3]
    within = distinct[(distinct["date"] >= first) & (distinct["date"] < second)]
    share = trends.set_index(["period", "category"])["share"][first, "Finance"]
    assert share == pytest.approx((within["category"] == "Finance").sum() / len(within))


@pytest.mark.parametrize("has_model", [True, False])
def test_examples_teach_a_name_that_says_nothing_and_updates_apply_it(demo_rows, tmp_path, model, has_model):
    examples = demo_rows[1_000:].groupby("theme").head(5)
    desks = {theme: f"Desk {number}" for number, theme in enumerate(sorted(set(demo_rows["theme"])))}
    table = pd.DataFrame({"category": examples["theme"].map(desks), "text": examples["headline_text"]})
    table.to_csv(tmp_path / "desks.csv", index=False)
    demo_rows[:300].to_csv(tmp_path / "day.csv", index=False)
    demo_rows[300:400].to_csv(tmp_path / "night.csv", index=False)
    settings = {"model": model if has_model else "none", "embed_rows": 100, "min_category_fit": 0, "report": False}
    mining.run(tmp_path / "day.csv", tmp_path / "out", only="categories", categories=tmp_path / "desks.csv", **settings)
    (tmp_path / "desks.csv").unlink()
    category = mining.update(tmp_path / "night.csv", tmp_path / "out", report=False).table("documents")["category"]
    assert category.notna().all()
    assert (category == demo_rows["theme"][:400].map(desks)).mean() > 0.95


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (b"category\nSport\nArt\n", {"Sport": (), "Art": ()}),
        (
            "\ufeffCategory;Text\r\nCafés;Espresso, at last\r\ncafés ;\r\nArt;\r\n".encode(),
            {"Cafés": ("Espresso, at last",), "Art": ()},
        ),
        (
            "text,category\nA new café opens its doors,Food\n".encode("cp1252"),
            {"Food": ("A new café opens its doors",)},
        ),
    ],
)
def test_a_table_is_read_as_people_save_it(tmp_path, contents, expected):
    (tmp_path / "mine.csv").write_bytes(contents)
    assert Settings.of({"categories": str(tmp_path / "mine.csv")}).categories == expected


def test_what_is_wrong_with_the_categories_is_named(tmp_path, demo_rows):
    (tmp_path / "mine.csv").write_text("subject,text\nSport,Team wins\n")
    for given, cause in [
        (tmp_path / "mine.csv", "column `category`"),
        (tmp_path / "no.csv", "no.csv"),
        ([" "], "a name"),
    ]:
        with pytest.raises(InputError, match=cause):
            Settings.of({"categories": given})
    with pytest.raises(InputError, match="--categories FILE"):
        mining.run(demo_rows[:20], tmp_path / "out", only="categories")


@pytest.mark.parametrize("check", CHECKS)
def test_the_contract_holds(check, tmp_path):
    check(tmp_path, only="categories", categories=["police", "shares"])
