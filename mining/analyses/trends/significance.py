"""Which phrases are unusually frequent in a period."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.special import chdtri, xlogy

from mining.algorithms.top import highest
from mining.analyses.trends.phrases import PHRASE_MASK
from mining.text.hashing import Hashes

BASELINE_PERIODS = 14  # two of each weekday, or a year and a bit of months
_MOST_CANDIDATES = 80
_FEWEST_MENTIONS = 5
_LEAST_RATIO = 3
_FALSE_ALARM_RATE = 0.001  # for a period, over all its phrases

CANDIDATES = pa.schema({"key": pa.uint64(), "count": pa.int64(), "expected": pa.float64(), "evidence": pa.float64()})


@dataclass(frozen=True)
class PhraseCounts:
    """How many of one period's documents hold each phrase."""

    keys: Hashes  # ascending
    counts: NDArray[np.uint32]

    @classmethod
    def of_period(cls, entries: pa.Table) -> PhraseCounts:
        keys, counts = np.asarray(entries["key"]), np.asarray(entries["count"])
        if (keys[1:] == keys[:-1]).any():  # files that were compacted into one can share keys
            keys, starts = np.unique(keys, return_index=True)
            counts = np.add.reduceat(counts, starts, dtype=np.uint32)
        return cls(keys, counts)

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum(dtype=np.int64))

    def of(self, keys: Hashes) -> NDArray[np.int64]:
        """The counts here of phrases that are given by their keys in any period."""
        own_keys = self.keys[0] & ~PHRASE_MASK | keys & PHRASE_MASK
        places = self.keys.searchsorted(own_keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == own_keys, self.counts[places], 0).astype(np.int64)


def candidates(period: PhraseCounts, earlier_periods: Iterable[PhraseCounts]) -> pa.Table:
    """The phrases whose share of the period most clearly exceeds their share of the earlier ones."""
    baseline = [each for each in earlier_periods if each.total]
    if not baseline or not period.total:
        return CANDIDATES.empty_table()
    totals, total = np.array([each.total for each in baseline]), period.total
    among_all, alone = chdtri(1, [_FALSE_ALARM_RATE / len(period.keys), _FALSE_ALARM_RATE])

    def evidence_above(shares: NDArray[np.float64], counts: NDArray[np.uint32]) -> NDArray[np.float64]:
        return (counts > shares * total) * _log_likelihood_ratio(counts, total, shares * totals.sum(), totals.sum())

    # The share to beat is at least the lower of any two periods', and that alone rules out most phrases.
    tested = np.flatnonzero(period.counts >= _FEWEST_MENTIONS)
    lower_bound = np.min([each.of(period.keys[tested]) / each.total for each in baseline[-2:]], axis=0)
    tested = tested[evidence_above(lower_bound, period.counts[tested]) > alone]

    keys, counts = period.keys[tested], period.counts[tested]
    earlier = np.column_stack([each.of(keys) for each in baseline])
    usual = earlier.sum(axis=1) / totals.sum()
    # What was as common twice before is a season or a fixture. Once before, it may be news that goes on.
    recurring = np.sort(earlier / totals, axis=1)[:, -2] if len(baseline) > 1 else usual
    evidence = evidence_above(np.maximum(usual, recurring), counts)

    # The second busiest period is high by chance itself, so the bar is lower there than against the usual share.
    is_clear = (evidence_above(usual, counts) > among_all) & (evidence > alone)
    rising = np.flatnonzero(is_clear & (counts >= _LEAST_RATIO * usual * total))
    best = rising[highest(evidence[rising], _MOST_CANDIDATES)]
    return pa.table([keys[best], counts[best], usual[best] * total, evidence[best]], schema=CANDIDATES)


def _log_likelihood_ratio(
    now: NDArray[np.uint32], total_now: int, before: NDArray[np.float64], total_before: int
) -> NDArray[np.float64]:
    """Dunning's G² for two Poisson rates. If they are equal it follows chi-squared with one degree of freedom."""
    pooled = (now + before) / (total_now + total_before)
    ratio = xlogy(now, now / (pooled * total_now)) + xlogy(before, before / (pooled * total_before))
    return np.asarray(2 * ratio)
