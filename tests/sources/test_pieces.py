"""A file that is read in pieces gives what one pass gives."""

import csv
import gzip
import io
import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import find_sources, read, read_piece, split
from mining.sources.pieces import SMALLEST_PIECE

LONG = "Harbour dredging resumes " * 11
FILLER = SMALLEST_PIECE // len(LONG)


def outcome(runs):
    """Rows, rejects, blanks and the unterminated row of runs of batches, each of which is numbered from 1."""
    rows, rejects, blank, last, done = [], [], 0, None, 0
    for batches in runs:
        before = done
        for batch in batches:
            for tables, table in ((rows, batch.rows), (rejects, batch.rejects)):
                tables.append(table.set_column(0, "row", pc.add(table["row"], before)))
            blank, done = blank + batch.blank, done + batch.size
            last = batch.unterminated and batch.unterminated + before
    return pa.concat_tables(rows), pa.concat_tables(rejects).to_pylist(), blank, last


def in_pieces(path, rows=1, **options):
    reading = ReadingSettings(**options)
    (source,) = find_sources([path], reading, out="/nowhere")
    return source, reading, split(source, reading, rows)


def assert_same_wherever_cut(path, tail, cuts, **options):
    try:
        source, reading, (piece, *_) = in_pieces(path, **options)
        ends = [0, *sorted({source.size - 1 - cut % (len(tail) + 1) for cut in cuts}), source.size]
        found = outcome(read_piece(replace(piece, start=start, stop=stop), reading) for start, stop in pairwise(ends))
    except InputError:
        event("left to one pass")
    else:
        assert found == outcome([read(source, reading)])


CUTS = st.lists(st.integers(0, 2000), min_size=1, max_size=4)
SCRAPS = ['"', '""', ",", "\t", "\n", "\r\n", "\r", " ", "\\", "é", "rain", "20200113", "date,title\n"]
LINES = ["20200113,Sun\n" * 3, '20200113,"Two\nlines"\n', '20200113,"' + "20200113,Sun\n" * 3 + '"\n', "\n"]


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from(SCRAPS + LINES * 4), max_size=30).map("".join),
    CUTS,
    st.sampled_from(",\t"),
    st.sampled_from(["", "Café news\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
)
def test_a_table_cut_anywhere(save, tail, cuts, delimiter, title, encoding):
    content = (title + "date,title\n" + f"20200113,{LONG}\n" * FILLER + tail).replace(",", delimiter)
    assert_same_wherever_cut(save(content.encode(encoding)), tail, cuts)


VALUES = st.sampled_from(["Rain", "Café", "2020-01-14", 20200115, None, "", {"name": "Wire"}, ["Sun"], False, 1.5])
RECORDS = st.dictionaries(st.sampled_from(["title", "headline", "date", "published", "source", "url", "x"]), VALUES)


@settings(max_examples=40)
@given(st.lists(RECORDS.map(json.dumps) | st.sampled_from(["", '{"title": "cu', "[1]"]), max_size=8), CUTS)
def test_json_lines_cut_anywhere(save, lines, cuts):
    tail = "\n".join(lines)
    first = json.dumps({"title": LONG, "date": "2020-01-13"}) + "\n"
    assert_same_wherever_cut(save(first * FILLER + tail, "news.jsonl"), tail, cuts)


@settings(max_examples=30)
@given(st.lists(st.sampled_from([*SCRAPS, "\ufeff", "\ntitle\n"]), max_size=30).map("".join), CUTS)
def test_lines_of_text_cut_anywhere(save, tail, cuts):
    assert_same_wherever_cut(save("title\n" + f"{LONG}\n" * FILLER + tail, "news.txt"), tail, cuts)


def articles_csv(count):
    writer = csv.writer(content := io.StringIO())
    writer.writerow(["date", "title", "body"])
    body = 'It rained, and rained.\n\n"Enough," he said.\nThen, at last, sun.\n' * 8
    writer.writerows([20200113, f"Story {number}" * bool(number % 100), body] for number in range(count))
    return content.getvalue().encode()


def test_newlines_in_every_record_do_not_stop_a_file_from_being_split(save):
    source, reading, pieces = in_pieces(save(articles_csv(5000)))
    found = outcome(read_piece(piece, reading) for piece in pieces)
    assert (len(pieces), len(found[0]), len(found[1])) == (6, 4950, 50)
    assert found == outcome([read(source, reading)])


def parquet_of(count):
    titles = [f"Story {number * 2654435761:x}" * bool(number % 1000) for number in range(count)]
    return pd.DataFrame({"title": titles, "page": 1}).to_parquet(row_group_size=count // 10, compression=None)


def test_parquet_is_split_by_row_groups(save):
    source, reading, pieces = in_pieces(save(parquet_of(5000), "news.parquet"), rows=1200)
    assert [(piece.start, piece.stop) for piece in pieces] == list(pairwise(range(0, 11, 2)))
    assert outcome(read_piece(piece, reading) for piece in pieces) == outcome([read(source, reading)])


@pytest.mark.parametrize(
    "content",
    [
        lambda: gzip.compress(articles_csv(2000), 0),
        lambda: articles_csv(2000).decode().encode("utf-16"),
        lambda: json.dumps([{"title": LONG}] * 3000, indent=1).encode(),
    ],
)
def test_what_cannot_be_cut_is_not_split(content, save):
    assert in_pieces(save(content(), "news"))[2] == []


@pytest.mark.parametrize("content", [lambda: articles_csv(20_000), lambda: parquet_of(900_000)], ids=["csv", "parquet"])
def test_each_byte_is_fetched_from_s3_about_once(content, bucket, monkeypatch):
    import fsspec
    from s3fs import S3FileSystem

    fsspec.filesystem("s3").pipe(f"{bucket}/news", content())
    counts, call = Counter(), S3FileSystem._call_s3

    async def counted(self, method, *arguments, **options):
        reply = await call(self, method, *arguments, **options)
        counts.update(requests=1, bytes=reply["ContentLength"] if method == "get_object" else 0)
        return reply

    monkeypatch.setattr(S3FileSystem, "_call_s3", counted)
    source, reading, pieces = in_pieces(f"{bucket}/news")
    outcome(read_piece(piece, reading) for piece in pieces)
    assert len(pieces) >= 10
    assert 0.9 * source.size < counts["bytes"] < 1.2 * source.size
    assert counts["requests"] <= 6 * len(pieces)
