"""Sums by group that come out the same in any order."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.settings import Settings

SCORES = ("tone", "vader_compound", "polarity")
"""The columns of sentiment that other analyses average."""

_BILLION = 10**9


def sum_by(tables: Iterable[pa.Table], keys: Sequence[str]) -> pa.Table:
    """One row for each value of the keys, in order, with every other column summed."""
    table = pa.concat_tables(tables)
    summed = [name for name in table.column_names if name not in keys]
    sums = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in summed])
    columns = {name: sums[name] for name in keys} | {name: sums[f"{name}_sum"].cast(pa.int64()) for name in summed}
    return pa.table(columns).sort_by([(key, "ascending") for key in keys])


def add_arrays(arrays: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    return sum(arrays[1:], arrays[0])


def to_fixed_point(values: NDArray[Any], one: int = _BILLION) -> NDArray[np.int64]:
    """In whole multiples of 1 / `one`. The last digits of a sum of floats would depend on the partitioning."""
    return np.asarray(np.rint(values * one), np.int64)


def mean_of_fixed_point(sums: pa.ChunkedArray, counts: pa.ChunkedArray, one: int = _BILLION) -> pa.ChunkedArray:
    return pc.divide(ratio(sums, counts), one)


def score_sums(rows: pa.Table, counted: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
    """For `sum_by`: whether each row is `scored` and counts, and then whichever scores it has; else zeros."""
    names = [name for name in SCORES if name in rows.column_names]
    scored = counted & np.asarray(rows[names[0]].is_valid()) if names else np.zeros(len(rows), np.bool_)
    return {"scored": scored} | {name: to_fixed_point(np.asarray(rows[name].fill_null(0))) * scored for name in names}


def counted_column(settings: Settings) -> str:
    """Which of `rows` and `distinct` shares and means go by."""
    return "rows" if settings.duplicates == "count" else "distinct"


def with_means(totals: pa.Table, counted: str) -> pa.Table:
    """Put mean scores in place of their sums; nulls if sentiment did not run."""
    for name in SCORES:
        if name in totals.column_names:
            totals = totals.drop_columns(name).append_column(name, mean_of_fixed_point(totals[name], totals[counted]))
        else:
            totals = totals.append_column(name, pa.nulls(len(totals), pa.float64()))
    return totals


def with_shares(totals: pa.Table) -> pa.Table:
    """The commonest first, each with its share of the `count`."""
    counts = np.asarray(totals["count"])
    return totals.append_column("share", pa.array(counts / max(counts.sum(), 1))).sort_by([("count", "descending")])


def ratio(parts: Any, wholes: Any) -> pa.ChunkedArray:
    """Null where the whole is zero."""
    parts, wholes = (pc.cast(values, pa.float64(), safe=False) for values in (parts, wholes))
    return pc.divide(parts, pc.if_else(pc.equal(wholes, 0), None, wholes))
