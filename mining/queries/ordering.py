"""The first rows of a selection: as stored, by how well they fit their cluster or category, or at random."""

from __future__ import annotations

from typing import Literal

import numpy as np
import pyarrow as pa

from mining.errors import InputError
from mining.selection import Selected, Selection

Order = Literal["stored", "best", "worst", "random"]

_RANK = "\0rank"  # no column of the user's has this name


def first_rows(selected: Selected, selection: Selection, order: Order, limit: int) -> pa.Table:
    """Memory follows the limit and one file. Any order but `stored` passes over repeats of a text."""
    first = selected.table.schema.empty_table()
    if order == "stored":
        for table in selected.tables():
            first = pa.concat_tables([first, table.slice(0, min(limit - len(first), len(table)))])
            if len(first) == limit:
                break
        return first
    fit, random = fit_column(selection), np.random.default_rng(selected.table.settings.seed)
    if order != "random" and not selected.table.has(fit):
        raise InputError(f"--order {order}: {selected.table.lacks(fit)}")
    first = first.append_column(_RANK, pa.array([], pa.float64()))
    for table in selected.tables():
        if selected.table.name == "documents":
            table = table.filter(~np.asarray(table["is_duplicate"]))
        fits = random.random(len(table)) if order == "random" else np.asarray(table[fit], np.float64)
        ranked = table.append_column(_RANK, pa.array(-fits if order == "best" else fits))
        both = pa.concat_tables([first, ranked])
        first = both.take(np.argsort(np.asarray(both[_RANK]), kind="stable")[:limit])
    return first.drop_columns(_RANK)


def fit_column(selection: Selection) -> str:
    return "category_fit" if selection.categories else "cluster_fit"
