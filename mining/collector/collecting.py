"""One run of the collector: ask every source, store what is new, and then record how each source did."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from importlib.util import find_spec

import httpx2

from mining.collector import status as clock
from mining.collector.articles import Harvest
from mining.collector.feeds import Feed, feeds_of
from mining.collector.inbox import Inbox
from mining.collector.newsapi import NewsApi, Search
from mining.collector.settings import CollectSettings
from mining.collector.status import SourceStatus, Status
from mining.errors import InputError, MiningError
from mining.sources.web import new_client
from mining.store.filesystems import redact
from mining.store.folder import Folder

_FEEDS_AT_ONCE = 48
_GAPS_LAST = timedelta(days=14)
_LONGEST_ERROR = 400
_FULL_FEED = 10  # items; a feed of fewer has hardly pushed any out


@dataclass(frozen=True)
class SourceResult:
    name: str
    offered: int  # articles, seen before or not
    added: int
    is_unchanged: bool  # the server said so, and sent nothing
    error: str | None
    failing_since: datetime | None


@dataclass(frozen=True)
class Collected:
    """What one run of the collector did."""

    to: str
    file: str | None  # None if nothing was new
    added: int
    sources: list[SourceResult]
    pages: dict[str, int]  # with `articles`, how many pages had each outcome
    notices: list[str]


def collect(settings: CollectSettings) -> Collected:
    if settings.articles and not (find_spec("trafilatura") and find_spec("protego")):
        raise InputError("articles = true needs two more libraries: pip install trafilatura protego.")
    feeds, folder, at = feeds_of(settings.feeds), Folder.at(settings.to), clock.now()
    searches = list({search.id: search for search in map(Search, settings.newsapi)}.values())
    earlier, inbox, pages = Status.read(folder), Inbox(folder), Counter[str]()
    known = earlier.sources if earlier else {}
    with new_client() as client:
        harvests = _harvest_all(feeds, searches, known, client, settings, at)
        offered = [article for harvest in harvests.values() for article in harvest.articles]
        fresh = inbox.unseen(offered)
        if settings.articles:
            from mining.collector.pages import Pages

            for article in offered:
                article["body"] = None
            private_hosts = {harvest.status.name: harvest.private_host for harvest in harvests.values()}
            pages = Pages(client, settings).add_bodies(fresh, private_hosts)
    outrun = [harvests[feed.id].status.label for feed in feeds if _was_outrun(harvests[feed.id], inbox)]
    file, stored = inbox.store(offered)
    # Only now: a source's tags and place say that its articles are stored.
    statuses = {source: _after(harvest, at) for source, harvest in harvests.items()}
    Status(collected=at, newest_file=inbox.newest_file, sources=statuses).write(folder)

    added = Counter(article["collected_from"] for article in stored)
    results = [
        SourceResult(own.name, len(each.articles), added[own.name], each.is_unchanged, own.error, own.failing_since)
        for each, own in zip(harvests.values(), statuses.values(), strict=True)
    ]
    notices = [own.describe_failure(at) for own in statuses.values() if own.error]
    if len(notices) == len(statuses) and not offered:
        raise MiningError("\n".join(["Every source failed.", *notices]))
    notices += [f"{own.name}: {gap.message}" for own in statuses.values() for gap in own.gaps if gap.noticed == at]
    if outrun:
        notices.append(
            "Every item of these feeds was new, so some may have come and gone since the last run. "
            f"Collect more often to miss none: {', '.join(outrun)}"
        )
    return Collected(str(folder), file and str(folder / file), len(stored), results, dict(pages), notices)


def _harvest_all(
    feeds: list[Feed],
    searches: list[Search],
    known: dict[str, SourceStatus],
    client: httpx2.Client,
    settings: CollectSettings,
    at: datetime,
) -> dict[str, Harvest]:
    def attempt(source: Feed | Search, harvest: Callable[[SourceStatus], Harvest]) -> tuple[str, Harvest]:
        status = known.get(source.id, SourceStatus(name="")).model_copy(update={"name": source.name})
        try:
            return source.id, harvest(status)
        except MiningError as error:
            return source.id, Harvest(status, error=str(error))
        except Exception as error:  # whatever one source sends, the others go on
            return source.id, Harvest(status, error=f"it cannot be read ({type(error).__name__}: {error}).")

    def of_feed(feed: Feed) -> tuple[str, Harvest]:
        return attempt(feed, partial(feed.harvest, client, at=at, seconds=settings.timeout))

    api, pool = NewsApi(client, settings), ThreadPoolExecutor(_FEEDS_AT_ONCE)
    try:
        of_feeds = pool.map(of_feed, feeds)
        of_searches = [attempt(search, partial(api.harvest, search, at=at)) for search in searches]
        return dict([*of_feeds, *of_searches])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _was_outrun(harvest: Harvest, inbox: Inbox) -> bool:
    is_full = harvest.status.last_success is not None and len(harvest.articles) >= _FULL_FEED
    return is_full and len(inbox.unseen(harvest.articles)) == len(harvest.articles)


def _after(harvest: Harvest, at: datetime) -> SourceStatus:
    status = harvest.status.model_copy()
    status.gaps = [gap for gap in status.gaps if at - gap.noticed < _GAPS_LAST]
    if harvest.error:
        cause = re.sub(r"^\S+://\S+: | Run the command again later\.$", "", redact(harvest.error))
        status.error = " ".join(cause.encode(errors="replace").decode().split())[:_LONGEST_ERROR]
        status.failing_since, status.failures = status.failing_since or at, status.failures + 1
    else:
        status.error, status.failing_since, status.failures, status.last_success = None, None, 0, at
    return status
