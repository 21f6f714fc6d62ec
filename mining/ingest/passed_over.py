"""The rows that were passed over. They are kept so that they can stand in for an article whose file is forgotten.

A row's `key` in the ledger is how many documents came before it, which gives it its place among them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.corpus.workspace import Workspace
from mining.ingest.blocks import RowBlock
from mining.ingest.rows import (
    row_schema,
    with_sources_named,
)
from mining.ingest.sightings import Fate
from mining.store.commits import Snapshot
from mining.store.folder import Folder
from mining.store.ledger import FileRows, slice_keys
from mining.store.positions import starts_of

LEDGER = "ledgers/passed_over"

_OF_THE_ROW = "row:"  # a kept column may have any name


def store(item: tuple[RowBlock, NDArray[np.int8], int], names: pa.Array, commit: int, workspace: Workspace) -> FileRows:
    """`item` is a block, its fates, and the number of documents before it."""
    block, fates, start = item
    is_passed = fates == Fate.PASSED_OVER
    rows = with_sources_named(block.rows_to_store.filter(is_passed), names)
    commits = block.mark("commit", 0)[is_passed].astype(np.int32)
    entries = {
        "key": (start + np.cumsum(fates == Fate.ADDED)[is_passed]).astype(np.uint64),
        "commit": np.where(commits, commits, np.int32(commit)),
    }
    own = [name for name in row_schema(workspace.settings).names if name in rows.column_names]
    return workspace.write_part(
        LEDGER, block.index, pa.table(entries | {_OF_THE_ROW + name: rows[name] for name in own})
    )


@dataclass(frozen=True)
class Stretch:
    """Some stored documents, with the rows that were passed over among them."""

    out: Folder
    documents: str
    first: int  # the position of that file's first row
    start: int
    stop: int
    passed_over: str | None
    last_key: int

    def load(self, columns: list[str]) -> tuple[pa.Table, NDArray[np.int32]]:
        """The rows in the order that they came, and for each the commit that passed it over, or 0."""
        rows = self.out.read_table(self.documents, columns).slice(self.start - self.first, self.stop - self.start)
        commits = np.zeros(len(rows), np.int32)
        if self.passed_over is None:
            return rows, commits
        entries = slice_keys(self.out.read_table(self.passed_over), self.start, self.last_key)
        others = {name: entries[_OF_THE_ROW + name] for name in columns if _OF_THE_ROW + name in entries.column_names}
        order = np.argsort(np.r_[np.asarray(entries["key"], np.int64), self.start : self.stop], kind="stable")
        rows = pa.concat_tables([pa.table(others), rows], promote_options="default")
        return rows.take(order), np.r_[np.asarray(entries["commit"]), commits][order]


def stretches(stored: Snapshot) -> Iterator[Stretch]:
    """Every stored row, cut so that no stretch has more than one file of either kind."""
    out, documents, passed_over = stored.out, stored.parts("documents"), list(stored.ledger(LEDGER))
    files, firsts = list(documents), list(starts_of(documents).values())
    lows = out.each(lambda path: int(out.read_table(path, ["key"])["key"][0].as_py()), passed_over)
    for path, (low, high) in zip([None, *passed_over], pairwise([0, *lows, sum(documents.values())]), strict=True):
        for start, stop in pairwise([low, *sorted({first for first in firsts if low < first < high}), high]):
            if path or stop > start:
                at = int(np.searchsorted(firsts, start, "right")) - 1
                yield Stretch(out, files[at], firsts[at], start, stop, path, stop if stop == high else stop - 1)
