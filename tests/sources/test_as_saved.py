"""Real files, against readings that share no code with the product."""

import csv
import json
import re
from datetime import datetime
from email.utils import parsedate_to_datetime
from xml.etree import ElementTree

import pandas as pd
import pytest

from mining.errors import InputError

ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture
def folder(shared_data):
    return shared_data / "as-saved"


def assert_reads_as(loaded, pairs):
    assert list(zip(loaded.texts, loaded.dates, strict=True)) == [(text, day.date().isoformat()) for text, day in pairs]
    assert loaded.rejects == []


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter", "text", "date", "pattern"),
    [
        ("bom-spelled-dates", "utf-8-sig", ",", "headline", "date", "%B %d, %Y"),
        ("day-first-dates", "utf-8", ",", "headline", "date", "%d/%m/%Y"),
        ("semicolons", "utf-8", ";", "title", "published", "%Y-%m-%d"),
        ("soft-hyphens", "utf-8", ",", "headline", "date", "%d-%m-%Y"),
        ("windows-1252-blank-rows", "cp1252", ",", "Headlines", "Time", "%d %b %Y"),
    ],
)
def test_csv_files(name, encoding, delimiter, text, date, pattern, folder, load):
    with open(path := folder / f"{name}.csv", encoding=encoding, newline="") as file:
        records = list(csv.DictReader(file, delimiter=delimiter))

    def day(value):
        return datetime.strptime(re.sub(r".*ET \w+, +(\d+) +(\w{3})\w*", r"\1 \2", value).strip(), pattern)

    loaded = load(path)
    assert_reads_as(loaded, [(record[text], day(record[date])) for record in records if record[text]])
    assert len(loaded.rows) + loaded.blank == len(records)


def test_newsapi_reply(folder, load):
    articles = json.loads((folder / "newsapi-reply.json").read_bytes())["articles"]
    pairs = [(article["title"], datetime.fromisoformat(article["publishedAt"])) for article in articles]
    assert_reads_as(load(folder / "newsapi-reply.json"), pairs)


@pytest.mark.parametrize(
    ("name", "item", "title", "date", "parse"),
    [
        ("feed.rss", "item", "title", "pubDate", parsedate_to_datetime),
        ("feed.atom", f"{ATOM}entry", f"{ATOM}title", f"{ATOM}published", datetime.fromisoformat),
    ],
)
def test_feeds(name, item, title, date, parse, folder, load):
    items = ElementTree.parse(folder / name).iter(item)
    assert_reads_as(load(folder / name), [(each.findtext(title).strip(), parse(each.findtext(date))) for each in items])


def test_the_workbook_runs_with_the_options_that_its_message_names(folder, load):
    with pytest.raises(InputError, match="--text-column 2 --date-column none"):
        load(folder / "workbook.xlsx")
    loaded = load(folder / "workbook.xlsx", text_column="2", date_column="none")
    assert loaded.texts == pd.read_excel(folder / "workbook.xlsx", header=None)[1].dropna().tolist()


def test_csv_spectrum(folder, load):
    paths = sorted((folder / "csv-spectrum" / "csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        expected = json.loads((folder / "csv-spectrum" / "json" / f"{path.stem}.json").read_bytes())
        names = list(expected[0])
        rows = load(path, text_column=names[0], keep=names).rows
        assert [{name: row[name] or "" for name in names} for row in rows] == expected, path.name
