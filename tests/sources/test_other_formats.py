import json
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.json_documents import read_json

LINE = '{"title": "A plain story", "date": 20200113, "source": {"name": "Wire"}}\n'
PROSE = "The year was a good one for the country. We built roads and opened schools.\n\n" * 3
HEADLINES = "Council backs plan\nRain hits U.S. coast\n\nMarkets fall\n"


@pytest.mark.parametrize("before", [1, 3000], ids=["line by line", "by Arrow"])
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"title": "cut', "not valid JSON"),
        ('{"title": "a"} {"title": "b"}', "not valid JSON"),
        ("[1]", "not an object"),
        ('{"title": false, "id": 3}', "no text"),
        ('{"id": 3}', "no text"),
        ('{"title": "a", "x": ' + "[" * 50_000 + "]" * 50_000 + "}", "nested more than 200 deep"),
    ],
    ids=range(6),
)
def test_a_bad_json_line_is_rejected_alone(before, line, reason, load, save):
    loaded = load(save(LINE * before + line + "\n" + LINE, "news.jsonl"), keep="source.name")
    assert loaded.reasons == {before + 1: reason}
    assert [(row["text"], row["source.name"]) for row in loaded.rows] == [("A plain story", "Wire")] * (before + 1)
    assert set(loaded.dates) == {"2020-01-13"}


def test_json_lines_may_change_types_and_gain_dates(load, save):
    later = '{"title": 1984, "date": "2020-01-13"}\n{"title": "half \\ud83d", "date": 20200114}\n'
    loaded = load(save('{"title": "undated story"}\n' * 9000 + later, "news.jsonl"))
    assert (loaded.texts[-2:], loaded.dates[-3:]) == (["1984", "half \\ud83d"], [None, "2020-01-13", "2020-01-14"])
    assert load(save('{"title": "undated"}\n' * 9000 + LINE, "regular.jsonl")).dates[-1] == "2020-01-13"


@given(st.lists(st.text(max_size=30) | st.integers() | st.booleans() | st.none(), max_size=6), st.integers(1, 40))
def test_a_json_array_survives_any_block_boundary(values, size):
    records = [{"title": "story", "extra": [value]} for value in values]
    data = json.dumps(records, indent=1).encode()
    blocks = (data[at : at + size] for at in range(0, len(data), size))
    batches = read_json(blocks, ReadingSettings(), "news.json")
    raws = [raw for batch in batches for raw in batch.raw(range(len(batch.numbers)))]
    assert [json.loads(raw) for raw in raws] == records


@pytest.mark.parametrize("wrapped", [False, True])
def test_json_too_large_to_hold_is_streamed(wrapped, load, save):
    records = [{"title": f"Story {number}", "id": 10**30, "body": "word " * 2000} for number in range(1800)]
    pages = "".join(json.dumps({"articles": records[at : at + 100]}, indent=1) for at in range(0, 1800, 100))
    loaded = load(save(pages if wrapped else json.dumps(records), "news.json"))
    assert [(row["text"], row["id"]) for row in loaded.rows] == [(each["title"], str(10**30)) for each in records]


def test_json_as_python_writes_it(load, save):
    records = [{"title": "One", "id": 10**30, "score": float("nan")}, {"title": float("nan"), "id": 2}, {"title": 3}]
    loaded = load(save(json.dumps(records), "news.json"))
    assert (loaded.texts, loaded.reasons) == (["One", "3"], {2: "no text"})


def test_a_long_reply_on_one_line(load, save):
    assert len(load(save(json.dumps({"articles": [{"title": "A story"}] * 9000}), "pages.jsonl")).rows) == 9000


def test_a_record_that_lists_others_is_still_one_record(load, save):
    record = {"title": "Main", "related": [{"title": "Other"}], "data": [1]}
    assert load(save(json.dumps([record, record]), "news.json")).texts == ["Main", "Main"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("[" * 100_000, "deep.json", "recursion depth"),
        ('{"articles": [' + "0," * 2**23, "wide.json", "5,000,000 values"),
        ('[{"title": "a", "x": "' + "x" * 2**24, "long.json", "truncated"),
        ('[\n{"title": "a"},\n]', "comma.json", "the JSON is invalid.*line [23]"),
        ('{"status": "error", "code": "rateLimited"}', "reply.json", "rateLimited"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "news.csv", "web page"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "old.xls", "Save it as plain xlsx"),
        ("date,title\n", "news.parquet", "damaged"),
    ],
    ids=range(8),
)
def test_a_refusal_names_its_cause(content, name, message, load, save):
    with pytest.raises(InputError, match=message):
        load(save(content, name))


def test_a_feed_never_resolves_entities(load, save):
    secret = save("hidden words", "secret.txt")
    feed = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "file://{secret}">]><rss><channel><item><title>&e;</title></item></channel></rss>'
    with pytest.raises(InputError, match="never resolved"):
        load(save(feed, "feed.rss"))


@pytest.mark.parametrize("header", ["headline_text", "Headlines:", "TITLE"])
def test_a_header_above_lines_of_text_is_no_document(header, load, save):
    loaded = load(save(f"{header}\r\nRain at last\r\nNews\r\n", "list.txt"))
    assert [(row["row"], row["text"]) for row in loaded.rows] == [(1, "Rain at last"), (2, "News")]
    assert f'taking "{header}" for its header' in loaded.notices[0]


def test_a_feed_in_another_encoding_with_markup_in_a_title(load, save):
    item = "<item><title><![CDATA[<b>Café</b> &amp; bar reopens after the long winter]]></title></item>"
    feed = f'<?xml version="1.0" encoding="windows-1252"?><rss version="2.0"><channel>{item}</channel></rss>'
    assert load(save(feed.encode("cp1252"), "feed.rss")).texts == ["Café & bar reopens after the long winter"]


def test_a_workbook_that_unpacks_too_far_is_refused(load, tmp_path):
    pd.DataFrame({"title": ["a"]}).to_excel(path := tmp_path / "news.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**25)
    with pytest.raises(InputError, match="unpacks to 32 MB"):
        load(path)


def test_plain_headlines_are_read_by_line_and_dated_by_file_name(load, save):
    loaded = load(save(HEADLINES, "2020-01-13-front.txt"), save(HEADLINES, "2020-review.txt"))
    assert loaded.texts == ["Council backs plan", "Rain hits U.S. coast", "Markets fall"] * 2
    assert (loaded.dates, loaded.blank) == (["2020-01-13"] * 3 + [None] * 3, 2)


def test_files_of_prose_are_documents(load, save):
    loaded = load(save(PROSE, "a.txt"), save(PROSE, "b.txt"), keep="file")
    assert [(row["text"], row["file"]) for row in loaded.rows] == [(PROSE, "a.txt"), (PROSE, "b.txt")]


@pytest.mark.parametrize(
    "contents", [[PROSE], [PROSE, HEADLINES], [PROSE] * 29 + [HEADLINES], ["It rained.\nIt poured.\n"] * 2]
)
def test_text_files_that_are_not_plain_ask(contents, load, save):
    paths = [save(content, f"{number:02}.txt") for number, content in enumerate(contents)]
    with pytest.raises(InputError, match="--text-files"):
        load(*paths)
    assert load(*paths, text_files="documents").texts == contents
    assert load(*paths, text_files="lines").texts == [line for text in contents for line in text.split("\n") if line]
