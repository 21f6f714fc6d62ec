"""Series over time, with few enough points that the page's size has a bound."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.algorithms.periods import Days, Timeline, are_strays, period_of
from mining.report import wording
from mining.settings import Settings
from mining.settings.periods import Unit
from mining.text.sentiment_labels import METHODS

Series = NDArray[np.float64]

_MOST_PERIODS = 750
_MOST_POINTS = 40_000  # periods times clusters
_FEWEST_TEXTS = 20  # in a period, for its shares and means to say much
_FEWEST_PERIODS = 12  # joining periods for want of texts stops here
THIN_SHARE = 0.1  # of the usual period's texts; a share of fewer says little
_STRAY_SHARE = 0.002  # of the rows, at either end


@dataclass(frozen=True)
class Calendar:
    """Every period from the first to the last, with rows or without, in groups of `step`."""

    periods: Days
    is_whole: NDArray[np.bool_]
    unit: str
    step: int = 1
    has_strays: bool = False

    @classmethod
    def of(cls, table: pa.Table, unit: str, series: int) -> Calendar | None:
        """The periods of a table that holds this many series; None if it has fewer than two."""
        periods, first, places = np.unique(_days(table), return_index=True, return_inverse=True)
        if len(periods) < 2:
            return None
        kept = _without_strays(periods, np.bincount(places, np.asarray(table["rows"])), unit)
        every = np.unique(period_of(np.arange(periods[kept][0], periods[kept][-1] + 1), cast(Unit, unit)))
        is_whole = ~np.isin(every, periods[~np.asarray(table["is_complete"])[first]])
        step = -(-len(every) // min(_MOST_PERIODS, _MOST_POINTS // max(series, 1)))
        return cls(every, is_whole, unit, step, has_strays=len(periods[kept]) < len(periods))

    @cached_property
    def starts(self) -> list[date]:
        return list(self.periods[:: self.step].tolist())

    @property
    def is_complete(self) -> NDArray[np.bool_]:
        whole = np.add.reduceat(self.is_whole.astype(int), np.arange(0, len(self.periods), self.step))
        return np.asarray(whole == self.step)

    @property
    def each(self) -> str:
        """Follows "each" in a sentence."""
        return self.unit if self.step == 1 else f"span of {self.step} {self.unit}s"

    def name(self, place: int) -> str:
        """Of one of `starts`."""
        start = wording.period(self.starts[place], self.unit)
        length = len(self.periods[place * self.step :][: self.step])
        return start if length == 1 else f"the {length} {self.unit}s from {start}"

    def during(self, place: int) -> str:
        return wording.during(self.starts[place], self.unit) if self.step == 1 else f"in {self.name(place)}"

    def places(self, days: Days) -> NDArray[np.int64]:
        """Where each day falls among `starts`; -1 if it is outside them all."""
        periods = period_of(days, cast(Unit, self.unit))
        inside = (periods >= self.periods[0]) & (periods <= self.periods[-1])
        return np.where(inside, self.periods.searchsorted(periods) // self.step, -1)

    def sums(self, table: pa.Table, values: Any, by: str) -> dict[Any, Series]:
        """`values` has one for each row of the table. They are summed for each value of `by`, and for all as None."""
        keys = pc.dictionary_encode(table[by].combine_chunks(), null_encoding="encode")
        places, sums = self.places(_days(table)), np.zeros((len(keys.dictionary), len(self.starts)))
        inside, amounts = places >= 0, np.nan_to_num(np.asarray(values, np.float64))
        np.add.at(sums, (np.asarray(keys.indices)[inside], places[inside]), amounts[inside])
        return dict(zip(keys.dictionary.to_pylist(), sums, strict=True)) | {None: sums.sum(axis=0)}


@dataclass(frozen=True)
class ShownTimeline:
    """Totals by period and cluster. A cluster of None stands for the whole corpus."""

    calendar: Calendar
    table: pa.Table  # `period`, `cluster`, `is_complete`, `rows`, `counted`, `scored`, and each method's summed scores

    def total(self, column: str, cluster: int | str | None = None) -> Series:
        sums = self._sums[column]
        return sums.get(cluster, np.zeros_like(sums[None]))

    def share(self, cluster: int | str) -> Series:
        return self.ratio(self.total("counted", cluster), self.total("counted"))

    def mean(self, method: str, cluster: int | None = None) -> Series:
        return self.ratio(self.total(method, cluster), self.total("scored", cluster))

    def ratio(self, parts: Series, wholes: Series) -> Series:
        """NaN, which breaks a line, for a period that is not `solid` or has nothing to divide by."""
        return np.asarray(parts / np.where(self.solid & (wholes > 0), wholes, np.nan))

    @cached_property
    def solid(self) -> NDArray[np.bool_]:
        """The periods that are not nearly empty, by the standard of this corpus."""
        texts = self.total("counted")
        usual = np.median(texts[texts > 0]) if texts.any() else 1
        return np.asarray(texts >= min(THIN_SHARE * usual, 5 * _FEWEST_TEXTS))

    @property
    def caveat(self) -> str:
        return "" if self.solid.all() else " A gap is a period with few texts or none."

    @cached_property
    def steady(self) -> ShownTimeline:
        """With periods joined until they hold enough texts for shares and means."""
        texts = self.total("counted")
        joined = min(int(np.ceil(_FEWEST_TEXTS / max(texts.mean(), 0.01))), len(texts) // _FEWEST_PERIODS)
        return self._joining(joined)

    def within(self, periods: int) -> ShownTimeline:
        """With periods joined until there are no more than this many."""
        return self._joining(-(-len(self.calendar.starts) // periods))

    def _joining(self, periods: int) -> ShownTimeline:
        return (
            ShownTimeline(replace(self.calendar, step=self.calendar.step * periods), self.table)
            if periods > 1
            else self
        )

    @cached_property
    def _sums(self) -> dict[str, dict[Any, Series]]:
        columns = set(self.table.column_names) - {"period", "cluster", "is_complete"}
        return {name: self.calendar.sums(self.table, self.table[name], "cluster") for name in columns}


def timeline_of_trends(trends: pa.Table, unit: str, counted: str) -> ShownTimeline | None:
    columns = {name: trends[name] for name in ("period", "cluster", "is_complete", "rows")}
    scores = {name: trends[method.column] for name, method in METHODS.items() if method.column in trends.column_names}
    columns["scored"] = trends["scored" if "scored" in trends.column_names else counted]  # format 1 scored every row
    sums = {method: pc.multiply(means, columns["scored"]) for method, means in scores.items()}
    return _timeline(pa.table(columns | sums | {"counted": trends[counted]}), unit)


def timeline_of_sentiment(sentiment: pa.Table) -> ShownTimeline | None:
    """For a run without `trends`. Each row of the corpus is in the table once for each method."""
    table = sentiment.filter(sentiment["period"].is_valid())
    methods, scores = np.asarray(table["method"]), np.asarray(pc.multiply(table["mean"], table["count"]))
    columns = {
        "period": table["period"],
        "cluster": table["cluster"],
        "is_complete": np.ones(len(table), np.bool_),
        "rows": np.asarray(table["rows"]) * (methods == "vader"),
        **dict.fromkeys(("counted", "scored"), np.asarray(table["count"]) * (methods == "vader")),
        **{name: scores * (methods == name) for name in METHODS},
    }
    return _timeline(pa.table(columns), "month")


def timeline_of_topics(trends: pa.Table, counted: str) -> ShownTimeline | None:
    """With topics in place of clusters. A text counts towards each topic by its weight there."""
    periods, places = np.unique(_days(trends), return_inverse=True)
    texts = np.bincount(places, np.asarray(trends[counted]))[places] * np.asarray(trends["share"])
    columns = {name: trends[name] for name in ("period", "is_complete", "rows")}
    return _timeline(pa.table(columns | {"cluster": trends["topic"], "counted": texts}), _unit_of(periods.tolist()))


def timeline_of_categories(daily: pa.Table, settings: Settings, counted: str) -> ShownTimeline | None:
    """With categories in place of clusters. From their tally, which unlike their trends has the rows that fit none."""
    days = Timeline.of(daily, settings)
    totals = days.gather(daily, ["category"])
    columns = {name: totals[name] for name in ("period", "is_complete", "rows")}
    return _timeline(pa.table(columns | {"cluster": totals["category"], "counted": totals[counted]}), days.unit)


def _unit_of(starts: list[date]) -> str:
    if all(start.day == 1 for start in starts):
        return "year" if all(start.month == 1 for start in starts) else "month"
    return "week" if all(start.weekday() == 0 for start in starts) else "day"


def _timeline(table: pa.Table, unit: str) -> ShownTimeline | None:
    calendar = Calendar.of(table, unit, len(table["cluster"].unique()))
    return ShownTimeline(calendar, table) if calendar else None


def _days(table: pa.Table) -> Days:
    return np.asarray(table["period"], "datetime64[D]")


def _without_strays(periods: Days, rows: NDArray[Any], unit: str) -> slice:
    """A few wrong dates, decades away, must not squeeze the rest into a corner."""
    rows = rows * ~are_strays(periods, rows, least_gap=732 if unit == "year" else 92)
    first, last = (rows.cumsum() / max(rows.sum(), 1)).searchsorted([_STRAY_SHARE, 1 - _STRAY_SHARE])
    if first < last < len(periods) and 2 * (periods[last] - periods[first]) < periods[-1] - periods[0]:
        return slice(first, last + 1)
    return slice(None)
