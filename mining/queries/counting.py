"""How many rows match, in each period or group, and what share of the rows there they are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.periods import are_strays, calendar, is_complete, period_of, suitable_unit
from mining.errors import InputError
from mining.queries.groups import Grouping, names_of_clusters
from mining.selection import Segment, Selected, Selection, StoredTable
from mining.selection.language import Query, parse
from mining.selection.matching import Matcher
from mining.store.commits import Snapshot

MOST_GROUPS = 1_000_000
_MEASURES = ("query", "label", "rows", "total", "share", "tone", "is_complete")


class CountSeries(NamedTuple):
    """One query, over all groups."""

    reading: str  # with its operators and brackets written out; empty if there is no query
    rows: int
    other_forms: list[str]


@dataclass(frozen=True)
class QueryCounts:
    snapshot: Snapshot
    table: pa.Table  # the keys, `query` if there are queries, `rows`, `total`, `share` and `tone`; by group, then query
    groupings: dict[str, Grouping]  # by the name of its column in the table
    series: list[CountSeries]
    total: int
    selection: Selection
    tone: str | None  # the column that `tone` is the mean of

    @property
    def keys(self) -> list[str]:
        return list(self.groupings)

    @property
    def period(self) -> str:
        """The key that is a period, if any is."""
        return next((key for key, grouping in self.groupings.items() if grouping.unit), "")

    @property
    def has_shares(self) -> bool:
        return any(series.reading or series.rows < self.total for series in self.series)

    @property
    def has_partial_period(self) -> bool:
        return bool(self.period) and pc.all(self.table["is_complete"]).as_py() is False

    @property
    def notes(self) -> list[str]:
        return ["Tone is VADER's compound score."] * (self.tone == "vader_compound")

    def write(self, to: str) -> None:
        from mining.queries.pages.count import count_page
        from mining.store.export import export_answer

        export_answer("count", self.table, lambda: count_page(self), to, self.snapshot)


def count(snapshot: Snapshot, queries: Sequence[str], by: Sequence[str] | None, selection: Selection) -> QueryCounts:
    parsed: dict[str, Query] = {query: parse(query) for query in queries}
    table = StoredTable(snapshot)
    is_dated = snapshot.manifest.first_date is not None
    groupings = [Grouping.of(table, name) for name in dict.fromkeys(["date"] * is_dated if by is None else by)]
    columns = [grouping.column for grouping in groupings]
    if len(set(columns)) < len(columns):
        raise InputError(f"by = {', '.join(by or ())}: give one period at most, and no column twice.")
    selected, matchers = selection.within(table), [Matcher.of(query, table) for query in parsed.values()]
    # A share is of all the rows in its group, so only dates and the grouped columns narrow the total.
    tally = partial(_tally, groupings, selected.on({"date", *columns}), selected, matchers, table.tone)
    sums = _add_up(table.map(tally), len(groupings))
    if by is None and is_dated:
        dated = sums.filter(sums["0"].is_valid())
        groupings = [Grouping.of(table, suitable_unit(np.asarray(dated["0"]), np.asarray(dated["total"])))]
        sums = _add_up([sums.set_column(0, "0", groupings[0].of_cells(sums["0"].combine_chunks()))], 1)
    if len(groupings) == 1 and groupings[0].unit:
        sums = _with_empty_periods(sums, groupings[0])
    keyed = {f"{each.name}_" if each.name in _MEASURES else each.name: each for each in groupings}
    rows = _spread(_ordered(sums, groupings), keyed, list(parsed), table, selection)
    totals = {name: int(sums[name].to_numpy().sum()) for name in sums.column_names[len(groupings) :]}
    series = [CountSeries(str(each.query), totals[f"rows{at}"], each.other_forms) for at, each in enumerate(matchers)]
    series = series or [CountSeries("", totals["rows0"], [])]
    return QueryCounts(snapshot, rows, keyed, series, totals["total"], selection, table.tone)


def _tally(
    groupings: list[Grouping],
    scope: Selected,
    selected: Selected,
    matchers: list[Matcher],
    tone: str | None,
    segment: Segment,
) -> pa.Table:
    """For each group: its `total`, and each query's rows, rows with a tone, and sum of tones."""
    segment.read([*(grouping.column for grouping in groupings), *filter(None, [tone])])
    is_counted, is_selected = scope.mask(segment), selected.mask(segment)
    tones = np.asarray(segment.column(tone), np.float64) if tone else np.full(segment.size, np.nan)
    columns = {str(place): each.of_cells(segment.column(each.column)) for place, each in enumerate(groupings)}
    columns["total"] = is_counted
    for place, matcher in enumerate(matchers or [None]):
        is_match = is_selected & matcher.holds(segment) if matcher and is_selected.any() else is_selected
        has_tone = is_match & ~np.isnan(tones)
        columns |= {f"rows{place}": is_match, f"scored{place}": has_tone, f"tones{place}": np.where(has_tone, tones, 0)}
    sums = _sum(pa.table(columns), len(groupings))
    return sums.filter(pc.greater(sums["total"], 0)) if groupings else sums


