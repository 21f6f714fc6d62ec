"""Sorting any format's records into usable rows, rejects and blanks."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.columns import DETAIL_NAMES, Columns, simplified
from mining.sources.date_order import DateEvidence
from mining.sources.dates import read_dates
from mining.sources.streams import UNDECODED
from mining.text.cleaning import is_empty_once_cleaned

REJECTS = pa.schema([("row", pa.int64()), ("reason", pa.string()), ("raw", pa.string())])
_NO_TEXT, _TOO_LONG, _LONG_WORD, _HEADER, _UNDECODED = range(1, 6)
_REASONS = {
    _NO_TEXT: "no text",
    _TOO_LONG: f"longer than {limits.DOCUMENT_BYTES // limits.MB} MB",
    _LONG_WORD: f"a word of over {limits.WORD_CHARACTERS:,} characters",
    _HEADER: "a repeat of the header",
    _UNDECODED: "bytes that do not fit the encoding",
}
_RAW_CHARACTERS = 1_000
_CJK_STOPS = re.compile("[\u3001\u3002\uff01\uff0c\uff1f]")  # Chinese and Japanese have no spaces between words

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
    columns = records.columns
    text = as_strings(records.values[columns.text])
    kept = [_empty_as_null(as_strings(records.values[position])) for position in columns.kept]
    faults = _find_faults(records, text, kept, place)
    unusable = np.flatnonzero(faults)
    dropped = list(records.malformed)
    if len(unusable):
        raws = strings_of(records.raw(unusable))
        filled = np.flatnonzero(pc.binary_length(raws))
        for at, raw in zip(unusable[filled].tolist(), raws.take(filled).to_pylist(), strict=True):
            dropped.append(Reject(int(records.numbers[at]), _REASONS[faults[at]], raw))
    rejects = [
        {"row": row, "reason": reason, "raw": _storable(raw[:_RAW_CHARACTERS]).replace(UNDECODED, "\ufffd")}
        for row, reason, raw in sorted(dropped)
        if raw
    ]
    blank = len(unusable) + len(records.malformed) - len(rejects)

    def usable(values: pa.Array) -> pa.Array:
        return values.filter(faults == 0) if len(unusable) else values

    if columns.date is None:
        dates = read_dates(pa.nulls(len(text) - len(unusable)), "")
    else:
        values = records.values[columns.date]
        values = as_strings(values) if pa.types.is_nested(values.type) else values
        if columns.year_and_month:
            parts = [_empty_as_null(as_strings(records.values[at])) for at in (*columns.year_and_month, columns.date)]
            values = pc.binary_join_element_wise(
                *(pc.replace_substring_regex(part, r"\.0$", "") for part in parts), "-"
            )
        dates = read_dates(usable(values), simplified(columns.names[columns.date]))
    rows = {"row": usable(pa.array(records.numbers)), "text": usable(text)}
    rows |= {"date": dates.month_first, "date_if_day_first": dates.day_first}
    rows |= dict.fromkeys(DETAIL_NAMES, pa.nulls(len(rows["row"]), pa.string()))
    for role, position in columns.details.items():
        rows[role] = _empty_as_null(pc.utf8_trim_whitespace(as_strings(usable(records.values[position]))))
    rows |= zip(settings.keep, map(usable, kept), strict=True)
    return Batch(pa.table(rows), pa.Table.from_pylist(rejects, REJECTS), blank, dates.evidence, columns.used)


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


def as_strings(values: pa.Array) -> pa.StringArray:
    if pa.types.is_nested(values.type):
        return strings_of(values.to_pylist())
    return values.cast(pa.string())


def strings_of(values: Sequence[Any]) -> pa.StringArray:
    """Python values of any type as text."""
    if isinstance(values, pa.StringArray):
        return values
    try:
        return pa.array(values, pa.string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError):
        return pa.array([None if value is None else _storable(as_text(value)) for value in values], pa.string())


def repeated(value: str | None, times: int) -> pa.StringArray:
    return pa.repeat(pa.scalar(value, pa.string()), times)


def as_text(value: object) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and (value.is_integer() or math.isnan(value)):
        return "" if math.isnan(value) else str(int(value))
    return "" if value is None else str(value)


def raw_record(record: Mapping[str, Any]) -> str:
    """A record of named values as JSON, or "" if it holds nothing."""
    return as_text(dict(record)) if any(as_text(value).strip() for value in record.values()) else ""


def _empty_as_null(values: pa.StringArray) -> pa.StringArray:
    """CSV cannot tell the two apart, and every format should give the same table."""
    return pc.if_else(pc.equal(values, ""), None, values)


def _storable(text: str) -> str:
    """Half of a surrogate pair, as in a tweet cut short, has no UTF-8 form."""
    return text.encode(errors="backslashreplace").decode()


def _find_faults(records: Records, text: pa.StringArray, kept: list[pa.StringArray], place: str) -> NDArray[np.int8]:
    """Why each record is unusable, as a key of `_REASONS`; 0 for the usable ones."""
    faults = np.zeros(len(text), np.int8)
    faults[is_empty_once_cleaned(text)] = _NO_TEXT
    sizes = pc.binary_length(text).fill_null(0).to_numpy()
    for at in np.flatnonzero(sizes > limits.WORD_CHARACTERS).tolist():
        if sizes[at] > limits.DOCUMENT_BYTES:
            faults[at] = _TOO_LONG
        elif _has_long_word(text[at].as_py()):
            faults[at] = _LONG_WORD
    faults[_repeated_headers(records, text, sizes, place)] = _HEADER
    for values in (text, *kept):
        faults[_undecoded(values)] = _UNDECODED
    return faults


def _has_long_word(text: str) -> bool:
    unspaced = [run for run in text.split() if len(run) > limits.WORD_CHARACTERS]
    return any(len(word) > limits.WORD_CHARACTERS for run in unspaced for word in _CJK_STOPS.split(run))


def _undecoded(values: pa.StringArray) -> list[int]:
    if np.frombuffer(values.buffers()[2] or b"", np.uint8).max(initial=0) < UNDECODED.encode()[0]:
        return []
    return np.flatnonzero(pc.match_substring(values, UNDECODED).fill_null(False)).tolist()


def _repeated_headers(records: Records, text: pa.StringArray, sizes: NDArray[np.int32], place: str) -> list[int]:
    """Files joined end to end keep their headers, and their byte-order marks."""
    columns, names = records.columns, records.columns.names
    if columns.date is None:
        return []
    name_of = {form: name for name in names if name for form in (name, f"\ufeff{name}", f'\ufeff"{name}"')}
    short = np.flatnonzero(sizes <= max((len(_storable(form).encode()) for form in name_of), default=0))
    repeats = []
    for at in short[np.asarray(pc.is_in(text.take(short), strings_of(list(name_of))))].tolist():
        found = [name_of.get(str(records.values[position][at])) for position in (columns.text, columns.date)]
        if found == [names[columns.text], names[columns.date]]:
            repeats.append(at)
        elif None not in found and found[0] != found[1]:
            raise InputError(
                f"{place}, row {records.numbers[at]:,}: a second header has the columns in another order. "
                "Split the file there, or name the files that it was joined from."
            )
    return repeats
