"""RSS and Atom feeds."""

import html
import io
import re
from collections.abc import Iterator
from html.entities import html5
from typing import Any

import feedparser
import feedparser.encodings

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Records
from mining.sources.downloads import is_web
from mining.sources.named_values import Gatherer
from mining.sources.streams import at_most, damaged

_FEED_END = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_BREAK = re.compile(r"<(/p|br|/div|/li|/h\d)\b[^<>]*>", re.IGNORECASE)
# What XML forbids and feeds hold all the same. Left to feedparser, "R&D" would become "R&D;".
_BROKEN = re.compile(
    r"(?P<kept><!\[CDATA\[.*?(?:\]\]>|\Z))|(?P<numbers>(?:&#(?:\d{1,8}|[xX][0-9a-fA-F]{1,8});)+)|&(?P<name>\w{1,32};)"
    r"|&|<(?![\w/!?])|<(?=\d)",
    re.DOTALL,
)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_feed(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    yield from Gatherer(settings, place).gather(feed_records(_whole(blocks, place), place))


def feed_records(content: bytes, place: str) -> list[dict[str, str | None]]:
    """The items of a feed in UTF-8."""
    if b"<!ENTITY" in content:
        raise InputError(f"{place}: the feed declares XML entities, which are never resolved. Remove its DOCTYPE.")
    # A stream, because feedparser would fetch or open what a string names.
    feed = feedparser.parse(
        io.BytesIO(_CONTROLS.sub(" ", _BROKEN.sub(_mended, content.decode())).encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    if not feed.get("version"):
        way_out = "Find the feed's own address." if is_web(place) else "Save its rows as CSV."
        raise InputError(f"{place}: this is a web page or other XML, not an RSS or Atom feed. {way_out}")
    if feed.bozo and not _FEED_END.search(content):
        raise damaged(place, "feed", feed.bozo_exception)
    return [_record(entry, feed.feed) for entry in feed.entries]


def as_declared(blocks: Iterator[bytes], place: str) -> Iterator[bytes]:
    """The feed as UTF-8, from the encoding that its first line names."""
    outcome: dict[str, Any] = {}
    content = feedparser.encodings.convert_to_utf8({}, _whole(blocks, place), outcome)
    if outcome.get("bozo"):
        raise InputError(f"{place}: the feed is not in the encoding that it declares. Name its own with --encoding.")
    yield content


def _mended(found: re.Match[str]) -> str:
    if found["numbers"]:
        codes = [int(code[1:], 16) if code[0] in "xX" else int(code) for code in re.findall(r"\w+", found[0])]
        # JavaScript writes an emoji as its two UTF-16 halves.
        text = "".join(chr(code) if 0xD800 <= code < 0xE000 else html.unescape(f"&#{code};") for code in codes)
        return html.escape(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    return found["kept"] or html.escape(html5.get(found["name"], found[0]))


def _whole(blocks: Iterator[bytes], place: str) -> bytes:
    return b"".join(at_most(blocks, limits.FEED_BYTES, place, "Split the feed, or save it as CSV."))


def _record(entry: Any, channel: Any) -> dict[str, str | None]:
    """Dates stay as written: feedparser's own reading moves them to UTC."""
    summary = _plain(entry.get("summary"), entry.get("summary_detail"))
    return {
        "title": _plain(entry.get("title"), entry.get("title_detail")),
        "published": dict.get(entry, "published") or dict.get(entry, "updated"),
        "description": summary,
        "summary": summary,
        "link": entry.get("link"),
        "author": entry.get("author"),
        "category": entry.get("category"),
        "feed": channel.get("title"),
        "guid": entry.get("id"),
        "outlet": entry.get("source", {}).get("title") or channel.get("title"),
        "language": entry.get("language") or entry.get("title_detail", {}).get("language") or channel.get("language"),
    }


def _plain(text: str | None, detail: Any) -> str | None:
    if text and detail and "html" in detail.type:
        return html.unescape(_TAG.sub("", _BREAK.sub("\n", text))).strip()
    return text
