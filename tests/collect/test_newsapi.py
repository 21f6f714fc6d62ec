"""NewsAPI, against a stand-in."""

from datetime import datetime, timedelta

import pytest

import mining
from tests.collect.newsstand import KEY, NewsApi, item, refusal, rss, stored

CLIMATE = [{"q": "climate", "language": "en"}]


@pytest.fixture
def api(site, clock):
    site.pages["/v2/everything"] = site.pages["/v2/top-headlines"] = api = NewsApi()
    return api


def publish(api, count):
    """One every ten minutes from 1 April."""
    for number in range(len(api.articles), len(api.articles) + count):
        time = datetime(2013, 4, 1) + timedelta(minutes=10 * number)
        api.add(f"Story {number}", f"https://wire.example/{number}", f"{time.isoformat()}Z")


def test_pages_are_followed_and_the_next_run_goes_on_from_the_newest(api, site, collect, inbox):
    publish(api, 250)
    assert collect(newsapi=CLIMATE).added == 250
    publish(api, 5)
    api.add("Indexed late", "https://wire.example/late", "2013-04-02T17:00:00Z")
    collected = collect(newsapi=CLIMATE)
    assert (collected.added, collected.notices) == (6, [])
    asked = [(request.query["page"], request.query.get("from")) for request in site.requests]
    assert asked == [("1", None), ("2", None), ("3", None), ("1", "2013-04-02T15:30:00")]
    assert sorted(each["link"] for each in stored(inbox)) == sorted(each["url"] for each in api.articles)
    assert {(each["outlet"], each["language"]) for each in stored(inbox)} == {("The Wire", "en")}


@pytest.mark.parametrize(("cap", "pages", "cause"), [(100, 20, "your plan"), (9999, 1, "newsapi_pages")])
def test_a_cap_is_reported_when_it_leaves_a_gap(cap, pages, cause, api, collect, clock):
    api.cap, notices = cap, []
    for count in (50, 95, 150):
        publish(api, count)
        clock.now += timedelta(days=1)
        notices.append(collect(newsapi=CLIMATE, newsapi_pages=pages).notices)
    assert notices[:2] == [[], []]
    assert "between 2013-04-02 00:00 and 2013-04-02 08:30 UTC were not fetched" in notices[2][0]
    assert cause in notices[2][0]


def test_after_a_long_pause_it_takes_what_the_plan_still_allows(api, collect):
    publish(api, 10)
    collect(newsapi=CLIMATE)
    publish(api, 140)
    api.earliest = "2013-04-02"
    collected = collect(newsapi=CLIMATE)
    assert collected.added == 6
    assert "between 2013-04-01 01:30 and 2013-04-02 00:00" in collected.notices[0]


def test_a_rate_limit_between_pages_loses_nothing_and_ends_the_asking(api, site, collect, inbox):
    publish(api, 250)
    site.pages["/v2/everything"] = [api, refusal(429, "rateLimited")]
    collected = collect(newsapi=[*CLIMATE, {"q": "oil"}])
    assert (collected.added, len(site.requests)) == (100, 4)
    assert all("rateLimited" in source.error for source in collected.sources)
    site.pages["/v2/everything"] = [refusal(500, "unexpectedError"), api]
    assert (collect(newsapi=CLIMATE).added, len(stored(inbox))) == (150, 250)


def test_a_bad_query_stops_no_other(api, site, collect):
    publish(api, 3)
    site.pages["/v2/everything"] = refusal(400, "sourceDoesNotExist", "There is no such source.")
    collected = collect(newsapi=[{"sources": ["a", "b"]}, {"country": "us"}])
    assert (collected.added, "There is no such source." in collected.notices[0]) == (3, True)
    assert site.requests[0].query["sources"] == "a,b"


def test_odd_articles_spoil_nothing(api, collect, inbox):
    api.add("[Removed]", "https://removed.example", "1970-01-01T00:00:00Z")
    api.add("Half an emoji \ud83d", "https://wire.example/1", "2013-04-01T00:00:00Z")
    api.add("From the future", "https://wire.example/2", "2031-04-01T00:00:00Z")
    api.add(None, "https://wire.example/3", "2013-04-01T00:00:00Z")
    collect(newsapi=CLIMATE)
    api.add("The next day", "https://wire.example/4", "2013-04-02T00:00:00Z")
    collect(newsapi=CLIMATE)
    assert [each["title"] for each in stored(inbox)] == ["From the future", "Half an emoji ?", "The next day"]


@pytest.mark.parametrize("key", [KEY, "a-wrong-key", "two\nlines-of-key", ""])
def test_the_key_reaches_no_file_log_or_address(key, api, site, collect, inbox, caplog, monkeypatch):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("NEWSAPI_KEY", key)
    publish(api, 1)
    site.pages["/a"] = rss([item(1)])
    collected = collect("/a", newsapi=CLIMATE)
    assert (collected.added, len(collected.notices)) == ((2, 0) if key == KEY else (1, 1))
    written = b"".join(file.read_bytes() for file in inbox.rglob("*") if file.is_file()).decode("latin-1")
    said = f"{written}{collected}{caplog.text}{[request.query for request in site.requests]}"
    assert (key or KEY).split()[-1] not in said
    assert not any(request.headers["X-Api-Key"] for request in site.requests if request.path == "/a")


def test_the_key_does_not_follow_a_redirect_to_another_site(site, other_site, collect):
    site.pages["/v2/everything"] = (302, {"Location": f"{other_site.url}/v2/everything"}, b"")
    with pytest.raises(mining.MiningError, match="the key is not sent"):
        collect(newsapi=CLIMATE)
    assert other_site.requests == []
