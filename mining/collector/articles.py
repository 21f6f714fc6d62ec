"""An article as the inbox stores it, from an item as a source gave it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, NotRequired, TypedDict
from urllib.parse import urljoin, urlsplit

import pyarrow as pa

from mining.collector.status import SourceStatus
from mining.sources.dates import read_dates

_LONGEST_TITLE, _LONGEST_SUMMARY, _LONGEST_LINK, _LONGEST_NAME = 1_000, 10_000, 4_000, 200
_SHORTEST_GUID = 12  # a shorter one may only number a feed's items
_PLACEHOLDERS = {date(1969, 12, 31), date(1970, 1, 1)}  # what a program writes for no date
_AHEAD = timedelta(days=1)  # of UTC, in the east


class Article(TypedDict):
    title: str
    date: str
    outlet: str | None
    link: str | None
    summary: str | None
    language: str | None
    guid: str | None
    published: str | None  # as the source wrote it
    date_is_first_seen: bool
    collected_at: str
    collected_from: str
    body: NotRequired[str | None]


@dataclass
class Harvest:
    """What one source gave this time."""

    status: SourceStatus  # as it will be stored once the articles are
    articles: list[Article] = field(default_factory=list)
    error: str | None = None
    is_unchanged: bool = False
    private_host: str | None = None  # the feed's own, if it is on a private network


def articles_of(items: Sequence[Mapping[str, Any]], source: str, base: str, at: datetime) -> list[Article]:
    """Items have the names that the feed reader gives. Relative links start from `base`."""
    written = [_text(item.get("published"), _LONGEST_NAME) for item in items]
    articles = []
    for item, published, day in zip(items, written, _days(written, at.date()), strict=True):
        summary, guid = _text(item.get("summary"), _LONGEST_SUMMARY), _text(item.get("guid"), _LONGEST_LINK)
        if not (title := _text(item.get("title") or summary, _LONGEST_TITLE)):
            continue
        given = _text(item.get("link"), _LONGEST_LINK + 1) or ""
        # An RSS item with no link is given its guid as one, which may be any text.
        link, host = _web_address(given, "" if given == guid else base)
        article = Article(
            title=" ".join(title.split()),
            date=(day or at.date()).isoformat(),
            outlet=_text(item.get("outlet"), _LONGEST_NAME) or host or urlsplit(base).hostname,
            link=link,
            summary=summary,
            language=_text(item.get("language"), _LONGEST_NAME),
            guid=guid if guid and len(guid) >= _SHORTEST_GUID else None,
            published=published,
            date_is_first_seen=day is None,
            collected_at=at.isoformat(),
            collected_from=source,
        )
        articles.append(article)
    return articles


def _text(value: object, most: int) -> str | None:
    """JSON can hold half of an emoji, which UTF-8 cannot."""
    return value.strip()[:most].encode(errors="replace").decode() or None if isinstance(value, str) else None


def _web_address(link: str, base: str) -> tuple[str | None, str | None]:
    """The link and its host, if it is http or https."""
    with suppress(ValueError):
        whole = link if re.match(r"(?i)https?://", link) else urljoin(base, link)
        parts = urlsplit(whole)
        if 0 < len(link) <= _LONGEST_LINK and parts.scheme in ("http", "https") and parts.hostname:
            return whole, parts.hostname
    return None, None


def _days(written: list[str | None], today: date) -> list[date | None]:
    """Settled here, so that no feed's dates can stop an update. News is recent: of two readings, the later is meant."""
    dates = read_dates(pa.array(written, pa.string()), "published")
    return [
        max((day for day in readings if day and day <= today + _AHEAD and day not in _PLACEHOLDERS), default=None)
        for readings in zip(dates.month_first.to_pylist(), dates.day_first.to_pylist(), strict=True)
    ]
