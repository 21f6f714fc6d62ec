"""Records that come one at a time, as Python values under their own names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from mining.settings.reading import ReadingSettings
from mining.sources.batches import Positions, Records, Reject, as_text, in_batches, raw_record, strings_of
from mining.sources.columns import Columns, choose_columns, find_date


class Malformed(NamedTuple):
    reason: str
    raw: str  # empty for a blank record


class Gatherer:
    """Numbers one file's records and gathers them into columns. A name may be absent from any record."""

    def __init__(self, settings: ReadingSettings, place: str) -> None:
        self.settings, self.place = settings, place
        self.done = 0
        self.columns: Columns | None = None
        self._find_date = lru_cache(maxsize=64)(partial(find_date, settings=settings))

    def gather(self, values: Iterable[Any]) -> Iterator[Records]:
        return map(self._records, in_batches(map(_as_record, values), _size))

    def other_date(self, record: dict[str, Any]) -> Any:
        """The date of a record that lacks the file's name for it, as when a scraper has changed."""
        at = self._find_date(names := tuple(record))
        return None if at is None else record[names[at]]

    def _records(self, batch: list[dict[str, Any] | Malformed]) -> Records:
        numbered = list(enumerate(batch, self.done + 1))
        self.done += len(batch)
        malformed = [Reject(number, *record) for number, record in numbered if isinstance(record, Malformed)]
        numbers = np.array([number for number, record in numbered if isinstance(record, dict)], np.int64)
        records = [record for record in batch if isinstance(record, dict)]
        columns = self._columns(list(dict.fromkeys(name for record in records for name in record)))

        def column(at: int) -> list[Any]:
            name = columns.names[at]
            if at == columns.date and not columns.year_and_month:
                return [record[name] if name in record else self.other_date(record) for record in records]
            cells = [record.get(name) for record in records]
            return [None if isinstance(cell, list | bool) else cell for cell in cells] if at == columns.text else cells

        def raw(positions: Positions) -> list[str]:
            return [raw_record(records[at]) for at in positions]

        return Records(columns, {at: strings_of(column(at)) for at in columns.wanted}, numbers, raw, malformed)

    def _columns(self, names: list[str]) -> Columns:
        """The first records decide, but dates may start later in the file."""
        if self.columns is None:
            if not names:
                return Columns(("",), 0, None, (0,) * len(self.settings.keep))
            self.columns = choose_columns(names, self.settings, self.place)
        elif self.columns.date is None and (date := find_date(names, self.settings)) is not None:
            known = self.columns
            self.columns = replace(known, names=(*known.names, names[date]), date=len(known.names))
        return self.columns


def _as_record(value: Any) -> dict[str, Any] | Malformed:
    if isinstance(value, Malformed):
        return value
    try:
        if isinstance(value, dict):
            return _flattened(value) if dict in map(type, value.values()) else value
        return {"text": value} if isinstance(value, str) else Malformed("not an object", as_text(value))
    except RecursionError:
        return Malformed("nested too deep", "...")


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"source": {"name": ...}} has the column source.name."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update(_flattened(value, f"{prefix}{name[:200]}."))
        else:
            flat[prefix + name] = value
    return flat


def _size(record: dict[str, Any] | Malformed) -> int:
    cells = record.values() if isinstance(record, dict) else record
    return sum(len(cell) for cell in cells if isinstance(cell, str | list))
