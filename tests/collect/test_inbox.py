"""Each article is stored once: across feeds, nights, kills and races."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import mining
from mining.store.folder import Folder
from tests.collect.newsstand import item, rss, stored

GUID = "tag:gazette.example,2013:1"
SECTION = "https://gazette.example/world"


@pytest.mark.parametrize(
    ("first", "second", "added"),
    [
        ([item(1)], [item(1, link="http://www.gazette.example/1/?utm_source=rss", title="Edited")], 0),
        ([item(1, guid=GUID)], [item(2, guid=GUID)], 0),
        ([item(1, guid="1")], [item(2, guid="1")], 1),
        ([item(1)], [item(1, link="https://herald.example/1")], 1),
        ([item(1, link="https://gazette.example/?p=1")], [item(1, link="https://gazette.example/?p=2")], 1),
        ([item(1, link="https://gazette.example/")], [item(n, link="https://gazette.example/") for n in (1, 2)], 1),
        ([item(n, link=SECTION) for n in range(3)], [item(n, link=SECTION) for n in (2, 3)], 1),
        ([item(n, guid=GUID) for n in range(3)], [item(3, guid=GUID)], 1),
        ([item(1, link="")], [item(1, link=""), item(1, link="", pubDate="2013-04-16")], 1),
    ],
)
@pytest.mark.parametrize("loses_its_index", [False, True])
def test_which_items_are_one_article(first, second, added, loses_its_index, site, collect, inbox):
    site.pages |= {"/a": rss(first), "/b": rss(second)}
    assert collect("/a").added == len(first)
    if loses_its_index:
        shutil.rmtree(inbox / ".collector")
    assert collect("/b").added == added


class Killed(BaseException):
    pass


@pytest.mark.parametrize("step", range(6))
def test_a_stop_before_or_after_any_write_loses_and_doubles_nothing(step, site, collect, inbox, monkeypatch):
    site.pages["/a"] = rss([item(1)])
    collect("/a")
    site.pages["/a"], steps = rss([item(1), item(2)]), iter(range(99))

    def stopping(write):
        def call(*arguments):
            if next(steps) == step:
                raise Killed
            result = write(*arguments)
            if next(steps) == step:
                raise Killed
            return result

        return call

    with monkeypatch.context() as patch, pytest.raises(Killed):
        for name in ("create_in_one_step", "write_table", "write_bytes"):
            patch.setattr(Folder, name, stopping(getattr(Folder, name)))
        collect("/a")
    collect("/a")
    assert [each["title"] for each in stored(inbox)] == ["Story number 1", "Story number 2"]


def race(site, collect, to, monkeypatch):
    """Four collectors with overlapping feeds all try for the first file at once."""
    site.pages |= {f"/{n}": rss(map(item, range(n * 2, n * 2 + 5))) for n in range(4)}
    ready, create = threading.Barrier(4, timeout=60), Folder.create_in_one_step

    def together(folder, name, data):
        if "000001" in name:
            ready.wait()
        return create(folder, name, data)

    monkeypatch.setattr(Folder, "create_in_one_step", together)
    with ThreadPoolExecutor(4) as pool:
        added = sum(pool.map(lambda path: collect(path, to=to).added, list(site.pages)))
    assert collect(*site.pages, to=to).added == 0
    folder = Folder.at(to)
    lines = b"".join(folder.read_bytes(name) for name in folder.names() if name.endswith(".jsonl")).splitlines()
    return added, sorted(int(json.loads(line)["title"].split()[-1]) for line in lines)


def test_collectors_at_once_on_a_disk(site, collect, inbox, monkeypatch):
    assert race(site, collect, inbox, monkeypatch) == (11, list(range(11)))


@pytest.mark.parametrize("bucket", ["minio"], indirect=True)
def test_collectors_at_once_in_s3(site, collect, bucket, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        assert race(site, collect, f"{bucket}/inbox", patch) == (11, list(range(11)))
    results = mining.update(f"{bucket}/inbox", tmp_path / "out", only="stats", report=False)
    assert (results.manifest["counts"]["rows_read"], results.manifest["counts"]["documents"]) == (11, 11)


def test_where_no_race_can_be_settled_nothing_is_lost(site, collect, inbox, monkeypatch):
    monkeypatch.setattr(Folder, "create_in_one_step", lambda *_: False)
    assert set(race(site, collect, inbox, monkeypatch)[1]) == set(range(11))


def test_files_may_be_cleared_away_and_damaged_state_is_made_again(site, collect, inbox):
    site.pages["/a"] = rss([item(1)])
    (inbox / collect("/a").file).unlink()
    site.pages["/a"] = rss([item(1), item(2)])
    assert collect("/a").file == str(inbox / "articles-000002.jsonl")
    for file in (inbox / ".collector").iterdir():
        file.write_bytes(b"{")
    site.pages["/a"] = rss([item(2), item(3)])
    collect("/a")
    assert [each["title"][-1] for each in stored(inbox)] == ["2", "3"]
