"""The calendar day that a value names, under both orders of day and month."""

import re
import time
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.sources.cells import MISSING
from mining.sources.date_order import DateEvidence, Kind
from mining.sources.months import month_in
from mining.text.cleaning import clean_one

# The two groups hold the end of the day's own digits, where the time is joined on to them.
_TIME_OF_DAY = (
    r"(?i)(\d)T\d{4}(?:\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:?(?:\d\d)?)?$"
    r"|(?:(\d{4}):|T)?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?"
    r"(?:\s*(?:Z|GMT|UTC)?\s*[+-]\d\d?(?::?\d\d)?(?:\s|$))?"
    r"|\b\d{1,2}(?:\.\d\d)?\s*[ap]\.?m\b|\s\d{1,2}\.\d\d (?-i:[A-Z]{1,3}T)\b"
    r"|\s\d{1,2} ?h ?(?:\d\d)?\b|\s\d{1,2}(?:\.\d\d)? (?:Uhr|uur)|\s(?:kl\.?|klo|ore) \d{1,2}\.\d\d"
)
_NUMBERS = re.compile(r"\D*(\d{1,4}) ?([-/. 年]) ?(\d{1,2}) ?[-/. 月] ?(\d{1,4})\D*")
_EPOCH = date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = 25_569
_YEARS_AHEAD = 3
_LONGEST = 100
_NO_DAY = np.iinfo(np.int32).min


class DateReading(NamedTuple):
    kind: Kind
    month_first: int = _NO_DAY  # days since 1970
    day_first: int = _NO_DAY
    shape: str = ""
    ends: tuple[int, int] | None = None  # the first and last numbers, if the year has two digits


@dataclass(frozen=True)
class Dates:
    month_first: pa.Date32Array
    day_first: pa.Date32Array
    evidence: DateEvidence


