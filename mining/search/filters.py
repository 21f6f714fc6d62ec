"""Which rows a query may return."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.errors import InputError
from mining.store.commits import Snapshot
from mining.store.conditions import require_analysis, wanted_clusters, wanted_days
from mining.text.sentiment_labels import LABELS, vader_signs


@dataclass(frozen=True)
class Filter:
    days: tuple[date, date] | None
    clusters: list[int] | None
    sentiment_sign: int | None

    @classmethod
    def of(cls, snapshot: Snapshot, since: object, until: object, cluster: object, sentiment: str | None) -> Filter:
        return cls(
            wanted_days(snapshot, since, until),
            None if cluster is None else wanted_clusters(snapshot, cluster),
            None if sentiment is None else _sign(snapshot, sentiment),
        )

    def allows(self, rows: pa.Table) -> NDArray[np.bool_]:
        """Repeats share their first's cluster and sentiment, so only a range of dates has any use for them."""
        allowed: NDArray[np.bool_]
        if self.days:
            days = rows["date"].to_numpy()
            allowed = (days >= np.datetime64(self.days[0])) & (days <= np.datetime64(self.days[1]))
        else:
            allowed = ~rows["is_duplicate"].to_numpy()
        if self.clusters is not None:
            allowed &= np.isin(rows["cluster"].to_numpy(), self.clusters)
        if self.sentiment_sign is not None:
            allowed &= vader_signs(rows["vader_compound"].to_numpy()) == self.sentiment_sign
        return allowed


def _sign(snapshot: Snapshot, sentiment: str) -> int:
    if sentiment not in LABELS:
        raise InputError(f'sentiment = "{sentiment}": choose from {", ".join(LABELS)}.')
    require_analysis(snapshot, "sentiment")
    return LABELS.index(sentiment) - 1
