"""Collecting feeds: what is stored, and what a failing one costs."""

import gzip
import json
import re
import subprocess
import sys
import threading
from datetime import timedelta
from pathlib import Path

import pytest

import mining
from mining.sources import limits
from tests.collect.newsstand import item, rss, silence, stored


def test_an_article_has_its_details_and_update_reads_them(site, inbox, tmp_path, headlines, clock):
    site.pages["/a"] = rss([item(1, title="Café & <b>bar</b> shut", description="<p>It is <i>gone</i>.</p>")])
    job = tmp_path / "job.toml"
    job.write_text(f'out = "{tmp_path}/out"\nonly = "stats"\n[collect]\nto = "{inbox}"\nfeeds = ["{site.url}/a"]')
    assert "1 new" in headlines("collect", "--job", job).out
    (article,) = stored(inbox)
    expected = {"date": "2013-04-15", "outlet": "The Gazette", "link": "https://gazette.example/1"}
    assert article.items() >= (expected | {"title": "Café & bar shut", "summary": "It is gone."}).items()
    assert site.requests[0].headers["User-Agent"].startswith("headline-mining/")

    (row,) = mining.update(job=job, report=False).table("documents").astype(str).to_dict("records")
    assert row.items() >= (expected | {"text": "Café & bar shut"}).items()


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_an_unchanged_feed_is_not_sent_again(validator, site, collect, inbox):
    asking = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}[validator]
    whole = (200, {validator: "v1"}, rss([item(1)]))
    site.pages["/a"] = lambda handler: (304, {}, b"") if handler.headers[asking] == "v1" else whole
    results = [collect("/a") for _ in range(3)]
    assert [(each.added, each.sources[0].is_unchanged) for each in results] == [(1, False), (0, True), (0, True)]
    assert [file.name for file in inbox.glob("*.jsonl")] == ["articles-000001.jsonl"]


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2013-04-16T01:00:00+09:00", "2013-04-16"),
        ("04/11/2013", "2013-04-11"),
        ("11/04/2013", "2013-04-11"),
        ("", None),
        ("yesterday", None),
        ("Thu, 01 Jan 1970 00:00:00 GMT", None),
        ("2031-04-16", None),
    ],
)
def test_an_item_without_a_usable_date_gets_the_day_when_it_was_first_seen(written, day, site, collect, inbox, clock):
    for number in range(2):
        site.pages["/a"] = rss([{"title": "No link", "pubDate": written}], title="A") + b" " * number
        collect("/a")
        clock.now += timedelta(days=1)
    assert [(each["date"], each["date_is_first_seen"]) for each in stored(inbox)] == [(day or "2013-04-17", not day)]


@pytest.mark.parametrize(
    ("given", "link"),
    [
        ({"link": "/2013/story"}, "SITE/2013/story"),
        ({"link": "javascript:alert(1)"}, None),
        ({"link": "http://[broken"}, None),
        ({"guid": "12345"}, None),
        ({"guid": "https://gazette.example/7"}, "https://gazette.example/7"),
    ],
)
def test_links_are_whole_web_addresses_and_a_feeds_secrets_stay_out(given, link, site, collect, inbox, caplog):
    caplog.set_level("DEBUG", "mining")
    site.pages["/a"] = rss([{"title": "A story"} | given])
    secret = site.url.replace("//", "//me:hush@")
    collected = collect(feeds=[f"{secret}/a?token=hush", f"{secret}/gone?token=hush"])
    assert stored(inbox)[0]["link"] == (link and link.replace("SITE", site.url))
    written = b"".join(file.read_bytes() for file in inbox.rglob("*") if file.is_file())
    assert b"hush" not in written + f"{collected}{caplog.text}".encode()


@pytest.mark.parametrize(
    ("encoding", "declared", "header"),
    [("cp1251", "windows-1251", ""), ("koi8-r", "", "; charset=koi8-r"), ("utf-16", "utf-16", ""), ("utf-8", "", "")],
)
def test_a_feed_is_read_in_its_own_encoding(encoding, declared, header, site, collect, inbox):
    text = rss([item(1, title="Новости дня")]).decode()
    text = text.replace("?>", f' encoding="{declared}"?>') if declared else text
    headers = {"Content-Type": f"text/xml{header}", "Content-Encoding": "gzip"}
    site.pages["/a"] = (200, headers, gzip.compress(text.encode(encoding)))
    collect("/a")
    assert stored(inbox)[0]["title"] == "Новости дня"


def drip(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b"x")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b""), "status 404"),
        ((429, {"Retry-After": 3600}, b""), "status 429"),
        ((302, {"Location": "/bad"}, b""), "too many redirects"),
        ((302, {"Location": "file:///nowhere"}, b""), "not http or https"),
        (b"<html><body>Accept our cookies</body></html>", "not an RSS or Atom feed"),
        (b"", "not an RSS or Atom feed"),
        (rss([item(2), item(3)])[:-60], "damaged"),
        (rss([item(2, description="x" * 20_000)]), "over the limit"),
        (silence, "took too long"),
        (drip, "took too long"),
    ],
    ids=range(10),
)
def test_a_failing_feed_is_named_and_stops_no_other(page, cause, site, collect, monkeypatch):
    monkeypatch.setattr(limits, "FEED_BYTES", 10_000)
    site.pages |= {"/bad": page, "/good": rss([item(1)])}
    collected = collect("/bad", "/good", timeout=1.5 if callable(page) else 30)
    (notice,) = collected.notices
    assert collected.added == 1
    assert notice.startswith(f"{site.url}/bad failed") and cause in notice


