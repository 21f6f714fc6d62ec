"""Which stored rows a brief covers."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.selection import Segment, Selection, StoredTable
from mining.store.commits import Snapshot
from mining.text.strings import Mask

Positions = NDArray[np.intp]

_DETAILS = ("date", "text", "bare_text", "language", "outlet", "link", "is_duplicate", "cluster")
_FIRST_NIGHT = timedelta(days=7)  # a first run over more than this holds an archive, not a night's news


@dataclass(frozen=True)
class Covered:
    """Both masks lie along `documents`."""

    table: StoredTable
    is_covered: Mask
    is_earlier: Mask
    is_by_date: bool  # and not by the update that added them

    @classmethod
    def of(cls, snapshot: Snapshot, since: Any, until: Any) -> Covered:
        table, manifest = StoredTable(snapshot), snapshot.manifest
        if since is None and until is not None:
            since = until
        if since is None and manifest.added.documents == manifest.counts.documents and manifest.last_date:
            first, last = map(date.fromisoformat, (manifest.first_date or manifest.last_date, manifest.last_date))
            since = last if last - first > _FIRST_NIGHT else None
        if since is None:
            total = sum(table.sizes.values())
            is_earlier = np.arange(total) < total - manifest.added.documents
            return cls(table, ~is_earlier, is_earlier, is_by_date=False)
        is_covered = _selected(table, Selection.of(since=since, until=until))
        is_earlier = _selected(table, Selection.of(since=date.min)) & ~_selected(table, Selection.of(since=since))
        return cls(table, is_covered, is_earlier, is_by_date=True)

    @property
    def snapshot(self) -> Snapshot:
        return self.table.snapshot

    @property
    def rows(self) -> int:
        return int(self.is_covered.sum())

    def read(self, positions: Positions, columns: tuple[str, ...] = _DETAILS) -> pa.Table:
        """These rows in stored order, with those of the columns that the results have, and `position`."""
        positions, names = np.unique(positions), [name for name in columns if self.table.has(name)]
        is_wanted = np.zeros(len(self.is_covered), np.bool_)
        is_wanted[positions] = True

        def rows_of(segment: Segment) -> pa.Table | None:
            own = within(is_wanted, segment)
            return segment.rows(names, own) if own.any() else None

        rows = pa.concat_tables([self.table.schema.empty_table().select(names), *filter(None, self.table.map(rows_of))])
        return rows.append_column("position", pa.array(positions))

    def values(self, column: str) -> set[Any]:
        """The distinct ones among the covered rows."""

        def values_of(segment: Segment) -> list[Any]:
            own = within(self.is_covered, segment)
            return pc.unique(segment.rows([column], own)[column]).to_pylist() if own.any() else []

        found = self.table.map(values_of) if self.table.has(column) else ()
        return {value for values in found for value in values if value is not None}

    def matching(self, selection: Selection, among: Mask) -> Mask:
        return _selected(self.table, selection, among) & among


def within(mask: Mask, segment: Segment) -> Mask:
    return mask[segment.start : segment.start + segment.size]


def _selected(table: StoredTable, selection: Selection, among: Mask | None = None) -> Mask:
    selected = selection.within(table.snapshot)

    def mask_of(segment: Segment) -> Mask:
        is_needed = among is None or within(among, segment).any()
        return selected.mask(segment) if is_needed else np.zeros(segment.size, np.bool_)

    return np.concatenate(list(table.map(mask_of)))
