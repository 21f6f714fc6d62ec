"""Choosing among columns, and reading what is nested or printed in their cells."""

import gzip
import json
import re
import shlex

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.errors import InputError
from mining.sources.cells import unprinted

TEXTS = ["Ferry strike halts island crossings", 'Mayor\'s "clean air" plan wins vote', "Café chain opens ten shops"]
DAYS = ["2022-05-03", "2022-05-04", "2022-05-05"]
FORMS = ["csv", "xlsx", "json", "jsonl", "long.jsonl", "parquet", "frame"]


@pytest.fixture
def saved_as(tmp_path):
    def write(form, records):
        frame, path = pd.DataFrame(records), tmp_path / f"news.{form}"
        match form:
            case "csv":
                frame.to_csv(path, index=False)
            case "xlsx":
                frame.to_excel(path, index=False)
            case "json":
                path.write_text(json.dumps(records))
            case "jsonl" | "long.jsonl":
                padding = {"padding": "word " * 30_000} if form != "jsonl" else {}
                path.write_text("".join(json.dumps(record | padding) + "\n" for record in records))
            case "parquet":
                frame.to_parquet(path)
        return frame if form == "frame" else path

    return write


def articles(**columns):
    return [{name: cells[at] for name, cells in columns.items()} for at in range(3)]


@pytest.mark.parametrize(
    ("other", "published"),
    [
        ("date_download", "date_publish"),
        ("crawl_date", "firstPublishedAt"),
        ("updated_at", "story_date"),
        ("indexed_date", "publish_date"),
        ("scraped_at", "datetime"),
        ("date_modified", "created"),
        ("date", "pub_date"),
        ("timestamp", "webPublicationDate"),
    ],
)
def test_the_date_of_publication_beats_others(other, published, load, saved_as):
    records = articles(**{other: ["2025-01-01"] * 3, "title": TEXTS, published: DAYS})
    assert load(saved_as("csv", records)).dates == DAYS


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("nothing", [None, "", "NULL"])
def test_an_empty_column_is_never_chosen(form, nothing, load, saved_as):
    empty = [nothing] * 3
    records = articles(headline=empty, title=TEXTS, pub_date=empty, created=DAYS, outlet=empty, domain=["a.org"] * 3)
    loaded = load(saved_as(form, records))
    assert (loaded.texts, loaded.dates, loaded.rows[0]["outlet"]) == (TEXTS, DAYS, "a.org")
    assert loaded.columns == {"text": ["title"], "date": ["created"], "outlet": ["domain"]}


@pytest.mark.parametrize("name", ["update", "candidate_index", "load_time", "pub_day"])
def test_a_name_that_only_resembles_a_date(name, load, saved_as):
    assert load(saved_as("csv", articles(**{"title": TEXTS, name: [1, 2, 3]}))).dates == [None] * 3


def test_a_column_that_starts_empty_is_used_once_it_is_filled(load, save):
    loaded = load(save("title,pub_date,crawled_at\n" + "Rain,,2025-01-01\n" * 200 + "Sun,2022-05-03,2025-01-01\n"))
    assert loaded.dates[-2:] == ["2025-01-01", "2022-05-03"]


@pytest.mark.parametrize("form", FORMS)
def test_a_gap_is_not_filled_from_another_kind_of_column(form, load, saved_as):
    gappy = articles(title=[*TEXTS[:2], None], body=TEXTS, pub_date=[DAYS[0], None, None], crawled_at=DAYS)
    loaded = load(saved_as(form, gappy))
    assert (loaded.dates, loaded.reasons) == ([DAYS[0], None], {3: "no text"})


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("options", [{}, {"text_column": "headline"}, {"text_column": "headline.main"}])
def test_nested_values_in_every_format(form, options, load, saved_as):
    records = articles(
        headline=[{"kicker": "Opinion", "main": text, "sub": None} for text in TEXTS],
        pub_date=DAYS,
        source=[{"id": None, "name": "Coast Post"}] * 3,
        byline=[{"person": {"last": "Desk"}}] * 3,
    )
    loaded = load(saved_as(form, records), keep="byline.person.last", **options)
    assert (loaded.texts, loaded.dates) == (TEXTS, DAYS)
    assert {(row["outlet"], row["byline.person.last"]) for row in loaded.rows} == {("Coast Post", "Desk")}


def test_a_parquet_map(load, tmp_path):
    headline = pa.array([[("main", text)] for text in TEXTS], pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"headline": headline}), tmp_path / "news.parquet")
    assert load(tmp_path / "news.parquet").texts == TEXTS


@pytest.mark.parametrize("form", FORMS)
def test_a_headline_in_a_list(form, load, saved_as):
    assert load(saved_as(form, articles(title=[[text] for text in TEXTS], date=DAYS))).texts == TEXTS


@given(
    st.text(min_size=1).map(str.strip),
    st.sampled_from([str.encode, lambda t: [t], lambda t: (t,), lambda t: [{"value": t}]]),
)
def test_printed_python_values_give_their_text(text, wrap):
    printed = [repr(wrap(text)), f"{{'score': nan, 'main': {text!r}}}"]
    assert unprinted(pa.array(printed)).to_pylist() == [text, text]


def test_headlines_that_only_look_printed_are_left_alone():
    texts = ["[Video] Rain [HD]", "['Tis the season]", "(AP)", "[2024]", "b'day bash for 'Bo'", "{sic}", '("a" or "b")']
    assert unprinted(pa.array(texts)).to_pylist() == texts


