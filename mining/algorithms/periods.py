"""Calendar periods, each known by its first day."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.totals import sum_by
from mining.settings import Settings
from mining.settings.periods import Unit

Days = NDArray[np.datetime64]

_MOST_DAYS: dict[Unit, int] = {"day": 62, "week": 280, "month": 30 * 366}
_THIN_SHARE = 0.01  # of rows at either end, which do not count towards the unit
_MOST_STRAYS = 0.2  # of the rows, at either end
_FEW_DAYS, _FEW_ROWS, _SMALL_SHARE = 3, 5, 0.02
_LEAST_STRAY_GAP = 92  # days
_LONGEST_FILLED_GAP = 366  # periods; one stray date must not add centuries of empty ones
_A_MONDAY = np.datetime64("1970-01-05")


@dataclass(frozen=True)
class Timeline:
    """The days on which a corpus has rows, and the periods that its tables go by."""

    days: Days
    unit: Unit
    main_days: Days  # without the strays

    @classmethod
    def of(cls, volume: pa.Table, settings: Settings) -> Timeline:
        """`volume` has the corpus's `rows` by `date`."""
        volume = volume.filter(volume["date"].is_valid())
        days, rows, unit = np.asarray(volume["date"]), np.asarray(volume["rows"]), settings.period
        return cls(days, suitable_unit(days, rows) if unit == "auto" else unit, days[~are_strays(days, rows)])

    @property
    def periods(self) -> Days:
        """Those with rows, and the empty ones within the main span."""
        return np.union1d(calendar(self.main_days, self.unit), period_of(self.days, self.unit))

    def gather(self, daily: pa.Table, keys: Sequence[str]) -> pa.Table:
        """From totals by `date`: `period`, the keys, `is_complete` and the sums of the rest."""
        daily = daily.filter(daily["date"].is_valid())
        periods = pa.array(period_of(np.asarray(daily["date"]), self.unit), pa.date32())
        totals = sum_by([daily.drop_columns("date").append_column("period", periods)], ["period", *keys])
        complete = is_complete(np.asarray(totals["period"]), self.main_days, self.unit)
        return totals.add_column(len(keys) + 1, "is_complete", pa.array(complete))


def rows_by_day(dates: pa.Array) -> pa.Table:
    """A tally for `Timeline.of`, which `sum_by` merges."""
    return sum_by([pa.table({"date": dates, "rows": pa.repeat(1, len(dates))})], ["date"])


def suitable_unit(days: Days, rows: NDArray[np.int64]) -> Unit:
    """From the number of rows on each day."""
    if not len(days):
        return "month"
    ends, weights = [_THIN_SHARE, 1 - _THIN_SHARE], rows * ~are_strays(days, rows)
    first, last = np.quantile(days.astype(np.int64), ends, weights=weights, method="inverted_cdf")
    return next((unit for unit, most in _MOST_DAYS.items() if last - first < most), "year")


def are_strays(days: Days, rows: NDArray[Any], least_gap: int = _LEAST_STRAY_GAP) -> NDArray[np.bool_]:
    """Which days hold a few rows far from all the rest, as a placeholder of 1970 or a mistyped year does.

    "Far" is across a gap that is longer than the middle three fifths of the rows take up.
    """
    numbers, places = np.unique(days[rows > 0].astype(np.int64), return_inverse=True)
    if len(numbers) < 2:
        return np.zeros(len(days), np.bool_)
    counts = np.bincount(places, rows[rows > 0])
    total, before = counts.sum(), counts.cumsum()[:-1]  # the rows before each gap
    is_early, is_late = before <= _MOST_STRAYS * total, total - before <= _MOST_STRAYS * total
    middle = numbers[len(numbers) - 1 - is_late.sum()] - numbers[is_early.sum()]
    days_before = np.arange(1, len(numbers))
    outer_days = np.where(is_early, days_before, len(numbers) - days_before)
    is_few = (outer_days <= _FEW_DAYS) | (np.minimum(before, total - before) <= max(_FEW_ROWS, _SMALL_SHARE * total))
    is_cut = is_few & (np.diff(numbers) > max(middle, least_gap))
    first, last = (
        numbers[1:][is_cut & is_early].max(initial=numbers[0]),
        numbers[:-1][is_cut & is_late].min(initial=numbers[-1]),
    )
    return np.asarray((days.astype(np.int64) < first) | (days.astype(np.int64) > last))


def period_of(days: Days, unit: Unit) -> Days:
    return _first_days(_numbers(days, unit), unit)


def last_days(periods: Days, unit: Unit) -> Days:
    return _first_days(_numbers(periods, unit) + 1, unit) - 1


def calendar(days: Days, unit: Unit) -> Days:
    """The periods of the days in order, and the empty ones between them."""
    numbers = np.unique(_numbers(days, unit))
    gaps = np.flatnonzero(np.diff(numbers) <= _LONGEST_FILLED_GAP)
    between = [np.arange(numbers[gap] + 1, numbers[gap + 1]) for gap in gaps]
    return _first_days(np.sort(np.concatenate([numbers, *between])), unit)


def is_complete(periods: Days, days: Days, unit: Unit) -> NDArray[np.bool_]:
    """Whether the corpus, whose days are given, starts by each period's first day and goes on to its last."""
    if not len(days):
        return np.zeros(len(periods), np.bool_)
    return np.asarray((periods >= days.min()) & (last_days(periods, unit) <= days.max()))


def _numbers(days: Days, unit: Unit) -> NDArray[np.int64]:
    if unit == "week":  # NumPy's own weeks start on Thursday
        return (days - _A_MONDAY).astype(np.int64) // 7
    return days.astype(f"datetime64[{unit[0].upper()}]").astype(np.int64)


def _first_days(numbers: NDArray[np.int64], unit: Unit) -> Days:
    if unit == "week":
        return _A_MONDAY + 7 * numbers
    return numbers.astype(f"datetime64[{unit[0].upper()}]").astype("datetime64[D]")
