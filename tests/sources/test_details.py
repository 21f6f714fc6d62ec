"""What inputs say about an article beside its text and date, and what a batch says about its file."""

import json
import os

import pandas as pd
import pytest

import mining
from mining.settings.reading import ReadingSettings
from mining.sources import find_sources, read

LINK = "https://example.org/a"
ARTICLE = {"id": "7", "link": LINK, "outlet": "Wire", "language": "en"}
CLOUD = pd.DataFrame([{"stories_id": 7, "title": "Rain", "url": LINK, "media_name": "Wire", "language": "en"}])
REPLY = {"source": {"id": "w", "name": "Wire"}, "id": 7, "title": "Rain", "url": LINK, "lang": "en"}
RSS = "<rss version='2.0'><channel><title>{}</title><language>en</language><item>{}</item></channel></rss>"
ITEM = f"<title>Rain</title><guid>7</guid><link>{LINK}</link>"
FORMS = {
    "cloud.csv": CLOUD.to_csv(index=False),
    "cloud.parquet": CLOUD.to_parquet(),
    "reply.json": json.dumps({"articles": [REPLY]}),
    "lines.jsonl": (json.dumps(REPLY) + "\n") * 3000,
    "own.rss": RSS.format("Wire", ITEM),
    "gathered.rss": RSS.format("Search results", ITEM + "<source url='https://example.org'>Wire</source>"),
}


def batches(path, **options):
    settings = ReadingSettings(**options)
    return list(read(find_sources([path], settings, out="/nowhere")[0], settings))


@pytest.mark.parametrize("keep", [(), "outlet"])
@pytest.mark.parametrize("name", FORMS)
def test_details_are_found_by_their_usual_names(name, keep, load, save):
    row = load(save(FORMS[name], name), keep=keep).rows[-1]
    assert row == {"row": row["row"], "text": "Rain", "date": None, **ARTICLE}


def test_details_that_a_file_lacks_are_null(load, save):
    (row,) = load(save("title,url\nRain, \n")).rows
    assert [row[name] for name in ARTICLE] == [None] * 4


def test_a_batch_names_the_columns_that_it_used(save):
    (batch,) = batches(save(f"Title,notes,pubDate,URL\nRain,x,20200113,{LINK}\n"))
    assert batch.columns == {"text": ["Title"], "date": ["pubDate"], "link": ["URL"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "date,title\n20200113,Rain\n\n20200113,Bank will n"),
        ("a.csv", "date,title\n20200113,Rain\n\n2020"),
        ("a.jsonl", '{"title": "Rain"}\n\n{"title": "Ban'),
        ("a.txt", "Rain at last\n\nBank will n"),
    ],
)
def test_a_last_line_without_its_ending_is_pointed_out(name, content, save):
    assert batches(save(content, name))[-1].unterminated == 3
    assert {batch.unterminated for batch in batches(save(content + "\n", name))} == {None}


def test_a_last_line_that_stops_inside_quotes_is_rejected_alone(load, save):
    path = save('date,title\n20200113,Rain\n20200113,"Bank, at l')
    assert (load(path).texts, load(path).reasons) == (["Rain"], {2: "cut short inside quotes"})
    assert batches(path)[-1].unterminated == 2


def test_a_file_name_that_is_not_utf8(save, tmp_path):
    save("", os.fsdecode(b"in/caf\xe9.png"))
    folder = save("title\nRain at last\n", os.fsdecode(b"in/caf\xe9.csv")).parent
    results = mining.run([folder], out=tmp_path / "out", only="ngrams", report=False)
    assert list(results.table("documents")["source"]) == [f"{folder}/caf\\xe9.csv"]