def read_dates(values: pa.Array, column: str) -> Dates:
    """Read a column of any type. Each distinct day is parsed once, whatever the times of day beside it."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type) or pa.types.is_null(values.type):
        days = values.cast(pa.date32(), safe=False)  # in the column's own time zone
        return Dates(days, days, DateEvidence({Kind.PLAIN: len(days) - days.null_count}))
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_finite(values), pc.floor(values), None).cast(pa.int64(), safe=False)
    if not pa.types.is_integer(values.type):
        values = values.cast(pa.string())

    distinct = values.dictionary_encode(null_encoding="encode")
    spelled = distinct.dictionary.cast(pa.string()).fill_null("")
    day_parts = _without_time_of_day(spelled).dictionary_encode()
    readings = [_read_day(part) for part in day_parts.dictionary.to_pylist()]
    reading_of_value = day_parts.indices.to_numpy()
    kinds = np.array([reading.kind for reading in readings], np.int8)[reading_of_value]
    rows_of_value = np.bincount(distinct.indices.to_numpy(), minlength=len(kinds))

    def days_of_rows(days: list[int]) -> pa.Date32Array:
        of_values = np.array(days, np.int32)[reading_of_value]
        return pa.array(of_values, pa.date32(), mask=of_values == _NO_DAY).take(distinct.indices)

    counts = {kind: count for kind in Kind if (count := int(rows_of_value[kinds == kind.value].sum()))}
    examples = {
        kind: tuple(value[:_LONGEST] for value in spelled.take(np.flatnonzero(kinds == kind.value)[:3]).to_pylist())
        for kind in counts
    }
    month_first, day_first = [each.month_first for each in readings], [each.day_first for each in readings]
    layouts = frozenset(f"{column} {shape}" for shape in {reading.shape for reading in readings} if shape)
    ends = frozenset(reading.ends for reading in readings if reading.ends)
    days = days_of_rows(month_first)
    other_days = days if day_first == month_first else days_of_rows(day_first)
    return Dates(days, other_days, DateEvidence(counts, examples, layouts, ends))


def is_date(line: str) -> bool:
    return len(line) <= _LONGEST and _read_day(re.sub(_TIME_OF_DAY, r"\1\2 @ ", line)).kind >= Kind.PLAIN


def _without_time_of_day(values: pa.StringArray) -> pa.StringArray:
    """ISO and Unix times may all be distinct, so they have short cuts past the general pattern."""
    lengths = pc.binary_length(values)
    if (pc.max(lengths).as_py() or 0) <= 8:
        return values
    filled = values.filter(pc.greater(lengths, 0))
    if pc.all(pc.match_substring_regex(filled, r"^\d{4}-\d\d-\d\d($|[T ])")).as_py():
        return pc.utf8_slice_codeunits(values, 0, 10)
    for digits, in_a_day in ((10, 86_400), (13, 86_400_000)):
        if pc.all(pc.match_substring_regex(filled, rf"^1\d{{{digits - 1}}}$")).as_py():
            times = pc.if_else(pc.greater(lengths, 0), values, None).cast(pa.int64())
            return pc.multiply(pc.divide(times, in_a_day), in_a_day).cast(pa.string()).fill_null("")
    if pc.all(pc.match_substring_regex(filled, r"^[\d/.-]{0,10}$")).as_py():
        return values
    # The mark keeps a bare time of day from passing for an empty cell.
    return pc.replace_substring_regex(pc.utf8_slice_codeunits(values, 0, _LONGEST), _TIME_OF_DAY, r"\1\2 @ ")


@lru_cache(maxsize=2**16)
def _read_day(value: str) -> DateReading:
    value = value if value.isdecimal() else clean_one(value).lower()
    if value in MISSING:
        return DateReading(Kind.MISSING)
    if number := re.fullmatch(r"'?(-?\d+)(\.\d+)?( @.*)?", value):
        return _plain(_day_of_number(number[1]))
    numbers = re.findall(r"\d+", value)
    if len(numbers) == 2 and (month := month_in(value)):
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return _plain(_day(year, month, day))
    if not (parts := _NUMBERS.fullmatch(value)):
        return DateReading(Kind.UNREADABLE)
    first, separator, second, last = parts.groups()
    if len(first) == 4:
        return _plain(_day(first, second, last))
    month_first, day_first = _day(last, first, second), _day(last, second, first)
    if month_first == day_first:
        return _plain(day_first)
    ends = (int(first), int(last)) if len(last) == 2 else None
    kind = Kind.DAY_FIRST if month_first == _NO_DAY else Kind.MONTH_FIRST if day_first == _NO_DAY else Kind.EITHER
    return DateReading(kind, month_first, day_first, separator.join(["N", "N", "Y" * len(last)]), ends)


def _plain(day: int) -> DateReading:
    return DateReading(Kind.UNREADABLE if day == _NO_DAY else Kind.PLAIN, day, day)


def _day(year: str, month: str | int, day: str) -> int:
    if len(year) == 2:
        year = ("20" if 2000 + int(year) <= date.today().year + _YEARS_AHEAD else "19") + year
    try:
        return date(int(year), int(month), int(day)).toordinal() - _EPOCH if 1500 <= int(year) < 2200 else _NO_DAY
    except (ValueError, OverflowError):
        return _NO_DAY


def _day_of_number(digits: str) -> int:
    """20030219 with or without a time after it, Unix time in seconds down to nanoseconds, or Excel's day number."""
    if len(digits) in (8, 12, 14) and (day := _day(digits[:4], digits[4:6], digits[6:8])) != _NO_DAY:
        return day
    if len(digits) == 5 and int(digits) >= _EXCEL_EPOCH:
        day = int(digits) - _EXCEL_EPOCH
    elif len(digits) in (9, 10, 12, 13, 15, 16, 18, 19):
        day = int(digits) // (86_400 * 1000 ** ((len(digits) - 9) // 3))
    else:
        return _NO_DAY
    # A count that lands years ahead is some other kind of number.
    return day if day < time.time() / 86_400 + _YEARS_AHEAD * 365 else _NO_DAY
