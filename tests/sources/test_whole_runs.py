"""The readers inside the whole job."""

import html
import json

import dask.dataframe as dd
import pandas as pd
import pytest

import mining

SUBJECTS = [
    "police probe fatal fire",
    "wheat prices rise again",
    '"great" win for\nthe team',
    "café owners fear closure",
]
ROWS = pd.DataFrame(
    {
        "date": pd.date_range("2021-03-01", periods=120),
        "headline": [f"{SUBJECTS[number % 4]} in district {number % 50}" for number in range(120)],
    }
)


def tables_of(inputs, out, **settings):
    results = mining.run(inputs, out=out, clusters=4, only="clusters,ngrams,sentiment", report=False, **settings)
    return {name: results.table(name).drop(columns=["source", "row"], errors="ignore") for name in results.tables}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    ROWS.to_csv(folder / "news.csv", index=False)
    return tables_of([folder / "news.csv"], folder / "out")


def mixed(folder):
    ROWS[:10].to_csv(folder / "a.csv", sep=";", encoding="cp1252", date_format="%d/%m/%Y")  # settled by the next
    ROWS[10:40].to_csv(folder / "b.csv.zip", date_format="%d/%m/%Y")
    ROWS[40:60].to_excel(folder / "c.xlsx")
    ROWS[60:80].to_json(folder / "d.jsonl.gz", orient="records", lines=True, date_format="iso")
    ROWS[80:100].to_parquet(folder / "e.parquet")
    return [folder, ROWS[100:]]


@pytest.mark.parametrize("inputs", [mixed, lambda _: [dd.from_pandas(ROWS, npartitions=3)]], ids=["mixed", "dask"])
def test_other_forms_give_the_same_tables(inputs, expected, tmp_path):
    tables = tables_of(inputs(tmp_path), tmp_path / "out")
    assert tables.keys() == expected.keys()
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, expected[name], obj=name)


def test_what_was_passed_over_reaches_the_summary(tmp_path, save):
    folder = save("", "in/chart.png").parent
    with pd.ExcelWriter(folder / "news.xlsx") as book:
        ROWS.to_excel(book, sheet_name="News")
        pd.DataFrame({"About": ["Made by the desk"]}).to_excel(book, sheet_name="Notes")
    files, sheets = mining.run([folder], out=tmp_path / "out", only="ngrams", report=False).notices
    assert "chart.png" in files
    assert 'sheet "Notes"' in sheets


@pytest.mark.parametrize("late", ["Cafe", "Café"], ids=["in pieces", "in one pass after all"])
def test_a_large_file_keeps_its_row_numbers(late, tmp_path, save, caplog):
    caplog.set_level("INFO")
    titles = [f"Story {number}" * bool(number % 500) for number in range(1, 4001)] + [late]
    lines = "".join(f'20200113,{title},"{"word " * 80}\nmore"\n' for title in titles)
    small = save("title\nRain at last\n", "b.csv")
    paths = [save(f"Exported today\n\ndate,title,body\n{lines}".encode("cp1252"), "a.csv"), small]
    results = mining.run(paths, out=tmp_path / "out", only="ngrams", report=False, partition_size=1500)
    expected = [(row, title) for row, title in enumerate(titles, 1) if title] + [(1, "Rain at last")]
    assert list(results.table("documents")[["row", "text"]].itertuples(index=False, name=None)) == expected
    assert list(results.table("rejects")["row"]) == list(range(500, 4001, 500))
    assert [notice for notice in results.notices if "title row" in notice]
    assert ("each in one pass" in caplog.text) == (late == "Café")


def test_the_columns_used_are_named_and_placeholders_stop_nothing(tmp_path, save, headlines):
    gone = [{"title": "[Removed]", "publishedAt": "1970-01-01T00:00:00Z"}] * 30
    articles = [{"title": text, "publishedAt": "2021-03-01", "crawled_at": "2024-01-01"} for text in SUBJECTS]
    path, out = save(json.dumps({"articles": gone + articles}), "reply.json"), tmp_path / "out"
    summary = headlines("run", f"Coast Post={path}", "--out", out, "--only", "ngrams").out
    for shown in (summary, html.unescape((out / "report.html").read_text())):
        assert 'Columns: text from "title"; date from "publishedAt"' in shown
    results = mining.open(out)
    assert results.snapshot.manifest.inputs[0].columns == {"text": ["title"], "date": ["publishedAt"]}
    assert (list(results.table("documents")["outlet"]), len(results.table("rejects"))) == (["Coast Post"] * 4, 30)
