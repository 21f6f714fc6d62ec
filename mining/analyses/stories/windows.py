"""Windows: the stretches of the corpus that are searched for stories one at a time."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

WINDOW_ROWS = 50_000
"""A week with more rows makes several windows, in the order of the input. Undated rows count as one week."""
UNDATED = 0

_PART_BITS = 32
_WEEK_ZERO = np.datetime64("0001-01-01") - 7  # a Monday
_USUAL_WEEKS, _FEWEST_USUAL_WEEKS = 26, 6
_ENOUGH_WEEKS = 3  # to do without later ones, which may be full of a story that begins now
_RECENT_WEEKS = 2  # these are no guide to what is usual, as they may be full of a story that is still running
_STRAY_SHARE = 0.05  # a week with less than this share of another's rows says little about that one
_NEAR_WEEKS, _NEAR_WINDOWS = 6, 24


class Window(NamedTuple):
    week: int
    part: int

    @property
    def key(self) -> int:
        return self.week << _PART_BITS | self.part

    @property
    def monday(self) -> int:
        """In days from 1970, as Arrow counts them."""
        return int((_WEEK_ZERO + 7 * self.week).astype(np.int64))

    @property
    def span(self) -> tuple[date, date]:
        return date.fromordinal(7 * self.week - 6), date.fromordinal(min(7 * self.week, date.max.toordinal()))


def weeks_of(dates: pa.Array | pa.ChunkedArray) -> NDArray[np.int64]:
    return _days_from_zero(dates) // 7


def weekdays_of(dates: pa.Array | pa.ChunkedArray) -> NDArray[np.int64]:
    """From 0 for Monday, on which undated rows fall."""
    return _days_from_zero(dates) % 7


def _days_from_zero(dates: pa.Array | pa.ChunkedArray) -> NDArray[np.int64]:
    zero = Window(UNDATED, 0).monday
    return np.asarray(dates.cast(pa.int32()).fill_null(zero), np.int64) - zero


def window_keys(weeks: NDArray[np.int64], places: NDArray[np.int64]) -> NDArray[np.uint64]:
    """From each row's week, and the number of that week's rows that come before it."""
    return (weeks << _PART_BITS | places // WINDOW_ROWS).astype(np.uint64)


@dataclass(frozen=True)
class WeekCalendar:
    """The weeks that have rows, in order, and how many each has."""

    weeks: NDArray[np.int64]
    rows: NDArray[np.int64]

    @classmethod
    def of(cls, totals: pa.Table | None) -> WeekCalendar:
        return cls(*(np.asarray(totals[name] if totals else [], np.int64) for name in ("week", "rows")))

    def rows_in(self, week: int) -> int:
        place = self.weeks.searchsorted(week)
        return int(self.rows[place]) if week in self.weeks[place : place + 1] else 0

    def size(self, window: Window) -> int:
        return min(max(self.rows_in(window.week) - window.part * WINDOW_ROWS, 0), WINDOW_ROWS)

    def grown_since(self, earlier: WeekCalendar) -> list[Window]:
        """The windows that have new rows, and the one that was open, if it no longer is."""
        grown = [
            Window(week, part)
            for week, rows in zip(self.weeks.tolist(), self.rows.tolist(), strict=True)
            if rows > (before := earlier.rows_in(week))
            for part in range(before // WINDOW_ROWS, (rows - 1) // WINDOW_ROWS + 1)
        ]
        last = earlier.open_window
        closed = [last] if last and last != self.open_window and earlier.size(last) else []
        return sorted({*grown, *closed})

    @property
    def open_window(self) -> Window | None:
        """The one that the next rows are likely to join."""
        is_dated = len(self.weeks) and self.weeks[-1] != UNDATED
        return Window(int(self.weeks[-1]), int(self.rows[-1]) // WINDOW_ROWS) if is_dated else None

    def usual_for(self, window: Window) -> list[Window]:
        """The windows that show what is usual: half a year before this one, or the corpus's first weeks."""
        if window.week == UNDATED:
            return []
        is_telling = (self.weeks != UNDATED) & (self.rows >= _STRAY_SHARE * self.size(window))
        weeks, rows = self.weeks[is_telling], self.rows[is_telling]
        stop = max(int(weeks.searchsorted(window.week - _RECENT_WEEKS)), _FEWEST_USUAL_WEEKS)
        if (earlier := int(weeks.searchsorted(window.week))) >= _ENOUGH_WEEKS:
            stop = min(stop, earlier)
        chosen = slice(max(stop - _USUAL_WEEKS, 0), stop)
        parts = window.part % np.maximum(rows[chosen] // WINDOW_ROWS, 1)
        return [each for each in map(Window, weeks[chosen].tolist(), parts.tolist()) if each.week != window.week]

    def near(self, window: Window) -> dict[Window, int]:
        """The windows whose stories may go on in this one, each with its distance. Empty weeks do not count."""
        place = int(self.weeks.searchsorted(window.week))
        before: list[tuple[Window, int]] = []
        after: list[tuple[Window, int]] = []
        for other in range(max(place - _NEAR_WEEKS, 0), min(place + _NEAR_WEEKS + 1, len(self.weeks))):
            week, parts = int(self.weeks[other]), range((int(self.rows[other]) - 1) // WINDOW_ROWS + 1)
            if (week == UNDATED) == (window.week == UNDATED) and abs(week - window.week) <= 2 * _NEAR_WEEKS:
                cut = len(parts) if week < window.week else window.part + 1 if week == window.week else 0
                before += [(Window(week, part), abs(other - place)) for part in parts[:cut][-_NEAR_WINDOWS:]]
                after += [(Window(week, part), abs(other - place)) for part in parts[cut:][:_NEAR_WINDOWS]]
        return dict(before[-_NEAR_WINDOWS:] + after[:_NEAR_WINDOWS])

    def in_batches(self, windows: list[Window]) -> list[list[Window]]:
        """Small windows share a task."""
        batches: list[list[Window]] = []
        room = 0
        for window in windows:
            if self.size(window) > room:
                batches.append([])
                room = WINDOW_ROWS
            batches[-1].append(window)
            room -= self.size(window)
        return batches
