"""State that grows with the corpus: Parquet files sorted by `key`, so that a reader fetches only what it needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from mining.store.folder import Folder

Parts = dict[str, int]
"""Files relative to OUT, in order, each with its number of rows."""


@dataclass(frozen=True)
class Ledger:
    """A base and the deltas of later updates. Files may overlap, so a key can be in several."""

    out: Folder
    parts: Parts = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(self.parts.values())

    def between(self, low: int, high: int) -> list[pa.Table]:
        """The entries with keys from `low` to `high` inclusive, as sorted tables."""
        return self._read(lambda least, most: least <= high and most >= low, lambda group: slice_keys(group, low, high))

    def lookup(self, keys: NDArray[np.uint64]) -> list[pa.Table]:
        """The entries with any of these ascending keys, as sorted tables."""

        def within(least: int, most: int) -> NDArray[np.uint64]:
            return keys[keys.searchsorted(np.uint64(least)) : keys.searchsorted(np.uint64(most), "right")]

        def matching(group: pa.Table) -> pa.Table:
            wanted = within(group["key"][0].as_py(), group["key"][-1].as_py())
            return group.filter(pc.is_in(group["key"], pa.array(wanted)))

        return self._read(lambda least, most: len(within(least, most)) > 0, matching) if len(keys) else []

    def _read(self, may_hold: Callable[[int, int], bool], select: Callable[[pa.Table], pa.Table]) -> list[pa.Table]:
        tables = []
        for path in filter(self.parts.get, self.parts):
            with self.out.open(path) as source:
                file = pq.ParquetFile(source, pre_buffer=not self.out.is_local)
                key = file.metadata.schema.to_arrow_schema().get_field_index("key")
                bounds = (file.metadata.row_group(i).column(key).statistics for i in range(file.num_row_groups))
                wanted = [i for i, bound in enumerate(bounds) if may_hold(bound.min, bound.max)]
                if groups := [select(file.read_row_group(i, use_threads=False)) for i in wanted]:
                    tables.append(pa.concat_tables(groups).combine_chunks())
        return tables


def slice_keys(table: pa.Table, low: int, high: int) -> pa.Table:
    keys = np.asarray(table["key"])
    start, stop = keys.searchsorted(np.uint64(low)), keys.searchsorted(np.uint64(high), "right")
    return table.slice(start, stop - start)
