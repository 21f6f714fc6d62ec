"""Where tasks leave bulky intermediate values for later tasks, so that no process holds the corpus."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pyarrow as pa

from mining.store.folder import Folder


@dataclass(frozen=True)
class Scratch:
    """Arrow files that last for one run. On a disk they are read without a copy."""

    folder: Folder

    def put(self, name: str, table: pa.Table, cuts: Sequence[int] = ()) -> None:
        """Store a table, cut before the given rows into slices that can be fetched alone."""
        whole = pa.record_batch(
            [column.combine_chunks() if column.num_chunks != 1 else column.chunk(0) for column in table.columns],
            schema=table.schema,
        )
        with self.folder.writing(name) as sink, pa.ipc.new_file(sink, table.schema) as writer:
            for start, stop in pairwise([0, *cuts, len(table)]):
                writer.write_batch(whole.slice(start, stop - start))

    def get(self, name: str, slices: Sequence[int] | None = None) -> pa.Table:
        with self.folder.open(name, whole=slices is None) as file:
            reader = pa.ipc.open_file(file)
            if slices is None:
                return reader.read_all()
            return pa.Table.from_batches([reader.get_batch(i) for i in slices], reader.schema)

    def get_each(self, names: list[str], slices: Sequence[int]) -> list[pa.Table]:
        return self.folder.each(lambda name: self.get(name, slices), names)

    def remember(self, name: str, compute: Callable[[], dict[str, Any]]) -> dict[str, pa.Array]:
        """Arrays of any lengths, computed by the first task that needs them."""
        try:
            table = self.get(name)
        except FileNotFoundError:
            arrays = {key: pa.array(values) for key, values in compute().items()}
            table = pa.table({key: pa.ListArray.from_arrays([0, len(array)], array) for key, array in arrays.items()})
            self.put(name, table)
        return {key: table[key].chunk(0).values for key in table.column_names}
