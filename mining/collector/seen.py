"""Which articles have been collected, by the rules that `update` follows too.

An article is known by its link, by its guid, or by its headline with its link, outlet and day. A link or guid that
several headlines of one source share, such as a section's page, names none of them.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.collector.articles import Article
from mining.ingest.links import HEADLINES_OF_A_SHARED_NAME, Links


class _Keys(NamedTuple):
    whole: int
    names: list[int]


class Seen:
    def __init__(self, stored: NDArray[np.uint64]) -> None:
        self._stored = stored  # ascending
        self.added: set[int] = set()

    def __contains__(self, key: int) -> bool:
        at = int(self._stored.searchsorted(np.uint64(key)))
        return key in self.added or (at < len(self._stored) and int(self._stored[at]) == key)

    def copy(self) -> Seen:
        copy = Seen(self._stored)
        copy.added = set(self.added)
        return copy

    def keys(self) -> NDArray[np.uint64]:
        return np.union1d(self._stored, np.fromiter(self.added, np.uint64))

    def admit(self, articles: Sequence[Article]) -> list[Article]:
        """The first of each article that has not been seen. From now on, all have been."""
        keys, new = _keys_of(articles), []
        self._add(map(_as_shared, _shared_names(articles, keys)))
        for article, (whole, names) in zip(articles, keys, strict=True):
            if whole not in self and not any(name in self and _as_shared(name) not in self for name in names):
                new.append(article)
            self._add([whole, *names])
        return new

    def _add(self, keys: Iterable[int]) -> None:
        self.added.update([key for key in keys if key not in self])


def _keys_of(articles: Sequence[Article]) -> list[_Keys]:
    links = Links(pa.chunked_array([[article["link"] for article in articles]], pa.string()))
    keys = []
    for article, link, host in zip(articles, links.article.to_pylist(), links.host.to_pylist(), strict=True):
        guid, day = article["guid"], None if article["date_is_first_seen"] else article["date"]
        names = [_key("link", link)] if link else []
        names += [_key("guid", host or article["outlet"], guid)] if guid else []
        keys.append(_Keys(_key("headline", article["title"], link or host or article["outlet"], day), names))
    return keys


def _shared_names(articles: Sequence[Article], keys: list[_Keys]) -> set[int]:
    titles = defaultdict(set)
    for article, own in zip(articles, keys, strict=True):
        for name in own.names:
            titles[name, article["collected_from"]].add(article["title"])
    return {name for (name, _), found in titles.items() if len(found) >= HEADLINES_OF_A_SHARED_NAME}


def _as_shared(name: int) -> int:
    return _key("shared", str(name))


def _key(*parts: str | None) -> int:
    return int.from_bytes(hashlib.blake2b("\0".join(part or "" for part in parts).encode(), digest_size=8).digest())
