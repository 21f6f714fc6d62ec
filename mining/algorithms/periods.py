"""Calendar periods, each known by its first day."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.totals import sum_by
from mining.settings import Settings
from mining.settings.periods import Unit

Days = NDArray[np.datetime64]

_MOST_DAYS: dict[Unit, int] = {"day": 62, "week": 280, "month": 30 * 366}
_STRAY_SHARE = 0.01  # of rows at either end, which do not count towards the span
_LONGEST_FILLED_GAP = 366  # periods; one stray date must not add centuries of empty ones
_A_MONDAY = np.datetime64("1970-01-05")


@dataclass(frozen=True)
class Timeline:
    """The days on which a corpus has rows, and the periods that its tables go by."""

    days: Days
    unit: Unit

    @classmethod
    def of(cls, volume: pa.Table, settings: Settings) -> Timeline:
        """`volume` has the corpus's `rows` by `date`."""
        volume = volume.filter(volume["date"].is_valid())
        days, unit = np.asarray(volume["date"]), settings.period
        return cls(days, suitable_unit(days, np.asarray(volume["rows"])) if unit == "auto" else unit)

    def gather(self, daily: pa.Table, keys: Sequence[str]) -> pa.Table:
        """From totals by `date`: `period`, the keys, `is_complete` and the sums of the rest."""
        daily = daily.filter(daily["date"].is_valid())
        periods = pa.array(period_of(np.asarray(daily["date"]), self.unit), pa.date32())
        totals = sum_by([daily.drop_columns("date").append_column("period", periods)], ["period", *keys])
        complete = is_complete(np.asarray(totals["period"]), self.days, self.unit)
        return totals.add_column(len(keys) + 1, "is_complete", pa.array(complete))


def rows_by_day(dates: pa.Array) -> pa.Table:
    """A tally for `Timeline.of`, which `sum_by` merges."""
    return sum_by([pa.table({"date": dates, "rows": pa.repeat(1, len(dates))})], ["date"])


def suitable_unit(days: Days, rows: NDArray[np.int64]) -> Unit:
    """From the number of rows on each day."""
    if not len(days):
        return "month"
    ends = [_STRAY_SHARE, 1 - _STRAY_SHARE]
    first, last = np.quantile(days.astype(np.int64), ends, weights=rows, method="inverted_cdf")
    return next((unit for unit, most in _MOST_DAYS.items() if last - first < most), "year")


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
