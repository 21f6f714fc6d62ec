"""From daily totals to tables by period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.totals import mean_of_billionths, ratio, sum_by
from mining.analyses.trends import periods
from mining.settings.trends import Unit

SCORES = ("vader_compound", "polarity")


@dataclass(frozen=True)
class Series:
    """Tables with a row for every period, so that one with no rows shows as zero."""

    daily: pa.Table  # `date`, `cluster`, `rows`, `distinct`, and the sums of any scores
    unit: Unit
    counted: str  # the column that shares and means go by

    def volume(self) -> pa.Table:
        volume = self._totals.add_column(1, "unit", pa.repeat(self.unit, len(self._totals)))
        return with_means(volume, self.counted)

    def by_cluster(self) -> pa.Table:
        return with_means(self._by(self.daily, "cluster", pc.unique(self.daily["cluster"]).sort()), self.counted)

    def by_phrase(self, daily: pa.Table, phrases: list[str]) -> pa.Table:
        return self._by(daily, "phrase", pa.array(phrases, pa.string()))

    @cached_property
    def _calendar(self) -> periods.Days:
        return periods.calendar(np.asarray(self.daily["date"]), self.unit)

    @cached_property
    def _totals(self) -> pa.Table:
        return self._fill(
            self.daily.drop_columns("cluster"), pa.table({"period": pa.array(self._calendar, pa.date32())})
        )

    def _by(self, daily: pa.Table, column: str, values: pa.Array) -> pa.Table:
        which_period, which_value = np.indices((len(self._calendar), len(values))).reshape(2, -1)
        table = self._fill(
            daily, pa.table({"period": self._totals["period"].take(which_period), column: values.take(which_value)})
        )
        share = ratio(table[self.counted], self._totals[self.counted].take(which_period))
        return table.add_column(table.column_names.index("distinct") + 1, "share", share)

    def _fill(self, daily: pa.Table, grid: pa.Table) -> pa.Table:
        """The daily totals summed for each row of the grid."""
        keys, days = grid.column_names, np.asarray(self.daily["date"])
        period = pa.array(periods.period_of(np.asarray(daily["date"]), self.unit), pa.date32())
        totals = daily.drop_columns("date").append_column("period", period)
        zeros = {name: np.zeros(len(grid), np.int64) for name in totals.column_names if name not in keys}
        padding = pa.table({**{key: grid[key] for key in keys}, **zeros})
        table = sum_by([padding, totals.select(padding.column_names)], keys)
        is_complete = periods.is_complete(np.asarray(table["period"]), days, self.unit)
        return table.add_column(len(keys), "is_complete", pa.array(is_complete))


def with_means(totals: pa.Table, counted: str) -> pa.Table:
    """Put mean scores in place of their sums; nulls if sentiment did not run."""
    for name in SCORES:
        if name in totals.column_names:
            totals = totals.drop_columns(name).append_column(name, mean_of_billionths(totals[name], totals[counted]))
        else:
            totals = totals.append_column(name, pa.nulls(len(totals), pa.float64()))
    return totals
