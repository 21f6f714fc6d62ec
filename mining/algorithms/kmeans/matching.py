"""Matching two clusterings of the same rows."""

import numpy as np
from numpy.typing import NDArray


def count_shared(old: NDArray[np.int32], new: NDArray[np.int32], old_k: int, new_k: int) -> NDArray[np.int64]:
    """Old clusters by new ones: the rows in both. A row with a negative label on either side is left out."""
    in_both = (old >= 0) & (new >= 0)
    return np.bincount(old[in_both] * new_k + new[in_both], minlength=old_k * new_k).reshape(old_k, new_k)


def pair_up(shared: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The one-to-one pairs of old and new positions that share the most rows in all."""
    from scipy.optimize import linear_sum_assignment

    old, new = linear_sum_assignment(shared, maximize=True)
    return old, new
