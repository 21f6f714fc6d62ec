"""Thirty days of news through twenty overlapping feeds and NewsAPI, with everything going wrong."""

import multiprocessing
import os
import random
import signal
from datetime import UTC, datetime, timedelta

import pytest

import mining
from mining.collector import collecting  # noqa: F401  # loaded once here, and not in each collector that is killed
from mining.store.folder import Folder
from tests.collect.newsstand import NewsApi, refusal, rss, silence, stored

DAYS, FEEDS, A_DAY = 30, 20, 16
KEPT_DAYS = 3  # for how long a feed lists an article
START = datetime(2024, 3, 1, tzinfo=UTC)
WRITES = ["create_in_one_step", "write_table", "write_bytes"]


def killed_at(write, is_after, collect):
    """Runs a collector in a process of its own, which gets SIGKILL at that write."""

    def run():
        original = getattr(Folder, write)

        def die(*arguments):
            if is_after:
                original(*arguments)
            os.kill(os.getpid(), signal.SIGKILL)

        setattr(Folder, write, die)
        collect()

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.system
def test_every_article_is_stored_once_with_its_link(site, collect, inbox, clock, tmp_path):
    chance, api, titles = random.Random(0), NewsApi(), (f"Report {n} on the harbour" for n in range(DAYS * A_DAY))
    paths, listed, published = [f"/{feed}" for feed in range(FEEDS)], [[] for _ in range(FEEDS)], {}
    kills = {3 + 4 * n: (WRITES[n // 2], n % 2) for n in range(6)}

    def tonight(timeout=30):
        return collect(*paths, "/dead", newsapi={"q": "news"}, timeout=timeout)

    for day in range(DAYS):
        for number in range(A_DAY):
            time, link = START + timedelta(days=day, hours=number), f"https://news.example/{day}/{number}"
            published[link] = (next(titles), time.date().isoformat())
            for carrier in chance.sample(range(FEEDS + 3), chance.randint(1, 3)):
                if carrier < FEEDS:
                    item = {"title": published[link][0], "link": f"{link}?utm_source={carrier}", "pubDate": f"{time}"}
                    listed[carrier].append((day, item))
                else:
                    api.add(published[link][0], link, f"{time:%Y-%m-%dT%H:%M:%SZ}")
        site.pages = {
            path: rss([item for when, item in items if day - when < KEPT_DAYS], f"Paper {path[1:]}")
            for path, items in zip(paths, listed, strict=True)
        } | {"/v2/everything": api}
        clock.now = START + timedelta(days=day + 1)
        if day % 4 == 2:  # sources that give nothing tonight
            site.pages[chance.choice(paths)] = (429, {"Retry-After": 3600}, b"")
            site.pages["/v2/everything"] = refusal(429, "rateLimited")
        site.pages["/0"] = [(429, {}, b""), site.pages["/0"]]  # and one that needs a second try
        if day in (8, 20):
            site.pages["/1"] = silence
        if day in kills:
            killed_at(*kills[day], tonight)
        if day not in (3, 11):  # after those kills, nothing runs until the next night
            tonight(timeout=1 if day in (8, 20) else 30)
        if day in (14, DAYS - 1):
            results = mining.update(inbox, tmp_path / "out", only="stats", report=False)

    assert {304, 404, 429, None} <= {request.status for request in site.requests}
    expected = sorted((link, *about) for link, about in published.items())
    assert sorted((each["link"].partition("?")[0], each["title"], each["date"]) for each in stored(inbox)) == expected
    rows = results.table("documents").astype(str)
    assert sorted(zip(rows.link.str.partition("?")[0], rows.text, rows.date, strict=True)) == expected
    assert results.manifest["counts"]["passed_over"] == 0
    assert f"{site.url}/dead has failed for 29 days" in results.brief().data["attention"][0]
