"""What rows are counted or contrasted by: a period, or the values of a column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.periods import period_of
from mining.errors import InputError
from mining.selection import StoredTable
from mining.settings.periods import Unit
from mining.store.commits import Snapshot

UNITS: tuple[Unit, ...] = get_args(Unit)

_WRITTEN_LENGTH = {"year": len("2008"), "month": len("2008-09")}


@dataclass(frozen=True)
class Grouping:
    name: str  # as the user knows it
    column: str
    unit: Unit | None = None
    is_clusters: bool = False

    @classmethod
    def of(cls, table: StoredTable, by: str) -> Grouping:
        if not isinstance(by, str):
            raise InputError(f"by = {by!r}: give {', '.join(UNITS)} or the name of a column.")
        by = by.strip()
        if (unit := next((unit for unit in UNITS if unit == by.lower()), None)) or by.lower() == "date":
            table.require_dates()
            return cls(by.lower(), "date", unit or "day")
        column = table.column(by)
        if table.has(column, pa.types.is_nested) or table.has(column, pa.types.is_floating):
            raise InputError(f'by = "{by}": these values do not form groups. Test them with --where instead.')
        is_clusters = column == "cluster" and table.has(column, pa.types.is_integer)
        return cls(column if len(column) == len(by) else column[:-1], column, is_clusters=is_clusters)

    def of_cells(self, cells: pa.Array) -> pa.Array:
        """Each cell's group. A period is known by its first day, and an empty text is a missing one."""
        if self.unit:
            days = pc.dictionary_encode(cells)
            return pa.array(period_of(np.asarray(days.dictionary), self.unit), pa.date32()).take(days.indices)
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        return pc.if_else(pc.equal(cells, ""), None, cells) if pa.types.is_string(cells.type) else cells

    def written(self, groups: pa.Array) -> pa.Array:
        """Periods as `--since` takes them: 2008, 2008-09, or the first day of a week."""
        if not self.unit:
            return groups
        return pc.utf8_slice_codeunits(groups.cast(pa.string()), 0, _WRITTEN_LENGTH.get(self.unit, len("2008-09-15")))


def names_of_clusters(snapshot: Snapshot) -> dict[int, str]:
    clusters = snapshot.table("clusters", ["cluster", "label"]).to_pydict()
    return {-1: "Unassigned"} | dict(zip(clusters["cluster"], clusters["label"], strict=True))
