"""Cutting a stream of tables into blocks that each fit a partition."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.corpus.workspace import Workspace
from mining.engine.storage import Keep


@dataclass(frozen=True)
class Kept:
    """A block, as the task that keeps it knows it."""

    number: int
    size: int
    sources: range


@dataclass
class Packer:
    keep: Keep
    workspace: Workspace
    bulky_column: str
    _blocks: list[Kept] = field(default_factory=list)
    _pending: list[pa.Table] = field(default_factory=list)
    _rows: int = 0
    _bytes: int = 0

    def add(self, source: int, table: pa.Table) -> None:
        if not len(table):
            return
        table = table.add_column(0, "source", pa.array(np.full(len(table), source, np.int32)))
        ends = np.cumsum(np.asarray(pc.binary_length(table[self.bulky_column])), dtype=np.int64)
        start = used = 0
        while start < len(table):
            stop = int(ends.searchsorted(used + self.workspace.partition_bytes - self._bytes, "right"))
            stop = min(max(stop, start + (self._rows == 0)), start + self.workspace.partition_rows - self._rows)
            if stop > start:
                self._pending.append(table.slice(start, stop - start))
                self._rows, self._bytes = self._rows + stop - start, self._bytes + int(ends[stop - 1]) - used
                start, used = stop, int(ends[stop - 1])
            if start < len(table):
                self._flush()

    def close(self) -> list[Kept]:
        if self._pending:
            self._flush()
        return self._blocks

    def _flush(self) -> None:
        table = pa.concat_tables(self._pending)
        sources = range(table["source"][0].as_py(), table["source"][-1].as_py() + 1)
        self._blocks.append(Kept(self.keep(table), len(table), sources))
        self._pending, self._rows, self._bytes = [], 0, 0
