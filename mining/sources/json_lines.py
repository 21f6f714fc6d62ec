"""JSON Lines: Arrow reads the blocks that are regular, and the others are read line by line."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json
from numpy.typing import NDArray

from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records, raw_record
from mining.sources.columns import find_date
from mining.sources.named_values import Gatherer, Malformed
from mining.sources.streams import whole_lines
from mining.text.compiled import compiled

_FIRST_BYTES = 2**17  # read line by line, to learn the names
_QUOTE, _BACKSLASH, _RETURN, _NEWLINE, _OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_LIST, _CLOSE_LIST = b'"\\\r\n{}[]'


def read_json_lines(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    gatherer = Gatherer(settings, place)
    for lines in whole_lines(blocks, place):
        if gatherer.columns is None:
            end = lines.find(b"\n", _FIRST_BYTES) + 1 or len(lines)
            yield from gatherer.gather(_parse_each(lines[:end]))
            lines = lines[end:]
        if records := _parse_block(lines, gatherer):
            gatherer.done += len(records.numbers)
            yield records
        else:
            yield from gatherer.gather(_parse_each(lines))


def _parse_each(lines: bytes) -> Iterator[Any]:
    for line in lines.splitlines():
        if _is_too_deep(line, len(line)):
            yield Malformed(f"nested more than {limits.JSON_DEPTH} deep", line.decode())
            continue
        try:
            yield json.loads(line.decode(), strict=False)
        except ValueError:
            yield Malformed("not valid JSON", line.decode().strip())


def _parse_block(lines: bytes, gatherer: Gatherer) -> Records | None:
    """The records, if each line is one object whose wanted values have the types that the first has."""
    columns, data = gatherer.columns, np.frombuffer(lines, np.uint8)
    ends = np.flatnonzero(data == _NEWLINE)
    count = len(ends)
    if not (columns and count) or not (data[ends[:-1] + 1] == _OPEN_OBJECT).all() or not _all_close_objects(data, ends):
        return None
    names = {at: columns.names[at] for at in columns.wanted}
    first = next(_parse_each(lines[: lines.find(b"\n") + 1]), None)
    if _is_too_deep(lines, int(np.diff(ends, prepend=0).max())) or not isinstance(first, dict):
        return None
    schema = _schema([name.split(".") for name in names.values()], first)
    others = "infer" if columns.date is None else "ignore"
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=others),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    has_new_dates = columns.date is None and find_date(table.column_names, gatherer.settings) is not None
    if len(table) != count or has_new_dates or any(table.column_names.count(name) != 1 for name in names.values()):
        return None
    if any("." in name and f'"{name}"'.encode() in lines for name in names.values()):
        return None  # the dot is part of a name here, and no path

    def records_at(positions: Positions) -> list[dict[str, Any]]:
        starts = np.append(0, ends)
        return [json.loads(lines[starts[at] : ends[at]]) for at in positions]

    values = {at: table[name].combine_chunks() for at, name in names.items()}
    if columns.date is not None and values[columns.date].null_count:
        undated = np.flatnonzero(values[columns.date].is_null())
        if any(map(gatherer.other_date, records_at(undated))):
            return None
    numbers = np.arange(count) + gatherer.done + 1
    return Records(columns, values, numbers, lambda positions: list(map(raw_record, records_at(positions))))


def _schema(paths: list[list[str]], example: Any) -> pa.Schema:
    fields = {}
    for name, *inner in paths:
        value = example.get(name) if isinstance(example, dict) else None
        if inner:
            fields[name] = pa.struct(_schema([path[1:] for path in paths if path[0] == name and path[1:]], value))
        else:
            fields[name] = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}.get(type(value), pa.string())
    return pa.schema(fields)


def _all_close_objects(data: NDArray[np.uint8], ends: NDArray[np.intp]) -> bool:
    return bool((data[ends - 1 - (data[ends - 1] == _RETURN)] == _CLOSE_OBJECT).all())


def _is_too_deep(lines: bytes, longest: int) -> bool:
    could_be = longest > 2 * limits.JSON_DEPTH
    return could_be and _deepest(np.frombuffer(lines, np.uint8)) > limits.JSON_DEPTH


@compiled
def _deepest(data: NDArray[np.uint8]) -> int:
    depth = deepest = 0
    in_string = escaped = False
    for byte in data:
        if byte == _NEWLINE:
            depth, in_string, escaped = 0, False, False
        elif in_string:
            in_string = escaped or byte != _QUOTE
            escaped = not escaped and byte == _BACKSLASH
        elif byte == _QUOTE:
            in_string = True
        else:
            depth += (byte == _OPEN_OBJECT) + (byte == _OPEN_LIST) - (byte == _CLOSE_OBJECT) - (byte == _CLOSE_LIST)
            deepest = max(deepest, depth)
    return deepest
