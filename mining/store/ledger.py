"""State that grows with the corpus: Parquet files sorted by `key`, so that a reader fetches only what it needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from mining.store.folder import Folder

FileRows = dict[str, int]
"""Files relative to OUT, in order, each with its number of rows."""


def all_parts(written: Iterable[FileRows]) -> FileRows:
    return {path: rows for parts in written for path, rows in parts.items()}


@dataclass(frozen=True)
class Ledger:
    """A base and the deltas of later updates. Files may overlap, so a key can be in several."""

    out: Folder
    parts: FileRows = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(self.parts.values())

    def between(self, low: int, high: int) -> list[pa.Table]:
        """The entries with keys from `low` to `high` inclusive, as sorted tables."""

        def select(file: pq.ParquetFile, group: int, least: int, most: int) -> pa.Table | None:
            if least > high or most < low:
                return None
            return slice_keys(file.read_row_group(group, use_threads=False), low, high)

        return self._read(select)

    def lookup(self, keys: NDArray[np.uint64]) -> list[pa.Table]:
        """The entries with any of these ascending keys, as sorted tables."""
        keys = keys[np.r_[True, keys[1:] != keys[:-1]][: len(keys)]]

        def select(file: pq.ParquetFile, group: int, least: int, most: int) -> pa.Table | None:
            wanted = keys[keys.searchsorted(np.uint64(least)) : keys.searchsorted(np.uint64(most), "right")]
            if not len(wanted):
                return None
            # On disk the keys are read first, since most groups hold none. In a store that would double the requests.
            entries = file.read_row_group(group, ["key"] if self.out.is_local else None, use_threads=False)
            held = np.asarray(entries["key"])
            starts = held.searchsorted(wanted)
            runs = held.searchsorted(wanted, "right") - starts
            names = file.schema_arrow.names
            if not runs.any():
                return pa.Table.from_batches([], file.schema_arrow)
            if rest := [name for name in names if name not in entries.column_names]:
                entries = file.read_row_group(group, rest, use_threads=False).append_column("key", entries["key"])
            return entries.select(names).take(np.repeat(starts - np.cumsum(runs) + runs, runs) + np.arange(runs.sum()))

        return self._read(select) if len(keys) else []

    def _read(self, select: Callable[[pq.ParquetFile, int, int, int], pa.Table | None]) -> list[pa.Table]:
        """`select(file, row group, its least key, its greatest)` for each row group."""
        tables = []
        for path in filter(self.parts.get, self.parts):
            with self.out.parquet(path) as file:
                key = file.metadata.schema.to_arrow_schema().get_field_index("key")
                bounds = (file.metadata.row_group(i).column(key).statistics for i in range(file.num_row_groups))
                selected = (select(file, i, bound.min, bound.max) for i, bound in enumerate(bounds))
                if groups := [group for group in selected if group is not None]:
                    tables.append(pa.concat_tables(groups).combine_chunks())
        return tables


def slice_keys(table: pa.Table, low: int, high: int) -> pa.Table:
    keys = np.asarray(table["key"])
    start, stop = keys.searchsorted(np.uint64(low)), keys.searchsorted(np.uint64(high), "right")
    return table.slice(start, stop - start)
