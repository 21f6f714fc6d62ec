"""Records that come one at a time, as Python values under their own names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mining.settings.reading import ReadingSettings
from mining.sources.batches import Positions, Records, Reject, in_batches
from mining.sources.cells import as_text, filled, flattened, raw_record, strings_of
from mining.sources.columns import Columns, choose_columns, find_text, refuse_missing, wants_dates

_EXAMPLES = 3


class Malformed(NamedTuple):
    reason: str
    raw: str  # empty for a blank record


@dataclass
class Gatherer:
    """Numbers one file's records and gathers them into columns. A name may be absent from any record."""

    settings: ReadingSettings
    place: str
    done: int = 0
    examples: dict[str, list[str]] = field(default_factory=dict)  # of each name in the first records
    columns: Columns | None = None  # of the first records
    has_all: bool = False  # whether the names that were asked for have turned up
    names: set[str] = field(default_factory=set)  # until they have

    def gather(self, values: Iterable[Any]) -> Iterator[Records]:
        """All of a file's records."""
        yield from self.gather_some(values)
        self.finish()

    def gather_some(self, values: Iterable[Any]) -> Iterator[Records]:
        return map(self._records, in_batches(map(as_record, values), _size))

    def finish(self) -> None:
        if self.columns and not self.has_all:
            refuse_missing(self.columns_among(self.names), self.settings, self.place)

    def columns_among(self, names: Iterable[str]) -> Columns:
        """What a record gives depends on its own names and on the first records, and not on those beside it."""
        own = [*self.examples, *sorted(set(names) - self.examples.keys())]
        columns = choose_columns(
            own, lambda at: self.examples.get(own[at], ()), self.settings, self.place, more_may_come=True
        )
        if not self.has_all:
            self.names.update(own)
            lacks_date = self.settings.date_column and wants_dates(self.settings) and not columns.date
            self.has_all = all(columns.kept) and not lacks_date
        return columns

    def _records(self, batch: list[dict[str, Any] | Malformed]) -> Records:
        numbered = list(enumerate(batch, self.done + 1))
        self.done += len(batch)
        malformed = [Reject(number, *record) for number, record in numbered if isinstance(record, Malformed)]
        numbers = np.array([number for number, record in numbered if isinstance(record, dict)], np.int64)
        records = [record for record in batch if isinstance(record, dict)]
        names = dict.fromkeys(name for record in records for name in record)
        if self.columns is None and names:
            # A name that the first article lacks may stand in for another, as when a scraper has changed.
            first = next((record for record in records[:100] if find_text(list(record), self.settings) is not None), {})
            self.examples = {name: _examples(name, records[:100] if name in first else []) for name in names}
            self.columns = self.columns_among(())
        if self.columns is None:
            columns = Columns(("",), {}, ((0,),), (), (), {}, ((),) * len(self.settings.keep), 1)
        else:
            columns = self.columns_among(names)

        def column(at: int) -> list[Any]:
            cells = [record.get(columns.names[at]) for record in records]
            return [None if isinstance(cell, bool) else cell for cell in cells] if at in columns.texts[0] else cells

        def raw(positions: Positions) -> list[str]:
            return [raw_record(records[at]) for at in positions]

        return Records(columns, {at: strings_of(column(at)) for at in columns.wanted}, numbers, raw, malformed)


def as_record(value: Any) -> dict[str, Any] | Malformed:
    """{"source": {"name": ...}} has the column source.name."""
    try:
        if isinstance(value, dict) and dict in map(type, value.values()):
            return {".".join(keys): inner for keys, inner in flattened(value).items()}
        if isinstance(value, dict | Malformed):
            return value
        return {"text": value} if isinstance(value, str) else Malformed("not an object", as_text(value))
    except RecursionError:
        return Malformed("nested too deep", "...")


def _examples(name: str, records: list[dict[str, Any]]) -> list[str]:
    cells = filled(as_text(record.get(name)) for record in records)
    return [cell if cell.startswith("{") else cell[:100] for cell in cells[:_EXAMPLES]]


def _size(record: dict[str, Any] | Malformed) -> int:
    cells = record.values() if isinstance(record, dict) else record
    return sum(len(cell) for cell in cells if isinstance(cell, str | list))
