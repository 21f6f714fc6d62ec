"""The documents and their words, held in memory as far as they fit, so that later searches are quick."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from propcache.api import cached_property

from mining.selection import Segment, StoredTable
from mining.store.commits import Snapshot

if TYPE_CHECKING:
    from mining.features.meaning.space import Space

CACHED_BYTES = 2**30
_ANNOTATIONS = ("outlet", "link", "cluster", "category", "tone", "vader_compound", "near_duplicate_group")
_CACHING = threading.Lock()


class Index(StoredTable):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        kept = [name for name in self.settings.keep if name not in ("document", "score")]  # which each hit has already
        self.columns = list(dict.fromkeys(["date", "text", *filter(self.has, _ANNOTATIONS), *kept, "source", "row"]))
        self._cache: dict[str, Segment] = {}
        self._room = CACHED_BYTES

    @cached_property
    def space(self) -> Space | None:
        from mining.features.meaning.space import Space

        return Space.of(self.snapshot.model("meaning"))

    def segment(self, path: str) -> Segment:
        if path in self._cache:
            return self._cache[path]
        segment = super().segment(path)
        rows, words = segment.read([*self.columns, "is_duplicate"]), segment.words
        size = rows.nbytes + words.vocabulary.nbytes + words.ids.nbytes + words.offsets.nbytes
        # Each query reads all segments in turn, so keeping the first ones does better than keeping the latest.
        with _CACHING:
            if size <= self._room:
                self._cache[path] = segment
                self._room -= size
        return segment
