import ipaddress
import socket
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

import mining
from mining.collector import feeds, newsapi, status
from tests.collect import newsstand


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only names that resolve, each to its answers in turn. Nothing but loopback can be connected to."""
    known, look_up, connect = {}, socket.getaddrinfo, socket.socket.connect

    def resolve(host, port, *arguments, **options):
        if host in known:
            host = known[host].pop(0) if len(known[host]) > 1 else known[host][0]
        return look_up(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    def connect_on_loopback(self, address):
        if not ipaddress.ip_address(address[0]).is_loopback:
            pytest.fail(f"a connection to {address} was about to be made")
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect_on_loopback)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("NEWSAPI_KEY", newsstand.KEY)
    monkeypatch.setattr(feeds, "PAUSES", (0, 0))
    monkeypatch.setattr(newsapi, "PAUSES", (0, 0))
    return known


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=datetime(2013, 4, 17, 2, 30, tzinfo=UTC))
    monkeypatch.setattr(status, "now", lambda: clock.now)
    return clock


@pytest.fixture
def site():
    with newsstand.serving() as server:
        yield server


@pytest.fixture
def other_site():
    with newsstand.serving("127.0.0.2") as server:
        yield server


@pytest.fixture
def inbox(tmp_path):
    return tmp_path / "inbox"


@pytest.fixture
def collect(site, inbox):
    """Collects the site's feeds at these paths."""

    def call(*paths, **settings):
        given = {"to": inbox, "feeds": [site.url + path for path in paths], "newsapi_url": f"{site.url}/v2"}
        return mining.collect(**given | settings)

    return call
