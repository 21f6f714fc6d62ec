"""Sorting any format's records into usable rows, rejects and blanks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.cells import (
    MISSING,
    Inner,
    as_strings,
    empty_as_null,
    inner_values,
    storable,
    strings_of,
    unprinted,
)
from mining.sources.column_names import DETAIL_NAMES, simplified
from mining.sources.columns import Choice, Columns
from mining.sources.date_order import DateEvidence
from mining.sources.dates import read_dates
from mining.sources.decoding import UNDECODED
from mining.sources.faults import REASONS, Fault, find_faults, repeated_headers, undecoded

REJECTS = pa.schema([("row", pa.int64()), ("reason", pa.string()), ("raw", pa.string())])
_RAW_CHARACTERS = 1_000

Positions = NDArray[np.int64]
Record = TypeVar("Record")


@dataclass(frozen=True)
class Batch:
    """A run of one file's records. Each is in exactly one of `rows`, `rejects` and `blank`."""

    # row, text, date (month first where it matters), date_if_day_first, id, link, outlet, language, then the other
    # kept columns
    rows: pa.Table
    rejects: pa.Table
    blank: int
    dates: DateEvidence
    columns: dict[str, list[str]] = field(default_factory=dict)  # the input's names for "text", "date", "link"...
    placeholders: int = 0  # how many of the rejects are no fault of the file, and so count towards no limit
    unterminated: int | None = None  # the file's last row, if it has no line ending and so may be half written

    @property
    def size(self) -> int:
        return len(self.rows) + len(self.rejects) + self.blank


class Reject(NamedTuple):
    row: int
    reason: str
    raw: str  # empty for a blank record


@dataclass(frozen=True)
class Records:
    """What a format's reader yields: the wanted columns of some records, in whatever type the file has them."""

    columns: Columns
    values: Mapping[int, pa.Array]  # by position
    numbers: Positions  # of the records in their file
    raw: Callable[[Positions], Sequence[str]]  # whole records as text, "" if blank; asked only of unusable ones
    malformed: Sequence[Reject] = ()  # records that could not be split into columns


def sort_out(records: Records, settings: ReadingSettings, place: str) -> Batch:
    """A record with several text columns becomes a row for each, numbered across and then down."""
    columns, cells, across = records.columns, _Cells(records), len(records.columns.texts)
    texts = [unprinted(as_strings(cells.chosen(choice, "text"))) for choice in columns.texts]
    found = {"date": cells.dates()} | {role: _detail(cells.chosen(at, role)) for role, at in columns.details.items()}
    # CSV cannot tell an empty cell from a null, and every format should give the same table.
    kept = [empty_as_null(as_strings(cells.chosen(choice))) for choice in columns.kept]
    text, numbers = texts[0], records.numbers
    if across > 1:
        record, column = np.divmod(np.arange(len(numbers) * across), across)
        text = pa.concat_arrays(texts).take(column * len(numbers) + record)
        numbers = (numbers[record] - 1) * across + column + 1
        found, kept = {role: each.take(record) for role, each in found.items()}, [each.take(record) for each in kept]

    faults = find_faults(text, kept)
    if columns.date:
        faults[repeated_headers(columns, text, found["date"], numbers, place)] = Fault.HEADER
    rejects = _rejects(records, faults, numbers)

    def usable(values: pa.Array) -> pa.Array:
        return values.filter(faults == 0) if faults.any() else values

    dates = read_dates(usable(found.pop("date")), simplified(columns.names[columns.date[0]]) if columns.date else "")
    rows = {"row": usable(pa.array(numbers)), "text": usable(text)}
    rows |= {"date": dates.month_first, "date_if_day_first": dates.day_first}
    rows |= dict.fromkeys(DETAIL_NAMES, pa.nulls(len(rows["row"]), pa.string()))
    rows |= {name: usable(values) for name, values in (*found.items(), *zip(settings.keep, kept, strict=True))}
    blank = len(text) + across * len(records.malformed) - len(rows["row"]) - len(rejects)
    return Batch(
        pa.table(rows), rejects, blank, dates.evidence, cells.used, int(np.count_nonzero(faults == Fault.PLACEHOLDER))
    )


