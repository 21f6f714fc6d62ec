"""Searches of newsapi.org, whose articles come a page at a time, the newest first."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

import httpx2

from mining.collector.articles import Harvest, articles_of
from mining.collector.settings import KEY_VARIABLE, CollectSettings, Query, wants_top_headlines
from mining.collector.status import Gap, SourceStatus, source_id
from mining.errors import InputError, MiningError
from mining.sources.limits import MB
from mining.sources.web import Guard, fetch

PAUSES = (5, 15)  # seconds before each further try

_PAGE_SIZE = 100  # the most that NewsAPI allows
_OVERLAP = timedelta(hours=2)  # an article is indexed some time after it is published
_MOST_BYTES = 8 * MB
_OF_THE_KEY = {"apiKeyDisabled", "apiKeyExhausted", "apiKeyInvalid", "apiKeyMissing", "rateLimited"}
_REMOVED = "[Removed]"  # the title of an article that was withdrawn


class _Refusal(MiningError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"NewsAPI answered {code}: {message}")
        self.code = code


@dataclass(frozen=True)
class Search:
    query: Query

    @property
    def name(self) -> str:
        return "NewsAPI " + " ".join(f"{name}={value}" for name, value in self.query.items())

    @property
    def id(self) -> str:
        return source_id(urlencode(sorted(self.query.items())))


@dataclass(frozen=True)
class _SameSite(Guard):
    """A redirect would carry the key along."""

    site: httpx2.URL

    def before(self, url: httpx2.URL) -> None:
        if (url.scheme, url.host, url.port) != (self.site.scheme, self.site.host, self.site.port):
            raise InputError("it redirects to another site, to which the key is not sent.")


class NewsApi:
    """Searches share one key and its quota, so they are made in turn."""

    def __init__(self, client: httpx2.Client, settings: CollectSettings) -> None:
        self._client, self._settings = client, settings
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._refusal: _Refusal | None = None  # one that every further request would meet

    def harvest(self, search: Search, status: SourceStatus, at: datetime) -> Harvest:
        """What came before a failure is kept, and the next run then starts from the same place again."""
        items: list[Any] = []
        harvest = Harvest(status)
        try:
            cause = self._page_through(search.query, status.newest, items)
        except MiningError as error:
            harvest.error = str(error)
        else:
            times = [time for item in items if (time := _time_of(item)) and time <= at]
            newest = max(filter(None, [*times, status.newest]), default=None)
            gap = _gap(cause, None if wants_top_headlines(search.query) else status.newest, min(times, default=at))
            gaps = [*status.gaps, Gap(noticed=at, message=gap)] if gap else status.gaps
            harvest.status = status.model_copy(update={"newest": newest, "gaps": gaps})
        kept = [_as_feed_item(item, search.query) for item in items if item.get("title") != _REMOVED]
        harvest.articles = articles_of(kept, search.name, "", at)
        return harvest

    def _page_through(self, query: Query, newest: datetime | None, items: list[Any]) -> str | None:
        """Add the articles to `items`. If older ones were left, say why."""
        endpoint = "top-headlines" if wants_top_headlines(query) else "everything"
        asked = dict(query) | {"pageSize": str(_PAGE_SIZE)}
        if endpoint == "everything":
            asked |= {"sortBy": "publishedAt"} | ({"from": f"{newest - _OVERLAP:%Y-%m-%dT%H:%M:%S}"} if newest else {})
        page, cause = 1, None
        while page <= self._settings.newsapi_pages:
            try:
                answer = self._ask(endpoint, asked | {"page": str(page)})
            except _Refusal as refusal:
                if refusal.code == "maximumResultsReached" and items:
                    return f"your plan gives only the first {len(items):,} results of a search"
                if "too far in the past" not in str(refusal) or not asked.pop("from", None):
                    raise
                cause = "your plan does not reach back so far"
                continue
            items += [item for item in answer["articles"] if isinstance(item, dict)]
            if not answer["articles"] or page * _PAGE_SIZE >= answer["totalResults"]:
                return cause
            page += 1
        return f"`newsapi_pages` allows {self._settings.newsapi_pages:,} pages of results"

    def _ask(self, endpoint: str, parameters: Mapping[str, str]) -> dict[str, Any]:
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise InputError(f"the variable {KEY_VARIABLE} does not hold a key. Set it to your NewsAPI key.")
        if self._refusal:
            raise self._refusal
        site, sink = self._settings.newsapi_url.rstrip("/"), io.BytesIO()
        try:
            reply = fetch(
                f"{site}/{endpoint}?{urlencode(parameters)}",
                sink,
                client=self._client,
                headers={"X-Api-Key": self._key},
                guard=_SameSite(httpx2.URL(site)),
                most_bytes=_MOST_BYTES,
                most_seconds=self._settings.timeout,
                pauses=PAUSES,
                any_status=True,
            )
        except MiningError as error:
            raise MiningError(self._without_key(error)) from None
        with suppress(ValueError):
            match answer := json.loads(sink.getvalue()):
                case {"status": "ok", "articles": list(), "totalResults": int()}:
                    return dict(answer)
                case {"code": str(code), "message": message}:
                    refusal = _Refusal(self._without_key(code), self._without_key(message))
                    self._refusal = refusal if code in _OF_THE_KEY else None
                    raise refusal
        raise MiningError(f"the answer, with status {reply.status}, is not in NewsAPI's form.")

    def _without_key(self, said: object) -> str:
        return str(said).replace(self._key, "[the key]")


def _time_of(item: Mapping[str, Any]) -> datetime | None:
    with suppress(ValueError, TypeError, OverflowError):
        time = datetime.fromisoformat(item.get("publishedAt", ""))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _gap(cause: str | None, had: datetime | None, oldest: datetime) -> str | None:
    if not cause or (had and oldest < had):  # it was cut short among articles that earlier runs fetched
        return None
    span = f"between {had:%Y-%m-%d %H:%M} and" if had else "from before"
    return f"articles {span} {oldest:%Y-%m-%d %H:%M} UTC were not fetched, since {cause}."


def _as_feed_item(item: Mapping[str, Any], query: Query) -> dict[str, Any]:
    source = item.get("source")
    return {
        "title": item.get("title"),
        "published": item.get("publishedAt"),
        "summary": item.get("description"),
        "link": item.get("url"),
        "outlet": source.get("name") if isinstance(source, dict) else None,
        "language": query.get("language"),
    }
