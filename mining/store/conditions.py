"""The dates and clusters that a user narrows a search or an export to, checked against what is stored."""

import calendar
import re
from collections.abc import Iterable
from datetime import date
from numbers import Integral
from typing import Any

from mining.errors import InputError
from mining.store.commits import Snapshot


def wanted_days(snapshot: Snapshot, since: object, until: object) -> tuple[date, date] | None:
    """The first and the last, both included. None if neither is given."""
    if since is None and until is None:
        return None
    first = date.min if since is None else _span("since", since)[0]
    last = date.max if until is None else _span("until", until)[1]
    if first > last:
        raise InputError(f"since = {since} is after until = {until}. Swap them.")
    if snapshot.manifest.first_date is None:
        raise InputError(f"{snapshot.out}: its rows have no dates to filter by. Run again with --date-column.")
    return first, last


def wanted_clusters(snapshot: Snapshot, given: object) -> list[int]:
    require_analysis(snapshot, "clusters")
    wanted: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    known = [-1, *snapshot.table("clusters", ["cluster"])["cluster"].to_pylist()]
    for cluster in wanted:
        if not isinstance(cluster, Integral) or cluster not in known:
            raise InputError(f"{snapshot.out}: no cluster {cluster!r}. List them with `headlines show {snapshot.out}`.")
    return wanted


def require_analysis(snapshot: Snapshot, analysis: str) -> None:
    if analysis not in snapshot.manifest.tables:
        raise InputError(
            f"{snapshot.out}: has no {analysis} to filter by. "
            f"Add that analysis with `headlines update --out {snapshot.out} --refit --with {analysis}`."
        )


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
