"""Stored rows, with the story that each is in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.selection import Selection, StoredTable
from mining.store.commits import Snapshot

_READ = ("source", "row", "date", "text", "bare_text", "language", "outlet", "link")


def rows_of_stories(snapshot: Snapshot, stories: pa.Table, selection: Selection) -> pa.Table:
    """The selected rows of these rows of `stories`. Files from other dates are not read."""
    table = StoredTable(snapshot)
    if selection.days is None and not stories["first_date"].null_count:
        selection = replace(selection, days=_spans(stories))
    columns = [name for name in _READ if table.has(name)]
    ids = tuple(stories["story"].to_pylist())
    loaders = replace(selection, stories=ids).within(table).loaders(columns)
    rows = pa.concat_tables([table.schema.empty_table().select(columns), *(load() for load in loaders)])
    return rows.append_column("story", pa.array(Membership(snapshot).of(rows)))


def selected_stories(snapshot: Snapshot, selection: Selection) -> Iterator[NDArray[np.int32]]:
    """The story of each selected row that has one, a file at a time."""
    membership = Membership(snapshot)
    for stories in map(membership.of, selection.within(snapshot).tables(["source", "row"])):
        yield stories[stories >= 0]


class Membership:
    def __init__(self, snapshot: Snapshot) -> None:
        members = snapshot.table("story_members")
        self._sources = pc.unique(members["source"])
        keys = self._keys_of(members)
        order = np.argsort(keys)
        self._keys, self._stories = np.append(keys[order], -1), np.append(np.asarray(members["story"])[order], -1)

    def of(self, rows: pa.Table) -> NDArray[np.int32]:
        """Each row's story, or -1."""
        keys = self._keys_of(rows)
        places = self._keys[:-1].searchsorted(keys)
        return np.where(self._keys[places] == keys, self._stories[places], -1).astype(np.int32)

    def _keys_of(self, rows: pa.Table) -> NDArray[np.int64]:
        source = pc.index_in(rows["source"].cast(pa.string()), self._sources).fill_null(len(self._sources))
        return np.asarray(np.asarray(rows["row"]) * (len(self._sources) + 1) + np.asarray(source))


def _spans(stories: pa.Table) -> tuple[tuple[date, date], ...]:
    spans: list[tuple[date, date]] = []
    ends: Sequence[list[date]] = [stories[name].to_pylist() for name in ("first_date", "last_date")]
    for first, last in sorted(zip(*ends, strict=True)):
        if spans and first <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(last, spans[-1][1])
        else:
            spans.append((first, last))
    return tuple(spans)
