"""Which rows are one article."""

import uuid

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pytest

import mining
from mining.ingest.links import Links


def feed(numbers):
    items = "".join(
        f"<item><title>Story {n} unfolds</title><link>https://example.org/{n}</link>"
        f"<pubDate>{1 + n // 20:02d} Mar 2024 10:00 GMT</pubDate></item>"
        for n in reversed(numbers)
    )
    return f'<rss version="2.0"><channel><title>Gazette</title>{items}</channel></rss>'


def test_a_feed_saved_every_hour_gives_each_article_once(inbox, tmp_path):
    for hour in range(24):
        (inbox.folder / f"{hour:02d}.rss").write_text(feed(range(10 * hour, 10 * hour + 100)))
        if hour % 12 == 11:
            nightly = inbox.update()
    assert inbox.counts("rows_read", "documents", "passed_over") == (2400, 330, 2070)
    assert sorted(inbox.column("link")) == sorted(f"https://example.org/{n}" for n in range(330))
    assert inbox.run(tmp_path / "full", partition_size=500).manifest["counts"] == nightly.manifest["counts"]


# Each case is a header, the rows of two files, and the headlines that they come to.
CASES = {
    "exports that overlap": ("headline", "a b", "b c", "a b c"),
    "twice within one file": ("headline", "a a", "a a a b", "a a a b"),
    "two outlets": ("headline,outlet", "a,north b,north", "a,south b,North", "a b a"),
    "an outlet that one file does not name": ("headline,outlet", "a,", "a,north a,south", "a a"),
    "two sites": ("headline,link", "a,north.org/a", "a,south.org/a", "a a"),
    "two front pages": ("headline,link", "a,north.org b,north.org", "a,south.org c,north.org", "a b a c"),
    "an edit under one link": ("headline,link", "a,http://n.org/1", "b,https://www.n.org/1/?utm_source=x", "a"),
    "one link twice in a file": ("headline,link", "a,n.org/1 a,n.org/1", "b,n.org/2 a,n.org/1", "a b"),
    "one link in two feeds": ("headline,link,outlet", "a,n.org/1,world", "a,n.org/1,home", "a"),
    "a link that differs by its session": ("headline,link", "a,n.org/1?s=7", "a,n.org/1?s=8", "a"),
    "links that differ by their query": ("headline,link", "a,n.org/?p=1", "b,n.org/?p=2", "a b"),
    "a section's page": ("headline,link", "a,n.org/s b,n.org/s c,n.org/s", "c,n.org/s d,n.org/s", "a b c d"),
    "links to sections only": ("headline,link", "a,n.org/s b,n.org/s c,n.org/s d,n.org/t e,n.org/t", "", "a b c d e"),
    "an id of the author": ("headline,id", "a,author-000001 b,author-000001 c,author-000001", "", "a b c"),
    "one long id at two sites": ("headline,id,outlet", "a,202401021200,north", "b,202401021200,south", "a b"),
    "a new article above its namesake": ("headline,link", "a,n.org/1", "a,n.org/2 a,n.org/1", "a a"),
    "an edit under one id": ("headline,id", "a,x7 b,x8", "c,x8 d,x9", "a b d"),
    "an edit under one number": ("headline,id", "a,1 b,2", "c,2 d,3", "a b d"),
    "an edit amid numbers from 1": ("headline,id", "a,1 b,2 c,3", "a,1 e,2 c,3 d,4", "a b c d"),
    "two ids": ("headline,id", "a,x7", "a,x8", "a a"),
    "row numbers": ("headline,id", "a,1 b,2", "b,1 c,2", "a b c"),
    "row numbers that shift": ("headline,id", "a,0 b,1 c,2 d,3", "a,0 b,1 c,2 e,3 d,4", "a b c d e"),
    "what is left of row numbers": ("headline,id", "a,4 b,7 c,9", "d,4 e,7 f,9", "a b c d e f"),
    "the same number at two outlets": ("headline,id,outlet", "a,57,north", "b,57,south", "a b"),
    "the same row number at two outlets": ("headline,id,outlet", "a,1,north", "a,1,south", "a a"),
    "no id": ("headline,id", "a,N/A", "b,N/A", "a b"),
}