def in_batches(records: Iterable[Record], size_of: Callable[[Record], int]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += size_of(record)
        if len(batch) == limits.BATCH_RECORDS or size > limits.BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def repeated(value: str | None, times: int) -> pa.StringArray:
    return pa.repeat(pa.scalar(value, pa.string()), times)


class _Cells:
    """Takes values from records, and notes the columns that gave any."""

    def __init__(self, records: Records) -> None:
        self.records, self.columns = records, records.columns
        self.used: dict[str, list[str]] = {}

    def chosen(self, choice: Choice, role: str = "") -> pa.Array:
        filled = {at: values for at in choice if (values := self._column(at)).null_count < len(values)}
        if len(filled) < 2:
            self._note(role, filled)
            return next(iter(filled.values()), pa.nulls(len(self.records.numbers), pa.string()))
        found = pa.nulls(len(self.records.numbers), pa.string())
        for at, values in filled.items():
            gaps, found = found.null_count, pc.coalesce(found, _missing_as_null(as_strings(values)))
            self._note(role, [at] if found.null_count < gaps else [])
        return pc.coalesce(found, as_strings(next(iter(filled.values()))))  # a headline may be "NA"

    def dates(self) -> pa.Array:
        if not self.columns.date:
            return pa.nulls(len(self.records.numbers))
        if self.columns.year_and_month:
            parts = [self.chosen((at,), "date") for at in (*self.columns.year_and_month, *self.columns.date)]
            parts = [pc.replace_substring_regex(empty_as_null(as_strings(part)), r"\.0$", "") for part in parts]
            return pc.binary_join_element_wise(*parts, "-")
        values = self.chosen(self.columns.date, "date")
        return unprinted(as_strings(values)) if pa.types.is_nested(values.type) else values

    def _column(self, at: int) -> pa.Array:
        if at not in self.columns.added:
            return self.records.values[at]
        if isinstance(added := self.columns.added[at], Inner):
            return inner_values(self.records.values[added.parent], added)
        return repeated(added, len(self.records.numbers))

    def _note(self, role: str, positions: Iterable[int]) -> None:
        for at in positions if role else ():
            self.used.setdefault(role, []).append(self.columns.names[at] or str(at + 1))


def _rejects(records: Records, faults: NDArray[np.int8], numbers: Positions) -> pa.Table:
    across = len(records.columns.texts)
    dropped = [reject._replace(row=reject.row * across) for reject in records.malformed]
    # Among several text columns, some are empty as a matter of course.
    if len(unusable := np.flatnonzero(faults > (Fault.NO_TEXT if across > 1 else 0))):
        raws = strings_of(records.raw(unusable // across))
        filled = np.flatnonzero(pc.binary_length(raws))
        for at, raw in zip(unusable[filled].tolist(), raws.take(filled).to_pylist(), strict=True):
            dropped.append(Reject(int(numbers[at]), REASONS[faults[at]], raw))
    rejects = [
        {"row": row, "reason": reason, "raw": storable(raw[:_RAW_CHARACTERS]).replace(UNDECODED, "\ufffd")}
        for row, reason, raw in sorted(dropped)
        if raw
    ]
    return pa.Table.from_pylist(rejects, REJECTS) if rejects else pa.Table.from_batches([], REJECTS)


def _detail(values: pa.Array) -> pa.StringArray:
    texts = _missing_as_null(pc.utf8_trim_whitespace(unprinted(as_strings(values))))
    return pc.replace_substring(texts, UNDECODED, "\ufffd") if undecoded(texts) else texts


def _missing_as_null(values: pa.StringArray) -> pa.StringArray:
    is_missing = pc.is_in(pc.ascii_lower(pc.ascii_trim_whitespace(values)), pa.array(MISSING))
    return pc.if_else(is_missing, None, values) if is_missing.true_count else values
