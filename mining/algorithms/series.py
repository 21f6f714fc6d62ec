"""From daily totals to tables by period."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from mining.algorithms.periods import Timeline
from mining.algorithms.totals import ratio, with_means


@dataclass(frozen=True)
class Series:
    """Tables with a row for every period, so that one with no rows shows as zero."""

    daily: pa.Table  # `date`, the group, `rows`, `distinct`, `scored`, and the sums of any scores
    timeline: Timeline
    counted: str  # the column that shares go by
    group: str = "cluster"

    def volume(self) -> pa.Table:
        volume = self._totals.add_column(1, "unit", pa.repeat(self.timeline.unit, len(self._totals)))
        return with_means(volume, "scored")

    def by_group(self, groups: pa.Array) -> pa.Table:
        """Shares are of all rows, whether or not their group is listed."""
        daily = self.daily.filter(pc.is_in(self.daily[self.group], groups))
        return with_means(self._by(daily, self.group, groups), "scored")

    def by_phrase(self, daily: pa.Table, phrases: list[str]) -> pa.Table:
        return self._by(daily, "phrase", pa.array(phrases, pa.string()))

    @cached_property
    def _calendar(self) -> pa.Date32Array:
        return pa.array(self.timeline.periods, pa.date32())

    @cached_property
    def _totals(self) -> pa.Table:
        return self._fill(self.daily.drop_columns(self.group), {"date": self._calendar})

    def _by(self, daily: pa.Table, column: str, values: pa.Array) -> pa.Table:
        which_period, which_value = np.indices((len(self._calendar), len(values))).reshape(2, -1)
        table = self._fill(daily, {"date": self._calendar.take(which_period), column: values.take(which_value)})
        share = ratio(table[self.counted], self._totals[self.counted].take(which_period))
        return table.add_column(table.column_names.index("distinct") + 1, "share", share)

    def _fill(self, daily: pa.Table, grid: dict[str, pa.Array]) -> pa.Table:
        """The daily totals summed for each row of the grid, whose `date` is the first day of a period."""
        zeros = {name: np.zeros(len(grid["date"]), np.int64) for name in daily.column_names if name not in grid}
        padding = pa.table(grid | zeros)
        padded = pa.concat_tables([padding, daily.select(padding.column_names)])
        return self.timeline.gather(padded, [key for key in grid if key != "date"])