@pytest.mark.parametrize("case", CASES)
def test_two_files_come_to_their_articles_at_once_or_in_turn(case, inbox, tmp_path):
    header, first, second, expected = CASES[case]
    for name, rows in (("1.csv", first), ("2.csv", second)):
        inbox.write(name, *(f"2024-01-02,news {row}" for row in rows.split()), header=f"date,{header}")
        nightly = inbox.update()
    assert inbox.column() == [f"news {letter}" for letter in expected.split()]
    at_once = inbox.run(tmp_path / "full", partition_size=3)
    pd.testing.assert_frame_equal(at_once.table("documents"), nightly.table("documents"))


def test_the_same_headline_and_row_number_on_two_days_are_two_articles(inbox):
    for day in (1, 2):
        lines = (f"{n},2024-01-0{day},{text}" for n, text in enumerate(["Markets open", "Weather", "Markets close"], 1))
        inbox.write(f"{day}.csv", *lines, header="id,date,headline")
    inbox.update()
    assert inbox.counts("documents", "duplicates") == (6, 3)


@pytest.mark.parametrize(
    ("link", "article"),
    [
        ("https://WWW.Example.org/World/1/", "example.org/World/1"),
        ("http://example.org/a?utm_medium=rss&p=3&fbclid=x#comments", "example.org/a&p=3"),
        ("https://example.org/a?reference=3&ref=rss#xtor=RSS-1", "example.org/a&reference=3"),
        ("https://example.org/live#post-31", "example.org/live#post-31"),
        ("https://example.org/#/story/oil", "example.org#/story/oil"),
        ("/2024/oil", "/2024/oil"),
        ("https://example.org/?utm_source=x", None),
        ("N/A", None),
        (None, None),
    ],
)
def test_links_are_compared_without_what_does_not_matter(link, article):
    assert Links(pa.chunked_array([[link]], pa.string())).article.to_pylist() == [article]


def test_a_file_is_the_same_through_a_symbolic_link(inbox, tmp_path):
    lines = [f"2024-01-02,story {n % 150}" for n in range(220)]
    path = inbox.write("feed.csv", *lines[10:], "2024-01-02,")
    inbox.update()
    inbox.write("feed.csv", *lines, "2024-01-02,")
    (tmp_path / "latest.csv").symlink_to(path)
    mining.update(tmp_path / "latest.csv", inbox.out, report=False)
    assert inbox.counts("rows_read", "documents", "rejected") == (221, 220, 1)


def test_an_export_with_no_new_article_is_counted_and_a_mere_copy_is_not_news(inbox):
    inbox.write("a.csv", "2024-01-02,oil rises", "2024-01-02,gold falls")
    first = inbox.update()
    inbox.write("b.csv", "2024-01-02,oil rises", "2024-01-02,gold falls")
    assert not inbox.update().published
    inbox.write("c.csv", "2024-01-02,gold falls")
    results = inbox.update()
    assert inbox.counts("documents", "passed_over") == (2, 3)
    assert results.manifest["tables"]["documents"] == first.manifest["tables"]["documents"]
    pd.testing.assert_frame_equal(results.table("ngrams"), first.table("ngrams"))


def test_the_parts_of_a_table_are_one_file(inbox, tmp_path):
    frame = dd.from_pandas(pd.DataFrame({"text": ["oil rises"] * 4}), npartitions=2)
    assert mining.run(frame, tmp_path / "frame", only="ngrams", report=False).manifest["counts"]["documents"] == 4
    frame.to_parquet(inbox.folder, write_index=False)
    for name in (f"part-0000{n}-{uuid.UUID(int=write)}-c000.csv" for write in (1, 2) for n in range(5)):
        inbox.write(name, "oil rises", header="text")
    inbox.update()
    assert inbox.counts("documents", "passed_over") == (5, 9)


def test_a_run_does_not_drop_the_rows_of_an_overwritten_file(inbox):
    inbox.write("latest.csv", "2024-01-02,oil rises", "2024-01-02,gold falls")
    inbox.update()
    inbox.write("latest.csv", "2024-01-03,rain due", "2024-01-02,gold falls", "2024-01-02,oil rises")
    inbox.run(inbox.out)
    inbox.write("latest.csv", "2024-01-04,snow due", "2024-01-03,rain due")
    with pytest.raises(mining.InputError, match=r"latest.csv, which this run would drop \(2 in all\).*--replace"):
        inbox.run(inbox.out)
    assert len(inbox.column()) == 3
    inbox.run(inbox.out, replace=True)
    assert inbox.column() == ["snow due", "rain due"]
