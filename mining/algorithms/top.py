"""The best few: of an array of scores, or of each group of a sorted table."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def contenders(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The positions, in order, of the `count` highest scores and of any that tie with the last of them."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count])


def highest(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The positions of the `count` highest signed scores, best first; of equals, the earlier."""
    near = contenders(scores, count)
    return near[np.argsort(-scores[near], kind="stable")[:count]]


def places_in_group(groups: NDArray[Any]) -> NDArray[np.intp]:
    """For ascending values, how many equal ones come before each."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def first_of_each(table: pa.Table, column: str, count: int) -> pa.Table:
    """Of a table whose rows are grouped by the column, each group's first rows."""
    groups = np.asarray(table[column].combine_chunks().dictionary_encode().indices)
    return table.filter(places_in_group(groups) < count)
