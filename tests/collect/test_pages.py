"""Fetching articles' pages, and the rule against private addresses."""

import threading

import pytest

from mining.collector import addresses
from tests.collect.newsstand import NewsApi, item, rss, stored

pages = pytest.importorskip("mining.collector.pages", reason="the articles extra is not installed")

TEXT = "The council voted on Monday to close the old bridge, after engineers found cracks in two of its piers. " * 4
PAGE = f"<html><body><nav><a href='/'>Home</a></nav><article><p>{TEXT}</p></article></body></html>".encode()


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(pages, "SECONDS_APART", 0)


@pytest.fixture
def public(monkeypatch):
    """Loopback addresses that are to pass for public ones."""
    chosen = set()
    monkeypatch.setattr(addresses, "is_public", chosen.__contains__)
    return chosen


@pytest.fixture
def bodies(site, collect, inbox):
    """Collects a feed of these links, and says which got their text."""

    def call(*links, **settings):
        site.pages["/feed"] = rss(item(number, link=link) for number, link in enumerate(links))
        call.pages = collect("/feed", articles=True, **settings).pages
        assert {each["body"] for each in stored(inbox)} <= {None, TEXT.strip()}
        return [each["body"] is not None for each in stored(inbox)]

    return call


def redirect(url):
    return 302, {"Location": url}, b""


def test_the_main_text_is_kept_and_so_is_the_headline_of_a_page_that_fails(site, bodies):
    site.pages |= {"/good": PAGE, "/moved": redirect("/good"), "/pdf": b"%PDF-1.4\0\xff", "/huge": b" " * 6_000_000}
    links = ["/good", "/gone", "/moved", "/pdf", "/huge"]
    assert bodies(*links) == [True, False, True, False, False]
    site.requests.clear()
    bodies(*links, "/new")
    assert site.paths() == ["/feed", "/robots.txt", "/new"]


@pytest.mark.parametrize(
    ("robots", "fetched"),
    [
        (b"\xef\xbb\xbfUser-agent: *\nDisallow: /*/paid$", ["/a/free"]),
        (b"User-agent: headline-mining\nDisallow: /\n\nUser-agent: *\nAllow: /", []),
        ((503, {}, b""), []),
        (b"User-agent: *\nCrawl-delay: 86400", []),
        ((404, {}, b"User-agent: *\nDisallow: /"), ["/a/free", "/a/paid"]),
    ],
)
def test_robots_txt_is_obeyed(robots, fetched, site, bodies):
    site.pages |= {"/robots.txt": robots, "/a/free": PAGE, "/a/paid": PAGE}
    assert sum(bodies("/a/free", "/a/paid")) == len(fetched)
    assert site.paths() == ["/feed", "/robots.txt", *fetched]


def test_a_redirect_obeys_the_robots_txt_of_where_it_leads(site, other_site, bodies, public):
    public.add("127.0.0.2")
    site.pages |= {f"/{name}": redirect(f"{other_site.url}/{name}") for name in "ab"}
    other_site.pages |= {"/robots.txt": b"User-agent: *\nDisallow: /b", "/a": PAGE, "/b": PAGE}
    assert bodies("/a", "/b") == [True, False]
    assert other_site.paths() == ["/robots.txt", "/a"]


def test_a_host_is_given_pauses_and_is_left_alone_once_it_is_busy(site, bodies, monkeypatch):
    pauses, wait = [], threading.Event.wait

    def note_long_waits(event, seconds=None):
        return pauses.append(seconds) if 100 < (seconds or 0) <= 200 else wait(event, seconds)

    monkeypatch.setattr(threading.Event, "wait", note_long_waits)
    site.pages |= {"/robots.txt": b"User-agent: *\nCrawl-delay: 200", "/1": PAGE, "/2": (429, {}, b""), "/3": PAGE}
    assert bodies("/1", "/2", "/3") == [True, False, False]
    assert (len(pauses), "/3" in site.paths()) == (2, False)


def test_a_link_does_not_lead_to_a_private_address_on_another_host(site, other_site, bodies, names):
    names["intranet.test"], port = ["127.0.0.2"], other_site.server_address[1]
    other_site.pages["/a"], site.pages["/own"] = PAGE, PAGE
    hosts = ["127.0.0.2", "intranet.test", "2130706434", "[::ffff:127.0.0.2]", "127.0.0.1@127.0.0.2"]
    site.pages |= {"/hop": redirect("/hop2"), "/hop2": redirect(f"{other_site.url}/a"), "/file": redirect("file:///a")}
    links = [f"http://{host}:{port}/a?{number}" for number, host in enumerate(hosts)]
    assert bodies("/own", "/hop", "/file", *links) == [True] + [False] * 7
    assert (bodies.pages, other_site.requests) == ({"read": 1, "not at a public web address": 7}, [])


def test_nor_does_a_redirect_of_a_feed_or_of_robots_txt(site, other_site, collect, bodies):
    site.pages |= {"/moved": redirect(f"{other_site.url}/feed"), "/robots.txt": redirect(other_site.url), "/a": PAGE}
    assert bodies("/a") == [False]
    assert "private address" in collect("/feed", "/moved").notices[0]
    assert other_site.requests == []


def test_nor_does_a_name_whose_address_changes_after_it_was_checked(other_site, bodies, names, public):
    public.add("127.0.0.1")
    names["shifty.test"] = ["127.0.0.1", "127.0.0.1", "127.0.0.2"]
    assert bodies(f"http://shifty.test:{other_site.server_address[1]}/a") == [False]
    assert (names["shifty.test"], other_site.requests) == (["127.0.0.2"], [])


def test_nor_does_the_name_of_a_feed_that_was_public(site, other_site, collect, names, public):
    public.add("127.0.0.1")
    names["shifty.test"] = ["127.0.0.1", "127.0.0.2"]
    site.pages["/feed"] = rss([item(1, link=f"http://shifty.test:{other_site.server_address[1]}/a")])
    assert collect(feeds=f"http://shifty.test:{site.server_address[1]}/feed", articles=True).added == 1
    assert other_site.requests == []


def test_nor_does_a_link_from_newsapi(site, collect):
    site.pages["/v2/everything"] = api = NewsApi()
    api.add("A story", f"{site.url}/a", "2013-04-01T00:00:00Z")
    assert collect(newsapi={"q": "a"}, articles=True).added == 1
    assert site.paths() == ["/v2/everything"]


def test_which_addresses_are_public():
    """Only text is judged here: nothing is looked up or connected to."""
    private = "10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1 fd00::1 fec0::1"
    wrapped = "::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203:: ::10.1.2.3"
    assert not any(map(addresses.is_public, f"{private} {wrapped}".split()))
    assert all(map(addresses.is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))
