"""Reading the rows that pass some conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mining.selection.conditions import Condition, Dated
from mining.selection.segments import Segment, StoredTable
from mining.text.strings import Mask


@dataclass(frozen=True)
class Selected:
    """The rows of a stored table that a selection picks."""

    table: StoredTable
    conditions: tuple[Condition, ...]

    def mask(self, segment: Segment) -> Mask:
        return _mask_of(self.conditions, segment)

    def on(self, columns: Collection[str]) -> Selected:
        """With only the conditions that test these columns."""
        return replace(self, conditions=tuple(each for each in self.conditions if each.column in columns))

    def count(self) -> int:
        return sum(self.table.map(lambda segment: int(self.mask(segment).sum())))

    def tables(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, those of one file at a time."""
        for path in self.table.sizes:
            segment = self.table.segment(path)
            if (is_wanted := self.mask(segment)).any():
                yield segment.rows(columns or self.table.schema.names, is_wanted)

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        schema = pa.schema(map(self.table.schema.field, columns)) if columns else self.table.schema
        return pa.concat_tables([schema.empty_table(), *self.tables(columns)])

    def loaders(self, columns: Sequence[str]) -> list[Loader]:
        """A corpus's partitions: one for each file that may hold a selected row, to be called on any worker."""
        dated = [condition for condition in self.conditions if isinstance(condition, Dated)]

        def loader(segment: Segment) -> Loader | None:
            may_hold = all(condition.may_hold(segment) for condition in dated)
            return Loader(segment, self.conditions, tuple(columns)) if may_hold else None

        return [each for each in self.table.map(loader) if each]


@dataclass(frozen=True)
class Loader:
    segment: Segment
    conditions: tuple[Condition, ...]
    columns: tuple[str, ...]

    def __call__(self) -> pa.Table:
        segment = self.segment.unread()
        return segment.rows(self.columns, _mask_of(self.conditions, segment)).combine_chunks()


def _mask_of(conditions: Iterable[Condition], segment: Segment) -> Mask:
    mask = np.ones(segment.size, np.bool_)
    for condition in conditions:
        if mask.any():
            mask &= condition.holds(segment)
    return mask
