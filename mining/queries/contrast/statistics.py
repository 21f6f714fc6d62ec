"""Whether a group differs from the other groups, taken together. Arrays have a column for each group."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, erfc, stdtr, stdtrit

Floats = NDArray[np.float64]

SIGNIFICANCE = 0.01
"""For each of four kinds of test, so that groups which do not differ show any difference under 4% of the time."""
CONFIDENCE = 0.95
FEWEST_TONES = 30
_CELLS_AT_ONCE = 50_000


class Shares(NamedTuple):
    rows: NDArray[Any]
    share: Floats
    other_rows: NDArray[Any]
    other_share: Floats
    ratio: Floats
    g2: Floats
    p: Floats
    p_adjusted: Floats


class Means(NamedTuple):
    rows: NDArray[Any]
    tone: Floats
    low: Floats
    high: Floats
    difference: Floats
    difference_low: Floats
    difference_high: Floats
    p: Floats
    p_adjusted: Floats


def compare_shares(counts: NDArray[Any], sizes: NDArray[Any]) -> Shares:
    others, other_sizes = counts.sum(axis=1, keepdims=True) - counts, sizes.sum() - sizes
    p = _p_of(g2 := _g_test(counts, sizes))
    # Half a row stands in for none, so that a ratio is always finite.
    ratio = (np.maximum(counts, 0.5) / sizes) / (np.maximum(others, 0.5) / other_sizes)
    return Shares(counts, counts / sizes, others, others / other_sizes, ratio, g2, p, adjusted(p))


def significant_shares(counts: NDArray[Any], sizes: NDArray[Any]) -> tuple[NDArray[np.intp], Shares]:
    """The rows of `counts` that may be significant, and their part of `compare_shares`, which is exact where it is."""
    least = chdtri(1, SIGNIFICANCE)
    blocks = np.array_split(counts, counts.size // _CELLS_AT_ONCE + 1)
    rows = np.flatnonzero(np.concatenate([(_g_test(block, sizes) >= least).any(axis=1) for block in blocks]))
    shares = compare_shares(counts[rows].astype(np.int64), sizes)
    return rows, shares._replace(p_adjusted=shares.p_adjusted * len(counts) / max(len(rows), 1))


def compare_means(counts: NDArray[Any], sums: Floats, squares: Floats) -> Means:
    """Each mean with Student's interval, and its difference from the others' with Welch's test and interval."""
    rest = [each.sum(axis=1, keepdims=True) - each for each in (counts, sums, squares)]
    with np.errstate(divide="ignore", invalid="ignore"):
        (mean, variance), (other_mean, other_variance) = _mean(counts, sums, squares), _mean(*rest)
        margin = stdtrit(counts - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
        difference, both = mean - other_mean, variance + other_variance
        freedom = both**2 / (variance**2 / (counts - 1) + other_variance**2 / (rest[0] - 1))
        reach = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(both)
        p = 2 * stdtr(freedom, -np.abs(difference) / np.sqrt(both))
    # Most headlines are neutral, so a few of them often have no spread, and a t-test would be far too sure.
    p[(counts < FEWEST_TONES) | (rest[0] < FEWEST_TONES)] = np.nan
    interval = difference - reach, difference + reach
    return Means(counts, mean, mean - margin, mean + margin, difference, *interval, p, adjusted(p))


def adjusted(p: Floats) -> Floats:
    """Benjamini and Hochberg's correction over the whole array. What was not tested is NaN, and stays so."""
    flat, result = p.ravel(), np.full(p.size, np.nan)
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    scaled = flat[order] * len(order) / np.arange(1, len(order) + 1)
    result[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return result.reshape(p.shape)


def _g_test(counts: NDArray[Any], sizes: NDArray[Any]) -> Floats:
    """G² of each 2 by 2 table, with Yates's correction, which keeps it honest for rare words."""
    pooled, other_sizes = counts.sum(axis=1, keepdims=True) / sizes.sum(), sizes.sum() - sizes
    surplus = counts - pooled * sizes
    surplus = np.sign(surplus) * np.maximum(np.abs(surplus) - 0.5, 0)
    g2 = np.zeros(counts.shape)
    for share, rows, sign in (
        (pooled, sizes, 1),
        (1 - pooled, sizes, -1),
        (pooled, other_sizes, -1),
        (1 - pooled, other_sizes, 1),
    ):
        expected = share * rows
        observed = expected + sign * surplus
        g2 += 2 * observed * np.log(np.divide(observed, expected, out=np.ones(g2.shape), where=observed > 0))
    return np.maximum(g2, 0)


def _p_of(g2: Floats) -> Floats:
    """Chi-squared with one degree of freedom, by a formula that is far quicker than the general one."""
    return np.asarray(erfc(np.sqrt(g2 / 2)))


def _mean(counts: NDArray[Any], sums: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """The mean, and the variance of that mean."""
    mean = np.where(counts > 0, sums / counts, np.nan)
    return mean, np.where(counts > 1, np.maximum(squares - sums * mean, 0) / (counts - 1) / counts, np.nan)
