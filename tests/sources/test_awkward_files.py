"""Files that could be misread without any error."""

import io
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.errors import InputError
from mining.sources import shortlist

DAY = "2020-01-13"
TEXTS = [f"story number {number}" for number in range(8)]
ROWS = "".join(f"{DAY},{text}\n" for text in TEXTS)
HEADER = "date,headline\n"
RECORDS = [{"title": text, "date": DAY} for text in TEXTS]


def assert_is_whole(loaded, times=1):
    assert (loaded.texts, loaded.dates) == (TEXTS * times, [DAY] * len(TEXTS) * times)


@pytest.mark.parametrize("delimiter", [", ", ";  ", "| "])
def test_a_quoted_field_may_follow_a_space(delimiter, load, save):
    texts = ["Rain, wind; hail | snow", 'He said, "no"', "two\nlines", "plain"]
    rows = [["date", "headline"], *([DAY, text] for text in texts)]
    content = "".join(delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows)
    assert load(save(content)).texts == texts


@pytest.mark.parametrize(("first", "between"), [(DAY, 3), ("7", 18)], ids=["dated", "undated"])
def test_many_rows_between_stray_quotes_are_an_error(first, between, load, save):
    row = f"{first},a story\n"
    with pytest.raises(InputError, match="row 2: an unclosed quote"):
        load(save(f'id,headline\n{row}{first},"We will win\n{row * between}{first},a screen of 27"\n'))


def test_one_ragged_row_does_not_hide_stray_quotes(load, save):
    with pytest.raises(InputError, match="unclosed quote"):
        load(save(f'{HEADER}{DAY},"We will win\n{ROWS}{DAY},rain, wind\n{DAY},a screen of 27"\n'))


@pytest.mark.parametrize(
    "content", [f'{HEADER}{DAY},"We will win\n{DAY},a screen of 27"\n', 'headline\n"We will win\nrain\nscreen of 27"\n']
)
def test_a_few_rows_between_quotes_are_one_field_with_a_notice(content, load, save):
    loaded = load(save(content))
    assert len(loaded.rows) == len(loaded.notices) == 1
    assert 'lines from "We will win' in loaded.notices[0]


def test_paragraphs_in_a_field_get_no_notice(load, save):
    assert load(save(f'{HEADER}{DAY},"Rain fell, and fell.\n\nIt stopped.\nSun, at last."\n')).notices == []


@pytest.mark.parametrize("header", [HEADER, "headline,date\n", '"headline","date"\n'])
def test_joined_files_keep_their_marks_and_headers(header, load, save):
    rows = ROWS if header == HEADER else "".join(f"{text},{DAY}\n" for text in TEXTS)
    loaded = load(save(f"\ufeff{header}{rows}" * 2))
    assert_is_whole(loaded, times=2)
    assert loaded.reasons == {9: "a repeat of the header"}


def test_a_second_header_in_another_order_is_an_error(load, save):
    with pytest.raises(InputError, match="row 9: a second header"):
        load(save(f"{HEADER}{ROWS}headline,date\nA story,{DAY}\n"))


