"""Sums by group that come out the same in any order."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_BILLION = 10**9


def sum_by(tables: Iterable[pa.Table], keys: Sequence[str]) -> pa.Table:
    """One row for each value of the keys, in order, with every other column summed."""
    table = pa.concat_tables(tables)
    summed = [name for name in table.column_names if name not in keys]
    sums = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in summed])
    columns = {name: sums[name] for name in keys} | {name: sums[f"{name}_sum"].cast(pa.int64()) for name in summed}
    return pa.table(columns).sort_by([(key, "ascending") for key in keys])


def in_billionths(scores: NDArray[Any]) -> NDArray[np.int64]:
    """Whole numbers add up exactly, where the last digits of a sum of floats depend on the partitioning."""
    return np.asarray(np.rint(scores * _BILLION), np.int64)


def mean_of_billionths(sums: pa.ChunkedArray, counts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.divide(ratio(sums, counts), _BILLION)


def ratio(parts: Any, wholes: Any) -> pa.ChunkedArray:
    """Null where the whole is zero."""
    parts, wholes = (pc.cast(values, pa.float64(), safe=False) for values in (parts, wholes))
    return pc.divide(parts, pc.if_else(pc.equal(wholes, 0), None, wholes))
