"""The exact most frequent things in each of several lists, kept up to date without rereading history.

Full counts are stored in two ledgers. "rare" has each key at most once, with a count of at most `_RARE`; everything
else, with the counts of later updates, is in "common". So an update reads "rare" only for the few keys that it could
lift into a list.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import places_in_group
from mining.algorithms.totals import sum_by
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.steps import Corpus, Journal, Partition, all_parts
from mining.store.ledger import FileRows, Ledger
from mining.text.hashing import Hashes, chain_each, hash_64
from mining.text.ngrams import add_counts

_RARE = 3
_ENTRIES_A_RANGE = 4_000_000

Spell = Callable[[Hashes, int], pa.Table]
"""Gives the `key` and `text` of keys that occur in the corpus. It is told the lowest count among them."""


def hash_labels(table: pa.Table, labels: Sequence[str]) -> Hashes:
    return reduce(chain_each, (hash_64(table[label].cast(pa.string()).combine_chunks()) for label in labels))


@dataclass(frozen=True)
class Ranking:
    """Its entries have a `key`, a `count`, the labels, and any other whole numbers to add up."""

    name: str
    places: int
    list_bits: int = 0  # a key's lowest bits say which list it competes in
    labels: tuple[str, ...] = ()  # say what a thing is; without any, only its key travels, and it is spelt last

    def lists(self, keys: Hashes) -> NDArray[np.int64]:
        return keys.view(np.int64) & ((1 << self.list_bits) - 1)

    def in_lists(self, hashes: Hashes, lists: Any) -> Hashes:
        return np.asarray(hashes & ~np.uint64((1 << self.list_bits) - 1) | np.asarray(lists).astype(np.uint64))

    def entries(self, occurrences: pa.Table, lists: Callable[[pa.Table], Any] = lambda _: 0) -> pa.Table:
        """For a ranking with labels. `lists` numbers the list of each thing."""
        totals = sum_by([occurrences], self.labels)
        keys = self.in_lists(hash_labels(totals, self.labels), lists(totals))
        return totals.add_column(0, "key", pa.array(keys)).sort_by("key")

    def leaders(
        self, corpus: Corpus, journal: Journal, send: Callable[[Partition], pa.Table], spell: Spell | None = None
    ) -> pa.Table:
        """Over every row that OUT will hold, list by list, the commonest first. `send` gives entries in key order."""
        names = {tier: f"ledgers/{self.name}-{tier}" for tier in ("common", "rare", "leaders")}
        common, rare, stored = map(journal.ledger, names.values())
        earlier, label = stored.between(0, 2**64 - 1), f"count {self.name}"

        if is_rebuilt := 2 * common.rows >= rare.rows:
            ranges = -(-(common.rows + rare.rows) // _ENTRIES_A_RANGE)
            results = corpus.shuffle(send, self._rebuild, common, rare, label=label, at_least=ranges)
        else:
            results = corpus.shuffle(send, self._extend, common, rare, self._floors(earlier[0]), label=label)
        for tier, ledger in (("common", common), ("rare", rare)):
            written = all_parts(tiers.get(tier, {}) for _, tiers in results)
            journal.ledgers[names[tier]] = written if is_rebuilt else ledger.parts | written

        risen = pa.concat_tables(best for best, _ in results)
        unchanged = (each.filter(pc.invert(pc.is_in(each["key"], risen["key"]))) for each in earlier)
        leaders = self._best(pa.concat_tables([risen, *(each.select(risen.column_names) for each in unchanged)]))
        if spell:
            leaders = leaders.append_column("text", _spelt(leaders, earlier, spell))
        journal.ledgers[names["leaders"]] = corpus.workspace.write_part(names["leaders"], 0, leaders.sort_by("key"))
        return leaders

    def _rebuild(
        self, keys: KeyRange, workspace: Workspace, common: Ledger, rare: Ledger
    ) -> tuple[pa.Table, dict[str, FileRows]]:
        totals = self._add([*keys.entries, *common.between(keys.low, keys.high), *rare.between(keys.low, keys.high)])
        is_rare = pa.array(np.asarray(totals["count"]) <= _RARE)
        tiers = {"rare": totals.filter(is_rare), "common": totals.filter(pc.invert(is_rare))}
        written = {tier: self._write(workspace, tier, keys, table) for tier, table in tiers.items()}
        # Rare keys matter only to lists that the common ones do not fill.
        best = self._best(tiers["common"])
        is_open = self._floors(best)[self.lists(np.asarray(tiers["rare"]["key"]))] == 0
        return self._best(pa.concat_tables([best, tiers["rare"].filter(is_open)])), written

    def _extend(
        self, keys: KeyRange, workspace: Workspace, common: Ledger, rare: Ledger, floors: NDArray[np.int64]
    ) -> tuple[pa.Table, dict[str, FileRows]]:
        new = self._add(keys.entries)
        known = self._add([new, *common.lookup(np.asarray(new["key"]))])
        contenders = known.filter(np.asarray(known["count"]) + _RARE >= floors[self.lists(np.asarray(known["key"]))])
        totals = self._add([contenders, *rare.lookup(np.asarray(contenders["key"]))])
        return self._best(totals), {"common": self._write(workspace, "common", keys, new)}

    def _add(self, entries: list[pa.Table]) -> pa.Table:
        return sum_by(entries, ["key", *self.labels]) if self.labels else add_counts(entries)

    def _write(self, workspace: Workspace, tier: str, keys: KeyRange, table: pa.Table) -> FileRows:
        return workspace.write_part(f"ledgers/{self.name}-{tier}", keys.index, table) if len(table) else {}

    def _best(self, totals: pa.Table) -> pa.Table:
        """Each list's leaders in order. Ties go by label or key, so that a thing can rise only when its count does."""
        keys, counts = np.asarray(totals["key"]), np.asarray(totals["count"])
        ties = pc.sort_indices(totals, [(label, "ascending") for label in self.labels]) if self.labels else None
        lists = self.lists(keys)
        order = np.lexsort((keys if ties is None else np.argsort(ties), ~counts, lists))
        return totals.take(order[places_in_group(lists[order]) < self.places])

    def _floors(self, leaders: pa.Table) -> NDArray[np.int64]:
        """For each list, the count of its last place, or 0 while it has room."""
        lists = self.lists(np.asarray(leaders["key"]))
        floors = np.full(1 << self.list_bits, np.iinfo(np.int64).max)
        np.minimum.at(floors, lists, np.asarray(leaders["count"]))
        return np.where(np.bincount(lists, minlength=len(floors)) >= self.places, floors, 0)


def _spelt(leaders: pa.Table, earlier: list[pa.Table], spell: Spell) -> pa.ChunkedArray:
    """A key that is new to its list occurs in the new rows, or its count would not have risen."""
    nothing = pa.schema({"key": pa.uint64(), "text": pa.string()}).empty_table()
    known = pa.concat_tables([nothing, *(each.select(nothing.column_names) for each in earlier)])
    if len(new := leaders.filter(pc.invert(pc.is_in(leaders["key"], known["key"])))):
        known = pa.concat_tables([known, spell(np.sort(new["key"]), pc.min(new["count"]).as_py())])
    return known["text"].take(pc.index_in(leaders["key"], known["key"]))