@pytest.mark.parametrize("placeholder", ["[Removed]", "[deleted]", "(no title)", "[object Object]", "#NAME?", "nan"])
def test_placeholders_are_rejects_of_their_own_kind(placeholder, load, saved_as):
    loaded = load(saved_as("json", articles(title=[placeholder, "Removed", "[Video] Rain"], date=DAYS)))
    assert (loaded.reasons, loaded.placeholders, len(loaded.rows)) == ({1: "a placeholder"}, 1, 2)


@pytest.mark.parametrize("before", [2, 30_000])
def test_a_key_that_first_appears_late(before, load, save):
    early = '{"title": "Rain at last", "date": "2022-05-03"}\n' * before
    late = '{"title": "Sun", "date": "2022-05-04", "desk": {"name": "Weather"}, "url": "https://a.org/1"}\n'
    path = save(gzip.compress((early + late).encode()), "news.jsonl.gz")
    rows = load(path, keep="desk").rows
    assert [(row["desk"], row["link"]) for row in rows[-2:]] == [(None, None), ("Weather", "https://a.org/1")]
    with pytest.raises(InputError, match='no column "author"'):
        load(path, keep="author")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("asked", ["Top1,Top2", ["Top1", "Top2"], "top*"])
def test_several_text_columns_give_a_row_each(form, asked, load, saved_as):
    records = articles(Date=DAYS, Top1=TEXTS, Top2=["Second", None, "Sixth"], url=["https://a.org"] * 3)
    loaded = load(saved_as(form, records), text_column=asked)
    expected = [(1, TEXTS[0]), (2, "Second"), (3, TEXTS[1]), (5, TEXTS[2]), (6, "Sixth")]
    assert [(row["row"], row["text"]) for row in loaded.rows] == expected
    assert (loaded.dates, loaded.blank, loaded.rejects) == ([DAYS[at] for at in (0, 0, 1, 2, 2)], 1, [])
    assert {row["link"] for row in loaded.rows} == {None}


LINKS = [f"https://a.org/2020/01/0{day}/x.html" for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("columns", "header"),
    [
        ({"abstract": TEXTS, "url": LINKS, "pub_date": DAYS}, True),
        ({"url": LINKS, "The gist": TEXTS, "When": DAYS}, True),
        ({"url": LINKS, "text": TEXTS, "date": DAYS}, False),
        ({"day": DAYS, "Label": [0, 1, 0], "Top1": TEXTS, "Top2": TEXTS}, True),
    ],
)
def test_following_the_hint_gives_the_right_rows(columns, header, load, save):
    path = save(pd.DataFrame(columns).to_csv(index=False, header=header))
    with pytest.raises(InputError) as refusal:
        load(path)
    words = shlex.split(re.search("as in (.*)", str(refusal.value))[1])
    loaded = load(
        path, **{flag[2:].replace("-", "_"): value for flag, value in zip(words[::2], words[1::2], strict=True)}
    )
    across = 2 if "Top2" in columns else 1
    assert (loaded.texts[::across], loaded.dates[::across], len(loaded.rows)) == (TEXTS, DAYS, 3 * across)


def test_no_hint_takes_an_outlet_for_the_headline(load, saved_as):
    with pytest.raises(InputError, match=r"Name one with --text-column\.$"):
        load(saved_as("csv", articles(date=DAYS, outlet=["The Coast Evening Post"] * 3, url=LINKS)))


def test_factiva_field_codes(load, saved_as):
    days = ["3 May 2022", "4 May 2022", "5 May 2022"]
    records = articles(SE=["News"] * 3, HD=TEXTS, PD=days, SN=["Coast Post"] * 3, LP=[TEXTS[0] * 3] * 3, AN=list("abc"))
    loaded = load(saved_as("csv", records))
    assert (loaded.texts, loaded.dates) == (TEXTS, DAYS)
    assert (loaded.rows[0]["outlet"], loaded.rows[0]["id"]) == ("Coast Post", "a")


@pytest.mark.parametrize("header", [False, True])
def test_gdelt_knowledge_graph(header, load, save):
    extras = [
        "<PAGE_LINKS>https://a.org/b</PAGE_LINKS>",
        "<PAGE_TITLE>Caf&#xE9; opens, at last</PAGE_TITLE><PAGE_AUTHORS>Desk</PAGE_AUTHORS>",
        '<PAGE_PRECISEPUBTIMESTAMP>20220501080000</PAGE_PRECISEPUBTIMESTAMP><PAGE_TITLE>"No" wins</PAGE_TITLE>',
    ]
    rows = [
        [f"20220503101500-{at}", "20220503101500", "1", "a.org", LINKS[at], *["A;B;C,1,2"] * 21, extra]
        for at, extra in enumerate(extras)
    ]
    names = [
        "GKGRECORDID",
        "DATE",
        "Kind",
        "SourceCommonName",
        "DocumentIdentifier",
        *"abcdefghijklmnopqrstu",
        "Extras",
    ]
    loaded = load(save("".join("\t".join(row) + "\n" for row in [names] * header + rows), "20220503101500.gkg.csv"))
    assert (loaded.texts, loaded.dates) == (["Café opens, at last", '"No" wins'], ["2022-05-03", "2022-05-01"])
    assert (loaded.rows[0]["outlet"], loaded.rows[0]["link"], loaded.placeholders) == ("a.org", LINKS[1], 1)


def test_a_folder_supplies_a_column_in_any_format(load, save):
    (row,) = load(save("title\nRain\n", "outlet=Coast%20Post/desk=news/a.csv"), keep="desk").rows
    assert (row["outlet"], row["desk"]) == ("Coast Post", "news")
