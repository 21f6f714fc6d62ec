"""Daily totals gathered into the periods that `trends` uses."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mining.analyses.totals import sum_by
from mining.analyses.trends.periods import is_complete, period_of, suitable_unit
from mining.settings import Settings


def by_period(daily: pa.Table, keys: Sequence[str], volume: pa.Table, settings: Settings) -> pa.Table:
    """`period`, the keys, `is_complete` and the sums of the rest. `volume` has the corpus's `rows` by `date`."""
    daily, volume = (table.filter(table["date"].is_valid()) for table in (daily, volume))
    days = np.asarray(volume["date"])
    unit = suitable_unit(days, np.asarray(volume["rows"])) if settings.period == "auto" else settings.period
    periods = pa.array(period_of(np.asarray(daily["date"]), unit))
    totals = sum_by([daily.drop_columns("date").append_column("period", periods)], ["period", *keys])
    return totals.add_column(
        len(keys) + 1, "is_complete", pa.array(is_complete(np.asarray(totals["period"]), days, unit))
    )