def _sum(table: pa.Table, keys: int) -> pa.Table:
    names, amounts = table.column_names[:keys], table.column_names[keys:]
    sums = table.group_by(names, use_threads=False).aggregate([(name, "sum") for name in amounts])
    kinds = {name: pa.float64() if name.startswith("tones") else pa.int64() for name in amounts}
    return pa.table(
        {name: sums[name] for name in names} | {name: sums[f"{name}_sum"].cast(kinds[name]) for name in kinds}
    )


def _add_up(tallies: Iterable[pa.Table], keys: int) -> pa.Table:
    waiting: list[pa.Table] = []
    for tally in tallies:
        waiting.append(tally)
        if sum(map(len, waiting)) > len(waiting[0]) + MOST_GROUPS:
            waiting = [_bounded(_sum(pa.concat_tables(waiting), keys))]
    return _bounded(_sum(pa.concat_tables(waiting), keys))


def _bounded(sums: pa.Table) -> pa.Table:
    if len(sums) > MOST_GROUPS:
        raise InputError(f"That makes over {MOST_GROUPS:,} groups. Count by a column with fewer values.")
    return sums


def _with_empty_periods(sums: pa.Table, grouping: Grouping) -> pa.Table:
    assert grouping.unit
    dated = sums.filter(sums["0"].is_valid())
    starts = np.asarray(dated["0"])
    periods = pa.array(calendar(starts[~are_strays(starts, np.asarray(dated["total"]))], grouping.unit), pa.date32())
    zeros = [np.zeros(len(periods), np.int64)] * (sums.num_columns - 1)
    return _add_up([sums, pa.table([periods, *zeros], schema=sums.schema)], 1)


def _ordered(sums: pa.Table, groupings: list[Grouping]) -> pa.Table:
    """Periods go in order, and other groups by their matches."""
    keys = [(str(place), "ascending") for place in range(len(groupings))]
    if any(grouping.unit for grouping in groupings):
        return sums.sort_by(keys)
    return sums.sort_by([("rows0", "descending"), ("total", "descending"), *keys])


def _spread(
    sums: pa.Table, groupings: dict[str, Grouping], queries: list[str], table: StoredTable, selection: Selection
) -> pa.Table:
    """One row for each group and query."""
    width = max(len(queries), 1)
    groups = np.repeat(np.arange(len(sums)), width)
    rows, scored, tones = (
        np.column_stack([sums[f"{name}{place}"].to_numpy() for place in range(width)]).ravel()
        for name in ("rows", "scored", "tones")
    )
    total = sums["total"].to_numpy()[groups]
    columns, last = {}, {}
    for place, (key, grouping) in enumerate(groupings.items()):
        values = sums[str(place)].combine_chunks().take(groups)
        columns[key] = grouping.written(values)
        if grouping.unit:
            last["is_complete"] = _are_whole(values, grouping, table, selection)
        elif grouping.is_clusters:
            names = names_of_clusters(table.snapshot)
            columns["label"] = pa.array([names.get(cluster) for cluster in values.to_pylist()], pa.string())
    if queries:
        columns["query"] = pa.array(queries * len(sums), pa.string())
    share, tone = (
        pa.array(top / np.maximum(foot, 1), mask=foot == 0) for top, foot in ((rows, total), (tones, scored))
    )
    return pa.table(columns | {"rows": rows, "total": total, "share": share, "tone": tone} | last)


def _are_whole(periods: pa.Array, grouping: Grouping, table: StoredTable, selection: Selection) -> pa.Array:
    """Whether the corpus and the chosen dates cover each period from its first day to its last."""
    assert grouping.unit
    manifest = table.snapshot.manifest
    ends = np.array([manifest.first_date, manifest.last_date], "datetime64[D]")
    if selection.days:
        ends = ends.clip(*np.array([selection.days[0][0], selection.days[-1][1]], "datetime64[D]"))
    starts = np.asarray(periods, "datetime64[D]")
    whole = is_complete(period_of(np.where(np.isnat(starts), ends[0], starts), grouping.unit), ends, grouping.unit)
    return pa.array(whole, mask=np.isnat(starts))
