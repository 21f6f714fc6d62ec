"""Exact top lists of things too many for the driver to hold, such as names, pairs of names and lemmas.

Every total is in a ledger. Totals only grow, so an update need only weigh the things that it met against the leaders.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.ledgers import extend_ledger
from mining.analyses.top import first_of_each
from mining.analyses.totals import sum_by
from mining.engine.corpus import Corpus
from mining.engine.exchange import KeyRange
from mining.engine.partition import Partition
from mining.engine.workspace import Workspace
from mining.store.ledger import Ledger, Parts
from mining.text.hashing import chain_each, hash_64


def keyed(table: pa.Table, labels: Sequence[str]) -> pa.Table:
    """With a first column `key` that hashes the labels, and in its order."""
    keys = reduce(chain_each, (hash_64(table[label].cast(pa.string()).combine_chunks()) for label in labels))
    return table.add_column(0, "key", pa.array(keys)).sort_by("key")


@dataclass(frozen=True)
class Ranking:
    name: str
    labels: tuple[str, ...]  # the columns that say what a thing is
    places: int
    within: str | None = None  # the label whose values each have a list

    def send(self, partition: Partition, occurrences: pa.Table) -> None:
        """Besides the labels, `occurrences` has a `count` and any other whole numbers to add up."""
        partition.send(self.name, keyed(sum_by([occurrences], self.labels), self.labels))

    def leaders(self, corpus: Corpus) -> pa.Table:
        """Over every row that OUT will hold, list by list, the commonest first."""
        totals, board = f"ledgers/{self.name}", f"ledgers/{self.name}-leaders"
        results = corpus.map_ranges(self._add, corpus.ledger(totals), label=f"count {self.name}")
        extend_ledger(corpus, totals, (written for _, written in results))

        risen = pa.concat_tables(best for best, _ in results)
        earlier = pa.concat_tables([risen.slice(0, 0), *corpus.ledger(board).between(0, 2**64 - 1)])
        unchanged = earlier.filter(pc.invert(pc.is_in(earlier["key"], risen["key"])))
        leaders = self._best(pa.concat_tables([risen, unchanged]))
        corpus.ledgers[board] = corpus.workspace.write_part(board, 0, leaders.sort_by("key"))
        return leaders.drop_columns("key")

    def _add(self, keys: KeyRange, workspace: Workspace, stored: Ledger) -> tuple[pa.Table, Parts]:
        identity = ("key", *self.labels)
        new = sum_by(keys.receive(self.name), identity)
        old = stored.lookup(np.asarray(new["key"]))
        written = workspace.write_part(f"ledgers/{self.name}", keys.index, new) if len(new) else {}
        return self._best(sum_by([new, *old], identity) if old else new), written

    def _best(self, totals: pa.Table) -> pa.Table:
        by_list = [(self.within, "ascending")] if self.within else []
        ranked = totals.sort_by([*by_list, ("count", "descending"), *((label, "ascending") for label in self.labels)])
        if not self.within:
            return ranked.slice(0, self.places)
        return first_of_each(ranked, self.within, self.places)
