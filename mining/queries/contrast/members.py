"""Which rows are in each group of a contrast."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.errors import InputError
from mining.queries.contrast.wordings import Numbering, fingerprints
from mining.queries.groups import Grouping, names_of_clusters
from mining.selection import Segment, Selected
from mining.selection.conditions import ColumnTest, Condition, Dated, Span, span_of

MOST_GROUPS = 12
NO_GROUP = -1
_LISTED_VALUES = 8


@dataclass(frozen=True)
class Members:
    names: list[str]
    rows: NDArray[np.int64]  # of each group, repeats too
    group_of_row: dict[str, NDArray[np.int8]]  # by file; a repeat that does not count has no group
    left_out: int = 0  # values, beyond the most that a contrast can have

    @classmethod
    def of(cls, selected: Selected, grouping: Grouping, values: Sequence[Any], numbering: Numbering) -> Members:
        found = [] if values else _commonest(selected, grouping)
        chosen = list(dict.fromkeys(values)) or (sorted(found[:MOST_GROUPS]) if grouping.unit else found[:MOST_GROUPS])
        if len(chosen) > MOST_GROUPS:
            raise InputError(f"A contrast takes at most {MOST_GROUPS} groups, and {len(chosen)} were named.")
        if len(chosen) < 2:
            raise InputError(f"A contrast needs two groups or more. {_choices(selected, grouping)}")
        names = _names(selected, grouping, chosen)
        tests = _tests(selected, grouping, list(map(str, chosen))) if values or grouping.unit else None

        def assign(segment: Segment) -> NDArray[np.int8]:
            if tests is None:
                cells = grouping.of_cells(segment.column(grouping.column))
                groups = pc.index_in(cells, pa.array(chosen, cells.type)).fill_null(NO_GROUP).to_numpy()
            else:
                groups = np.select([test.holds(segment) for test in tests], range(len(tests)), NO_GROUP)
            return np.where(selected.mask(segment), groups, NO_GROUP).astype(np.int8)

        table = selected.table
        groups = dict(zip(table.sizes, table.map(assign), strict=True))
        rows = np.sum([np.bincount(each + 1, minlength=len(names) + 1)[1:] for each in groups.values()], axis=0)
        if not rows.all():
            raise InputError(
                f'No selected row has the {grouping.name} "{chosen[rows.argmin()]}". {_choices(selected, grouping)}'
            )
        manifest = table.snapshot.manifest
        if manifest.counts.duplicates and manifest.settings["duplicates"] == "skip":
            _drop_repeats(selected, groups, numbering)
        return cls(names, rows, groups, max(len(found) - MOST_GROUPS, 0))


def _commonest(selected: Selected, grouping: Grouping) -> list[Any]:
    """The values that selected rows have."""

    def tally(segment: Segment) -> pa.Table:
        cells = grouping.of_cells(segment.column(grouping.column).filter(selected.mask(segment)))
        return pa.Table.from_struct_array(pc.value_counts(cells.drop_null()))

    sums = pa.concat_tables(selected.table.map(tally)).group_by("values").aggregate([("counts", "sum")])
    values = sums.sort_by([("counts_sum", "descending"), ("values", "ascending")])["values"]
    return list(grouping.written(values.combine_chunks()).to_pylist())


def _choices(selected: Selected, grouping: Grouping) -> str:
    values = [f'"{value}"' for value in _commonest(selected, grouping)]
    if len(values) < 2:
        return f"The selected rows have {f'only the {grouping.name} {values[0]}' if values else f'no {grouping.name}'}."
    return f"Choose from {', '.join(values[:_LISTED_VALUES])}{' and others' * (len(values) > _LISTED_VALUES)}."


def _names(selected: Selected, grouping: Grouping, values: list[Any]) -> list[str]:
    if not grouping.is_clusters:
        return list(map(str, values))
    labels = {str(cluster): label for cluster, label in names_of_clusters(selected.table.snapshot).items()}
    return [f"{value} · {labels.get(str(value))}" for value in values]


def _tests(selected: Selected, grouping: Grouping, values: list[str]) -> list[Condition]:
    if not grouping.unit:
        return [ColumnTest.of(selected.table, grouping.name, "=", [value.strip()]) for value in values]
    spans = {value: _span(grouping, value) for value in values}
    for (one, (start, end)), (other, (other_start, other_end)) in combinations(spans.items(), 2):
        if start <= other_end and other_start <= end:
            raise InputError(f"{one} and {other} overlap. Give periods that share no day.")
    return [Dated("date", (span,)) for span in spans.values()]


def _span(grouping: Grouping, value: str) -> Span:
    """A day, month or year, or the first and last of several: 2008-01..2008-06."""
    ends = [span_of(grouping.name, end) for end in value.split("..", 1)]
    first, last = ends[0][0], ends[-1][1]
    if first > last:
        raise InputError(f'{grouping.name} = "{value}": put the earlier date first.')
    if grouping.unit == "week":
        return first - timedelta(first.weekday()), last + timedelta(min(6 - last.weekday(), (last.max - last).days))
    return first, last


def _drop_repeats(selected: Selected, groups: dict[str, NDArray[np.int8]], numbering: Numbering) -> None:
    """A text counts once in each group that has it, so a headline that two outlets ran counts for both."""

    def mark(segment: Segment) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
        is_member = (group := groups[segment.path]) != NO_GROUP
        if not is_member.any():
            return np.empty(0, np.uint64), np.empty(0, np.bool_)
        marks = fingerprints(*numbering.read(segment))[is_member] + group[is_member].astype(np.uint64)
        return marks, np.asarray(segment.column("is_duplicate"))[is_member]

    marks, is_repeat = map(np.concatenate, zip(*selected.table.map(mark), strict=True))
    # Arrow numbers values in the order that they first come.
    numbers = pa.array(marks).dictionary_encode().indices.to_numpy()
    is_repeat[1:] &= numbers[1:] <= np.maximum.accumulate(numbers)[:-1]
    is_repeat[0] = False
    start = 0
    for group in groups.values():
        members = np.flatnonzero(group != NO_GROUP)
        group[members[is_repeat[start : start + len(members)]]] = NO_GROUP
        start += len(members)
