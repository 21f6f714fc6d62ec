"""The feeds that a job names, and fetching one."""

from __future__ import annotations

import io
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import feedparser.encodings
import httpx2
from defusedxml import ElementTree

from mining.collector.addresses import PublicOnly, host_of
from mining.collector.articles import Harvest, articles_of
from mining.collector.status import SourceStatus, source_id
from mining.errors import InputError
from mining.sources import limits
from mining.sources.downloads import is_web, name_of
from mining.sources.feeds import feed_records
from mining.sources.web import fetch
from mining.store.filesystems import connect, explaining, redact

PAUSES = (1, 4)  # seconds before each further try

_ACCEPT = {"Accept": "application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.8"}
_WITH_OUTLET = re.compile(r"(?is)([^=/]+)=\s*(https?://.+)")

_parsing = threading.Lock()  # threads that all parse at once only fight over the interpreter, and use more memory


@dataclass(frozen=True)
class Feed:
    url: str = field(repr=False)
    outlet: str | None = None

    @property
    def id(self) -> str:
        return source_id(self.url)

    @property
    def name(self) -> str:
        try:
            return name_of(self.url)
        except ValueError:  # fetching it will say what is wrong
            return redact(self.url)

    def harvest(self, client: httpx2.Client, status: SourceStatus, at: datetime, seconds: float) -> Harvest:
        guard, sink = PublicOnly(host_of(self.url)), io.BytesIO()
        reply = fetch(
            self.url,
            sink,
            client=client,
            headers=_ACCEPT | status.validators,
            guard=guard,
            most_bytes=limits.FEED_BYTES,
            most_seconds=seconds,
            pauses=PAUSES,
        )
        if not reply.is_new:
            return Harvest(status, is_unchanged=True)
        kind = "application/xml" + (f"; charset={reply.charset}" if reply.charset else "")
        with _parsing:
            content = feedparser.encodings.convert_to_utf8({"content-type": kind}, sink.getvalue(), {})
            items = feed_records(content, redact(self.url))
        title = self.outlet or (items and (items[0]["feed"] or "")[:100]) or status.title
        named = [item | {"outlet": self.outlet or item["outlet"]} for item in items]
        return Harvest(
            status.model_copy(update={"validators": reply.validators, "title": title}),
            articles_of(named, self.name, redact(reply.url), at),
            private_host=None if guard.is_own_host_public else guard.own_host,
        )


def feeds_of(given: Sequence[str]) -> list[Feed]:
    """From addresses, `OUTLET=ADDRESS` and OPML files. A feed that is listed twice counts once."""
    feeds: dict[str, Feed] = {}
    for entry in map(str.strip, given):
        if named := _WITH_OUTLET.fullmatch(entry):
            feeds[named[2]] = Feed(named[2], named[1].strip())
        else:
            for url in [entry] if is_web(entry) else _listed_in(entry):
                feeds.setdefault(url, Feed(url))
    return list(feeds.values())


def _listed_in(opml: str) -> Iterator[str]:
    (filesystem, path), place = connect(opml), redact(opml)
    try:
        with explaining(opml):
            content = feedparser.encodings.convert_to_utf8({}, filesystem.cat_file(path), {})
        # Exports often leave the & of a title or an address bare.
        outlines = ElementTree.fromstring(re.sub(rb"&(?!(amp|lt|gt|quot|apos|#\w+);)", b"&amp;", content))
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"{place}: no such OPML file. A feed's address starts with https:// or http://.") from None
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{place}: this is not an OPML file ({error}). Export it again.") from None
    urls = [url.strip() for each in outlines.iter() for name, url in each.items() if name.lower() == "xmlurl"]
    if not any(urls):
        raise InputError(f"{place}: this file lists no feeds. In OPML, each is an <outline> with an xmlUrl.")
    yield from (re.sub(r"^feed:(?=http)", "", url).replace("feed://", "http://", 1) for url in urls if url)
