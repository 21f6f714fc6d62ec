"""Comparing results."""

import numpy as np
import pandas as pd


def assert_same_table(left, right, name=""):
    """Equal but for the rounding that the order of floating-point sums brings."""
    assert list(left.columns) == list(right.columns), name
    left, right = (
        table.map(lambda cell: list(cell) if isinstance(cell, np.ndarray) else cell) for table in (left, right)
    )
    pd.testing.assert_frame_equal(left, right, rtol=1e-6, atol=1e-7, obj=name)


def assert_same_results(left, right, *, but=(), ignoring=()):
    """Every table but those named is the same, apart from the ignored columns."""
    names = [name for name in left.tables if name not in but]
    assert names == [name for name in right.tables if name not in but]
    for name in names:
        tables = [results.table(name).drop(columns=list(ignoring), errors="ignore") for results in (left, right)]
        assert_same_table(*tables, name)
