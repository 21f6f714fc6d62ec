"""The main text of articles' pages, fetched as a polite robot does."""

from __future__ import annotations

import io
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2
import trafilatura
from protego import Protego

from mining.collector.addresses import PublicOnly, host_of
from mining.collector.articles import Article
from mining.collector.settings import CollectSettings
from mining.errors import MiningError
from mining.sources.limits import MB
from mining.sources.web import PRODUCT, Guard, Reply, fetch

SECONDS_APART = 1.0  # for one host, unless its robots.txt asks for more

_HOSTS_AT_ONCE = 16
_MOST_BYTES = 5 * MB
_LONGEST_BODY = 200_000
_BUSY = (429, 503)


class _Skipped(MiningError):
    """Its message completes "so many pages were ..."."""


@dataclass
class _Host:
    lock: threading.Lock = field(default_factory=threading.Lock)
    robots: dict[tuple[str, int | None], Protego | None] = field(default_factory=dict)  # None if it cannot be read
    asked_at: float = float("-inf")
    is_busy: bool = False


class Pages:
    def __init__(self, client: httpx2.Client, settings: CollectSettings) -> None:
        self._client, self._seconds = client, settings.timeout
        self._deadline = time.monotonic() + 60 * settings.articles_minutes
        self._hosts: dict[str, _Host] = {}
        self._stopping = threading.Event()

    def add_bodies(self, articles: Sequence[Article], private_hosts: Mapping[str, str | None]) -> Counter[str]:
        """Give each article a `body` where one can be had, and count what became of the pages.

        `private_hosts` has, for each source, the one private host that its links may lead to.
        """
        by_host = defaultdict(list)
        for article in articles:
            if link := article["link"]:
                by_host[urlsplit(link).hostname].append((article, link, private_hosts[article["collected_from"]]))
        with ThreadPoolExecutor(_HOSTS_AT_ONCE) as pool:
            try:
                outcomes = pool.map(lambda queue: Counter(self._add_body(*each) for each in queue), by_host.values())
                return sum(outcomes, Counter())
            finally:
                self._stopping.set()  # after Ctrl-C, the threads must not work through their queues

    def wait_for_turn(self, url: httpx2.URL, own_host: str | None) -> None:
        host = self._hosts.setdefault(host_of(url), _Host())
        with host.lock:
            if host.is_busy:
                raise _Skipped("on a busy site")
            if (url.scheme, url.port) not in host.robots:
                host.robots[url.scheme, url.port] = self._robots(url, own_host)
                host.asked_at = time.monotonic()
            if (robots := host.robots[url.scheme, url.port]) is None:
                raise _Skipped("on a site whose robots.txt could not be read")
            if not robots.can_fetch(str(url), PRODUCT):
                raise _Skipped("barred by robots.txt")
            self._wait_until(host.asked_at + max(SECONDS_APART, robots.crawl_delay(PRODUCT) or 0))
            host.asked_at = time.monotonic()

    def _add_body(self, article: Article, link: str, own_host: str | None) -> str:
        try:
            self._wait_until(0)
            reply, content = self._get(link, _Polite(self, own_host))
            self._hosts[host_of(reply.url)].is_busy |= reply.status in _BUSY
            if not reply.is_new:
                return "refused by the site"
            body = trafilatura.extract(content, include_comments=False)
        except _Skipped as reason:
            return str(reason)
        except Exception:  # no page, however odd, may cost a headline
            return "unreachable or unreadable"
        article["body"] = body[:_LONGEST_BODY] if body else None
        return "read" if body else "without text"

    def _robots(self, url: httpx2.URL, own_host: str | None) -> Protego | None:
        """By RFC 9309, a site without the file allows everything, and one that fails to give it allows nothing."""
        try:
            reply, content = self._get(str(url.join("/robots.txt")), PublicOnly(own_host))
        except MiningError:
            return None
        if reply.status >= 500 or reply.status in _BUSY:
            return None
        return Protego.parse(content.decode("utf-8-sig", "replace") if reply.is_new else "")

    def _get(self, url: str, guard: Guard) -> tuple[Reply, bytes]:
        reply = fetch(
            url,
            sink := io.BytesIO(),
            client=self._client,
            guard=guard,
            most_bytes=_MOST_BYTES,
            most_seconds=self._seconds,
            pauses=(),
            any_status=True,
        )
        return reply, sink.getvalue()

    def _wait_until(self, moment: float) -> None:
        if max(moment, time.monotonic()) > self._deadline or self._stopping.wait(max(moment - time.monotonic(), 0)):
            raise _Skipped("left for lack of time")


class _Polite(PublicOnly):
    """Redirects often lead to another site, whose own rules then hold."""

    def __init__(self, pages: Pages, own_host: str | None) -> None:
        super().__init__(own_host)
        self._pages = pages

    def before(self, url: httpx2.URL) -> None:
        try:
            super().before(url)
        except MiningError:
            raise _Skipped("not at a public web address") from None
        self._pages.wait_for_turn(url, self.own_host)