def test_how_long_a_feed_has_failed_is_counted_until_it_recovers(site, collect, clock):
    site.pages |= {"/a": rss([item(1)], "Herald"), "/b": rss([])}
    collect("/a", "/b")
    site.pages["/a"] = (500, {}, b"")
    for _ in range(4):
        clock.now += timedelta(days=1)
        notices = collect("/a", "/b").notices
    assert notices[0].startswith(f"Herald ({site.url}/a) has failed for 3 days (4 tries since 2013-04-18)")
    site.pages["/a"] = [(503, {}, b""), rss([item(2)])]
    collected = collect("/a", "/b")
    assert (collected.added, collected.notices) == (1, [])


def test_the_command_fails_only_if_every_source_does(site, inbox, tmp_path, headlines):
    (job := tmp_path / "job.toml").write_text(f'[collect]\nto = "{inbox}"\nfeeds = ["{site.url}/a", "{site.url}/b"]')
    done = headlines("collect", "--job", job)
    assert (done.status, f"{site.url}/a" in done.err, f"{site.url}/b" in done.err) == (1, True, True)
    site.pages["/b"] = rss([item(1)])
    done = headlines("collect", "--job", job, "--json")
    assert (done.status, json.loads(done.out)["added"], "2 tries" in done.out) == (0, 1, True)


def test_feeds_are_fetched_side_by_side(site, collect):
    all_here = threading.Barrier(30, timeout=20)

    def feed(handler):
        return rss([item(all_here.wait())])

    site.pages |= {f"/{number}": feed for number in range(30)}
    assert collect(*site.pages).added == 30


def test_a_feed_that_moves_faster_than_it_is_collected_is_pointed_out(site, collect):
    notices = []
    for first in (0, 9, 19):
        site.pages["/a"] = rss(map(item, range(first, first + 10)))
        notices.append(collect("/a").notices)
    assert notices[:2] == [[], []] and "more often" in notices[2][0]


def test_feeds_come_from_opml_and_may_be_given_an_outlet(site, collect, inbox, tmp_path):
    site.pages |= {"/a": rss([item(1)]), "/b": rss([item(2)])}
    outlines = f'<outline text="Q&A" xmlUrl="{site.url}/a?x=1&y=2"/><outline xmlUrl="{site.url}/b"/>'
    (opml := tmp_path / "feeds.opml").write_text(
        f"<opml><body><outline>{outlines}</outline></body></opml>", "utf-8-sig"
    )
    collect(feeds=[opml, f"Herald={site.url}/b"])
    assert [each["outlet"] for each in stored(inbox)] == ["The Gazette", "Herald"]
    assert sorted(site.paths()) == ["/a", "/b"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('feeds = ["http://127.0.0.1:9/a"]', "needs `to`"),
        ('to = "inbox"', "names no sources"),
        ('to = "inbox"\nfeed = "a"', 'the nearest is "feeds"'),
        ('to = "inbox"\nfeeds = "example.org/news.xml"', "no such OPML file"),
        ('to = "inbox"\nfeeds = "job.toml"', "not an OPML file"),
        ('to = "inbox"\nnewsapi = [{ q = "a", apiKey = "hush" }]', "NEWSAPI_KEY"),
        ('to = "inbox"\nnewsapi_key = "hush"', "NEWSAPI_KEY"),
        ('to = "inbox"\nnewsapi = [{ query = "a" }]', 'cannot have "query"'),
        ('to = "inbox"\nnewsapi = [{ language = "en" }]', "needs one of"),
    ],
)
def test_mistakes_in_the_job_file_are_named(table, message, tmp_path, headlines, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.toml").write_text(f"[collect]\n{table}")
    done = headlines("collect", "--job", "job.toml")
    assert (done.status, message in done.err, "hush" in done.err) == (2, True, False), done.err


def test_collecting_loads_no_dask(site, inbox):
    site.pages["/a"] = rss([item(1)])
    code = f"import sys, mining; mining.collect(to='{inbox}', feeds='{site.url}/a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert len(stored(inbox)) == 1
    assert not {"dask", "distributed", "numba", "scipy", "nltk", "trafilatura"} & set(loaded)


def test_the_example_job_serves_all_three_commands(site, tmp_path, headlines, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = (Path(__file__).parents[2] / "jobs/feeds.toml").read_text()
    Path("job.toml").write_text(re.sub(r"https://example\.\w+", site.url, example))
    titles = [f"Storm floods the harbour {more}" for more in ("again", "at dawn", "market")]
    site.pages["/news.xml"] = rss(item(number, title=title) for number, title in enumerate(titles))
    site.pages["/world/rss"] = rss([item(9, title="Interest rates stay put")])
    done = [headlines(command, "--job", "job.toml") for command in ("collect", "update", "brief")]
    assert [each.status for each in done] == [0, 0, 0], done
    assert "[Interest rates stay put](https://gazette.example/9) (The Example Times)" in done[2].out
    assert "[Storm floods the harbour" in done[2].out