@pytest.mark.parametrize(
    "content",
    [
        ROWS.replace("\n", ",article\n"),
        f"{DAY},A story,article\n" + ROWS.replace("\n", ",video\n"),
        "".join(f"{text},text\n" for text in TEXTS),
    ],
)
def test_a_record_with_a_cell_like_a_name_is_no_header(content, load, save):
    with pytest.raises(InputError, match="If the file has no header"):
        load(save(content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("comments.csv", f"# made by: desk, night\n# date, title\n{HEADER}{ROWS}"),
        ("numpy.csv", f"# {HEADER}{ROWS}"),
        ("filtered-in-r.csv", HEADER + "".join(f'"{3 * at}",{DAY},{text}\n' for at, text in enumerate(TEXTS))),
        ("parts.csv", "Year,Month,Day,Time,News\n" + "".join(f"2020,Jan,13.0,10:30,{text}\n" for text in TEXTS)),
        (f"date={DAY}/part-0.csv", "title\n" + "\n".join(TEXTS)),
        ("year=2020/month=1/day=13/part-0.json", json.dumps(TEXTS)),
        (f"dt={DAY}/part-0.parquet", pd.DataFrame({"title": TEXTS}).to_parquet()),
        ("index.parquet", pd.DataFrame({"title": TEXTS}, pd.to_datetime([DAY] * 8)).to_parquet()),
        ("by-outlet.json", json.dumps({"news": RECORDS[:3], "none": [], "sport": RECORDS[3:]})),
        ("elastic.json", json.dumps({"hits": {"hits": [{"_source": record} for record in RECORDS]}})),
        ("reddit.json", json.dumps({"data": {"children": [{"kind": "t3", "data": record} for record in RECORDS]}})),
        ("wordpress.json", json.dumps([{"date": DAY, "title": {"rendered": text}} for text in TEXTS])),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_layouts_of_other_programs(name, content, load, save):
    assert_is_whole(load(save(content, name)))


@pytest.mark.parametrize("times", [1, 600], ids=["line by line", "by Arrow"])
def test_the_date_may_change_its_name_within_json_lines(times, load, save):
    lines = "".join(json.dumps(record) + "\n" for record in RECORDS)
    assert_is_whole(load(save(lines * times + lines.replace("date", "published"), "news.jsonl")), times + 1)


def test_a_nested_source_is_kept_by_its_name(load, save):
    reply = {"articles": [{"source": {"id": None, "name": "Wire"}, "title": "A story"}]}
    assert load(save(json.dumps(reply), "reply.json"), keep="source").rows[0]["source_"] == "Wire"


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [
        ("a.csv", "title,when\nA story,20200113\n", 'no date column found among "title", "when"'),
        ("a.csv", HEADER, "has no rows"),
        ("a.json", json.dumps({"articles": RECORDS, "feeds": [{"title": "Wire"}]}), 'passing over the list "feeds"'),
        ("chart.png", "", "not data by their names: chart.png"),
    ],
)
def test_what_is_passed_over_gets_a_notice(name, content, notice, load, save):
    save(HEADER + ROWS, "z.csv")
    (found,) = shortlist(load(save(content, name).parent).notices)
    assert notice in found


def test_many_notices_are_cut_short():
    assert shortlist(list(map(str, range(13))) * 2)[9:] == ["9", "The log has 3 more notices about the inputs."]


def test_a_long_text_without_spaces_is_no_long_word(load, save):
    text = "政府が計画を承認。" * 700
    assert load(save(f"headline\n{text}\n")).texts == [text]


def test_a_zip_file_within_another_is_named(load, save):
    content = (HEADER + ROWS).encode()
    for name in ("news.csv", "inner.zip"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(name, content)
        content = packed.getvalue()
    with pytest.raises(InputError, match="it holds a zip file"):
        load(save(content, "outer.zip"))


def test_a_text_file_with_a_tab_on_each_line_asks(load, save):
    path = save(ROWS.replace(",", "\t"), "news.txt")
    with pytest.raises(InputError, match="--text-column"):
        load(path)
    assert_is_whole(load(path, text_column="2", date_column="1"))


@pytest.mark.parametrize(("title", "encoding"), [("Łódź żyje", "iso-8859-2"), ("Новый план", "windows-1251")])
def test_a_feed_is_read_in_the_encoding_that_it_declares(title, encoding, load, save):
    channel = f"<channel><item><title>{title}</title></item></channel>"
    feed = f'<?xml version="1.0" encoding="{encoding}"?><rss version="2.0">{channel}</rss>'
    assert load(save(feed.encode(encoding), "feed.rss")).texts == [title]


WESTERN = [
    "Café",
    "it’s",
    "£5",
    "“São Paulo”",
    "–",
    "jour\xadnal",
    "€3™",
    "ÅNGSTRÖM",
    "«\xa0été\xa0»",
    "+AGE-",
    "~{ab~}",
]


@given(
    st.lists(st.lists(st.sampled_from([*WESTERN, "plan"]), min_size=1).map(" ".join), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_western_text_survives_each_encoding(load, save, texts, encoding):
    assert load(save((HEADER + "".join(f"{DAY},{text}\n" for text in texts)).encode(encoding))).texts == texts


@pytest.mark.parametrize("text", ["Café", "it’s", "5 €", "go 😀", "Новый план", "政府批准计划", "Łódź"])
@pytest.mark.parametrize("apart", [0, 50])
def test_a_bad_byte_never_turns_utf8_into_a_code_page(text, apart, load, save):
    with pytest.raises(InputError, match="--encoding"):
        load(save(f"{HEADER}{DAY},{text}\n{ROWS * apart}{DAY},".encode() + b"bad \xe9 byte\n"))
