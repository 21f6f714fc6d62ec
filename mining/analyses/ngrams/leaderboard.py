"""The exact most frequent n-grams of each of several lists, kept up to date without rereading history.

Full counts are stored in two ledgers. "rare" has each key at most once, with a count of at most `_RARE`; everything
else, with the counts of later updates, is in "common". So an update reads "rare" only for the few keys that it could
lift onto the board.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.engine.corpus import Corpus
from mining.engine.exchange import KeyRange
from mining.engine.partition import Partition
from mining.engine.workspace import Workspace
from mining.store.ledger import Ledger, Parts
from mining.text.hashing import Hashes
from mining.text.ngrams import Ngrams, add_counts, count_keys, first_occurrences

_RARE = 3
_ENTRIES_A_RANGE = 4_000_000
_LEADERS = pa.schema({"key": pa.uint64(), "count": pa.uint32(), "text": pa.string()})


@dataclass(frozen=True)
class Standings:
    leaders: pa.Table  # the `key`, `count` and `text` of each list's leaders
    ledgers: dict[str, Parts]

    def record(self, corpus: Corpus) -> pa.Table:
        corpus.ledgers |= self.ledgers
        return self.leaders


@dataclass(frozen=True)
class Leaderboard:
    name: str
    find: Callable[[Partition], Iterator[tuple[Ngrams, Hashes]]]  # occurrences, and the key of each on this board
    list_bits: int  # a key's lowest bits say which list it competes in
    places: int

    def lists(self, keys: Hashes) -> NDArray[np.int64]:
        return keys.view(np.int64) & ((1 << self.list_bits) - 1)

    def send(self, partition: Partition) -> None:
        if not partition.has_sent(self.name):
            partition.send(self.name, count_keys(np.concatenate([keys for _, keys in self.find(partition)])))

    def standings(self, corpus: Corpus) -> Standings:
        """Over every row that OUT will hold."""
        names = {tier: f"ledgers/{self.name}-{tier}" for tier in ("common", "rare", "leaders")}
        common, rare, board = map(corpus.ledger, names.values())
        earlier = pa.concat_tables([_LEADERS.empty_table(), *board.between(0, 2**64 - 1)])

        if rebuilding := 2 * common.rows >= rare.rows:
            ranges = -(-(common.rows + rare.rows) // _ENTRIES_A_RANGE)
            results = corpus.map_ranges(self._rebuild, common, rare, label=f"count {self.name}", at_least=ranges)
        else:
            results = corpus.map_ranges(self._extend, common, rare, self._floors(earlier), label=f"count {self.name}")
        ledgers = {}
        for tier in ("common", "rare"):
            written = {path: rows for _, tiers in results for path, rows in tiers.get(tier, {}).items()}
            ledgers[names[tier]] = written if rebuilding else corpus.ledgers[names[tier]] | written

        contenders = pa.concat_tables(best for best, _ in results)
        unchanged = earlier.filter(pc.invert(pc.is_in(earlier["key"], contenders["key"]))).drop_columns("text")
        leaders = self._best(pa.concat_tables([contenders, unchanged])).sort_by("key")
        leaders = leaders.append_column("text", self._spell(corpus, leaders["key"], earlier))
        ledgers[names["leaders"]] = corpus.workspace.write_part(names["leaders"], 0, leaders)
        return Standings(leaders, ledgers)

    def _rebuild(
        self, keys: KeyRange, workspace: Workspace, common: Ledger, rare: Ledger
    ) -> tuple[pa.Table, dict[str, Parts]]:
        stored = [*common.between(keys.low, keys.high), *rare.between(keys.low, keys.high)]
        totals = add_counts(keys.receive(self.name) + stored)
        is_rare = pa.array(np.asarray(totals["count"]) <= _RARE)
        tiers = {"rare": totals.filter(is_rare), "common": totals.filter(pc.invert(is_rare))}
        written = {tier: self._write(workspace, tier, keys, table) for tier, table in tiers.items()}
        # Rare keys matter only to lists that the common ones do not fill.
        best = self._best(tiers["common"])
        is_open = self._floors(best)[self.lists(np.asarray(tiers["rare"]["key"]))] == 0
        return self._best(pa.concat_tables([best, tiers["rare"].filter(is_open)])), written

    def _extend(
        self, keys: KeyRange, workspace: Workspace, common: Ledger, rare: Ledger, floors: NDArray[np.int64]
    ) -> tuple[pa.Table, dict[str, Parts]]:
        new = add_counts(keys.receive(self.name))
        known = add_counts([new, *common.lookup(np.asarray(new["key"]))])
        contenders = known.filter(np.asarray(known["count"]) + _RARE >= floors[self.lists(np.asarray(known["key"]))])
        totals = add_counts([contenders, *rare.lookup(np.asarray(contenders["key"]))])
        return self._best(totals), {"common": self._write(workspace, "common", keys, new)}

    def _write(self, workspace: Workspace, tier: str, keys: KeyRange, table: pa.Table) -> Parts:
        return workspace.write_part(f"ledgers/{self.name}-{tier}", keys.index, table) if len(table) else {}

    def _best(self, counts: pa.Table) -> pa.Table:
        """Each list's leaders in order. Ties go by key, so that a key can rise only when its count does."""
        keys = np.asarray(counts["key"])
        lists = self.lists(keys)
        order = np.lexsort((keys, ~np.asarray(counts["count"]), lists))
        places = np.arange(len(order)) - np.searchsorted(lists[order], lists[order])
        return counts.take(order[places < self.places])

    def _floors(self, leaders: pa.Table) -> NDArray[np.int64]:
        """For each list, the count of its last place, or 0 while it has room."""
        lists = self.lists(np.asarray(leaders["key"]))
        floors = np.full(1 << self.list_bits, np.iinfo(np.int64).max)
        np.minimum.at(floors, lists, np.asarray(leaders["count"]))
        return np.where(np.bincount(lists, minlength=len(floors)) >= self.places, floors, 0)

    def _spell(self, corpus: Corpus, keys: pa.ChunkedArray, earlier: pa.Table) -> pa.ChunkedArray:
        """A key that is new to the board occurs in the new rows, or its count would not have risen."""
        known = earlier.drop_columns("count")
        wanted = np.setdiff1d(np.asarray(keys), np.asarray(known["key"]))
        if len(wanted):
            known = pa.concat_tables(
                [known, corpus.fold(self._find_spellings, _each_once, wanted, label=f"spell {self.name}")]
            )
        return known["text"].take(pc.index_in(keys, known["key"]))

    def _find_spellings(self, partition: Partition, wanted: Hashes) -> pa.Table:
        found = []
        for ngrams, keys in self.find(partition):
            firsts = first_occurrences(keys, wanted)
            found.append(pa.table({"key": keys[firsts], "text": ngrams.spell(firsts)}))
        return pa.concat_tables(found)


def _each_once(spellings: list[pa.Table]) -> pa.Table:
    found = pa.concat_tables(spellings)
    return found.take(np.unique(np.asarray(found["key"]), return_index=True)[1])
