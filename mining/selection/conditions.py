"""Tests of a row's columns, checked against what is stored."""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.errors import InputError
from mining.selection.segments import Segment, StoredTable
from mining.store.commits import Snapshot
from mining.text.sentiment_labels import METHODS
from mining.text.strings import Mask, as_mask

Span = tuple[date, date]
"""The first and the last day, both included."""

_TEST = re.compile(r"([^=~<>]+?)\s*(!=|!~|<=|>=|==|=|~|<|>)(.*)", re.DOTALL)
_ORDER = {"<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?$"


class Condition(Protocol):
    @property
    def column(self) -> str | None:
        """The column that it tests, if it tests just one."""

    def holds(self, segment: Segment) -> Mask: ...


class Where(NamedTuple):
    """A column test as the user wrote it."""

    column: str
    operator: str
    value: str

    @classmethod
    def parse(cls, written: object) -> Where:
        if not (isinstance(written, str) and (parts := _TEST.fullmatch(written.encode(errors="replace").decode()))):
            raise InputError(f"where = {written!r}: write COLUMN=VALUE, or COLUMN~TEXT for a part of the value.")
        return cls(parts[1].strip(), parts[2].replace("==", "="), parts[3].strip())

    def __str__(self) -> str:
        return "".join(self)


@dataclass(frozen=True)
class ColumnTest:
    """Whether a column compares so with any of the values. Case is ignored, and an empty value is a missing one."""

    column: str
    operator: str
    values: tuple[Any, ...]

    @classmethod
    def of(cls, table: StoredTable, typed: str, operator: str, values: Sequence[str]) -> ColumnTest:
        column = table.column(typed)
        kind = table.schema.field(column).type
        return cls(column, operator, tuple(_value(Where(typed, operator, value), kind) for value in values))

    def holds(self, segment: Segment) -> Mask:
        cells = segment.column(self.column)
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
            cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells.fill_null("")))
        found = np.zeros(len(cells), np.bool_)
        for value in self.values:
            found |= as_mask(self._compare(cells, value).fill_null(False))
        return ~found if self.operator.startswith("!") else found

    def _compare(self, cells: pa.Array, value: Any) -> pa.BooleanArray:
        if value is None:
            return cells.is_null(nan_is_null=True)
        if self.operator.endswith("~"):
            return pc.match_substring(cells, value)
        if isinstance(value, float):
            if not pa.types.is_primitive(cells.type):  # kept columns are stored as text
                cells = pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None).cast(pa.float64())
            elif not pa.types.is_floating(cells.type):
                cells = cells.cast(pa.float64(), safe=False)
            value = pa.scalar(value, cells.type)
        first, last = value if isinstance(value, tuple) else (value, value)
        if self.operator in _ORDER:
            return pc.call_function(_ORDER[self.operator], [cells, last if self.operator in (">", "<=") else first])
        return pc.and_(pc.greater_equal(cells, first), pc.less_equal(cells, last))


@dataclass(frozen=True)
class Dated:
    column: str
    spans: tuple[Span, ...]  # in order, and apart

    def holds(self, segment: Segment) -> Mask:
        days = np.asarray(segment.column(self.column), "datetime64[D]")
        return self._overlaps(days, days)

    def may_hold(self, segment: Segment) -> bool:
        """Judged from the file's footer alone."""
        with segment.out.parquet(segment.path) as file:
            footer = file.metadata
        place = [footer.schema.column(i).path for i in range(footer.num_columns)].index(self.column)
        groups = [footer.row_group(group).column(place).statistics for group in range(footer.num_row_groups)]
        ends = [(dates.min, dates.max) for dates in groups if dates is not None and dates.has_min_max]
        return bool(self._overlaps(*np.array(ends, "datetime64[D]").reshape(-1, 2).T).any())

    def _overlaps(self, firsts: NDArray[np.datetime64], lasts: NDArray[np.datetime64]) -> Mask:
        starts, ends = np.array(self.spans, "datetime64[D]").reshape(-1, 2).T
        return np.asarray(ends.searchsorted(firsts) < starts.searchsorted(lasts, "right"))


@dataclass(frozen=True)
class Signed:
    column: str
    sign: int

    def holds(self, segment: Segment) -> Mask:
        (method,) = (method for method in METHODS.values() if method.column == self.column)
        return np.asarray(method.signs(np.asarray(segment.column(self.column))) == self.sign)


@dataclass(frozen=True)
class InStories:
    column: ClassVar[None] = None

    positions: NDArray[np.int64]  # in `documents`, ascending
    stories: NDArray[np.int32]  # of each

    @classmethod
    def of(cls, snapshot: Snapshot, stories: Sequence[int] | None = None) -> InStories:
        """By default, in any story."""
        files = (snapshot.out.read_table(path, ["position", "story"]) for path in snapshot.files("story_members"))
        chosen = (rows if stories is None else rows.filter(np.isin(rows["story"], stories)) for rows in files)
        members = pa.concat_tables(chosen).sort_by("position")
        return cls(np.asarray(members["position"]), np.asarray(members["story"]))

    def holds(self, segment: Segment) -> Mask:
        return np.asarray(self.story_of_each(segment) >= 0)

    def story_of_each(self, segment: Segment) -> NDArray[np.int32]:
        """For a file of `documents`; -1 where a row is in none of the stories."""
        within = slice(*self.positions.searchsorted([segment.start, segment.start + segment.size]))
        stories = np.full(segment.size, -1, np.int32)
        stories[self.positions[within] - segment.start] = self.stories[within]
        return stories


def span_of(name: str, given: object) -> Span:
    """The first and last day of a year, a month or a day."""
    written = given.isoformat()[:10] if isinstance(given, date) else str(given).strip()
    written = written.removesuffix(" 00:00:00")  # as pandas writes a day
    mistake = InputError(f'{name} = "{given}": give a day, month or year, such as 2008-09-15, 2008-09 or 2008.')
    if not (parts := re.fullmatch(r"(\d{4})(?:-?(\d\d)(?:-?(\d\d))?)?", written)):
        raise mistake
    year, month, day = int(parts[1]), parts[2], parts[3]
    try:
        last_month = int(month or 12)
        last_day = int(day or calendar.monthrange(year, last_month)[1])
        return date(year, int(month or 1), int(day or 1)), date(year, last_month, last_day)
    except ValueError:
        raise mistake from None


def _value(test: Where, kind: pa.DataType) -> Any:
    """What the cells of a column of this kind are compared with."""
    written, is_number = test.value, re.fullmatch(_NUMBER, test.value)
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if not written and test.operator not in ("=", "!="):
        raise InputError(f'where = "{test}": give a value after the {test.operator}.')
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return float(written) if is_number and test.operator in _ORDER else pc.utf8_lower(written).as_py()
    if pa.types.is_nested(kind):
        raise InputError(f'where = "{test}": {test.column} holds lists, which cannot be tested.')
    if test.operator.endswith("~"):
        raise InputError(f'where = "{test}": {test.column} is not text. Use =, !=, < or >.')
    if not written:
        return None
    if pa.types.is_date(kind):
        return span_of(test.column, written)
    if pa.types.is_boolean(kind):
        if written.lower() not in ("true", "false"):
            raise InputError(f'where = "{test}": {test.column} is true or false.')
        return written.lower() == "true"
    if not is_number:
        raise InputError(f'where = "{test}": {test.column} holds numbers.')
    return float(written)
