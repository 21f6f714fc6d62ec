"""Which rows a query may return."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.errors import InputError
from mining.store.commits import Snapshot

_SIGNS = {"negative": -1, "neutral": 0, "positive": 1}
_VADER_NEUTRAL_BAND = 0.05


@dataclass(frozen=True)
class Filter:
    days: tuple[date, date] | None
    clusters: list[int] | None
    sentiment_sign: int | None

    @classmethod
    def of(cls, snapshot: Snapshot, since: object, until: object, cluster: object, sentiment: str | None) -> Filter:
        return cls(
            None if since is None and until is None else _days(snapshot, since, until),
            None if cluster is None else _clusters(snapshot, cluster),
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
            compound = rows["vader_compound"].to_numpy()
            allowed &= np.sign(compound) * (np.abs(compound) >= _VADER_NEUTRAL_BAND) == self.sentiment_sign
        return allowed


def _days(snapshot: Snapshot, since: object, until: object) -> tuple[date, date]:
    first = date.min if since is None else _span("since", since)[0]
    last = date.max if until is None else _span("until", until)[1]
    if first > last:
        raise InputError(f"since = {since} is after until = {until}. Swap them.")
    if snapshot.manifest.first_date is None:
        raise InputError(f"{snapshot.out}: its rows have no dates to filter by. Run again with --date-column.")
    return first, last


def _span(name: str, given: object) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    written = given.isoformat()[:10] if isinstance(given, date) else str(given).strip()
    mistake = InputError(f'{name} = "{given}": give a day, month or year, such as 2008-09-15, 2008-09 or 2008.')
    if not (parts := re.fullmatch(r"(\d{4})(?:-?(\d\d)(?:-?(\d\d))?)?", written)):
        raise mistake
    year, month, day = int(parts[1]), parts[2], parts[3]
    try:
        last_month = int(month or 12)
        last_day = int(day or calendar.monthrange(year, last_month)[1])
        return date(year, int(month or 1), int(day or 1)), date(year, last_month, last_day)
    except ValueError:
        raise mistake from None


def _clusters(snapshot: Snapshot, given: object) -> list[int]:
    _require(snapshot, "clusters")
    wanted: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    known = [-1, *snapshot.table("clusters", ["cluster"])["cluster"].to_pylist()]
    for cluster in wanted:
        if not isinstance(cluster, Integral) or cluster not in known:
            raise InputError(f"{snapshot.out}: no cluster {cluster!r}. List them with `headlines show {snapshot.out}`.")
    return wanted


def _sign(snapshot: Snapshot, sentiment: str) -> int:
    if sentiment not in _SIGNS:
        raise InputError(f'sentiment = "{sentiment}": choose from {", ".join(_SIGNS)}.')
    _require(snapshot, "sentiment")
    return _SIGNS[sentiment]


def _require(snapshot: Snapshot, analysis: str) -> None:
    if analysis not in snapshot.manifest.tables:
        raise InputError(
            f"{snapshot.out}: has no {analysis} to filter by. "
            f"Add that analysis with `headlines update --out {snapshot.out} --refit --with {analysis}`."
        )
