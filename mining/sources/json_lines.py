"""JSON Lines: Arrow reads the blocks that are regular, and the others are read line by line."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json
from numpy.typing import NDArray

from mining.sources import limits
from mining.sources.batches import Positions, Records
from mining.sources.cells import raw_record
from mining.sources.named_values import Gatherer, Malformed, as_record
from mining.sources.streams import whole_lines
from mining.text.compiled import compiled

FIRST_BYTES = 2**17  # read line by line, to learn the names
_QUOTE, _BACKSLASH, _COLON, _RETURN, _NEWLINE, _OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_LIST, _CLOSE_LIST = b'"\\:\r\n{}[]'
_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def read_json_lines(blocks: Iterator[bytes], gatherer: Gatherer) -> Iterator[Records]:
    for lines in whole_lines(blocks, gatherer.place):
        if gatherer.columns is None:
            end = lines.find(b"\n", FIRST_BYTES) + 1 or len(lines)
            yield from gatherer.gather_some(_parse_each(lines[:end]))
            lines = lines[end:]
        if records := _parse_block(lines, gatherer):
            gatherer.done += len(records.numbers)
            yield records
        else:
            yield from gatherer.gather_some(_parse_each(lines))
    gatherer.finish()


def _parse_each(lines: bytes) -> Iterator[Any]:
    for line in lines.splitlines():
        if len(line) > 2 * limits.JSON_DEPTH and _survey(np.frombuffer(line, np.uint8), 1)[1] > limits.JSON_DEPTH:
            yield Malformed(f"nested more than {limits.JSON_DEPTH} deep", line.decode())
            continue
        try:
            yield json.loads(line.decode(), strict=False)
        except ValueError:
            yield Malformed("not valid JSON", line.decode().strip())


def _parse_block(lines: bytes, gatherer: Gatherer) -> Records | None:
    """The records, if each line is one object and each wanted value keeps to one type."""
    data = np.frombuffer(lines, np.uint8)
    ends = np.flatnonzero(data == _NEWLINE)
    starts, count = np.append(0, ends[:-1] + 1), len(ends)
    if not (gatherer.columns and count and (data[starts] == _OPEN_OBJECT).all() and _all_close_objects(data, ends)):
        return None
    shapes, depth = _survey(data, count)
    if depth > limits.JSON_DEPTH:
        return None
    example: dict[str, Any] = {}  # a value for every name in the block
    for at in np.unique(shapes, return_index=True)[1].tolist():
        if not isinstance(record := as_record(next(_parse_each(lines[starts[at] : ends[at]]))), dict):
            return None
        example |= {name: value for name, value in record.items() if example.get(name) is None}
    columns = gatherer.columns_among(example)
    names = {at: columns.names[at] for at in columns.wanted if columns.names[at] in example}
    types = {tuple(name.split(".")): _TYPES.get(type(example[name]), pa.string()) for name in names.values()}
    if any("." in name and f'"{name}"'.encode() in lines for name in names.values()):
        return None  # the dot is part of a name here, and no path
    if any(isinstance(example.get(columns.names[at]), bool) for at in columns.texts[0]):
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
            pyarrow.json.ParseOptions(explicit_schema=_schema(types), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    if len(table) != count:
        return None
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()

    def raw(positions: Positions) -> list[str]:
        records = (as_record(json.loads(lines[starts[at] : ends[at]])) for at in positions)
        return [raw_record(record) for record in records if isinstance(record, dict)]

    values = dict.fromkeys(columns.wanted, pa.nulls(count, pa.string()))
    values |= {at: table[name].combine_chunks() for at, name in names.items() if name in table.column_names}
    return Records(columns, values, np.arange(count) + gatherer.done + 1, raw)


def _schema(types: dict[tuple[str, ...], pa.DataType]) -> pa.Schema:
    fields = {}
    for name, *_ in types:
        inner = {path[1:]: kind for path, kind in types.items() if path[0] == name and path[1:]}
        fields[name] = pa.struct(_schema(inner)) if inner else types[(name,)]
    return pa.schema(fields)


def _all_close_objects(data: NDArray[np.uint8], ends: NDArray[np.intp]) -> bool:
    return bool((data[ends - 1 - (data[ends - 1] == _RETURN)] == _CLOSE_OBJECT).all())


@compiled
def _survey(data: NDArray[np.uint8], lines: int) -> tuple[NDArray[np.int64], int]:
    """For each line a hash of its keys, those within lists aside; and the deepest nesting."""
    shapes = np.zeros(lines, np.int64)
    line = depth = lists = deepest = opened = closed = at = 0
    while at < len(data):
        byte = data[at]
        if byte == _QUOTE:
            opened = at = at + 1
            while at < len(data) and data[at] != _QUOTE and data[at] != _NEWLINE:
                at += 2 if data[at] == _BACKSLASH and at + 1 < len(data) and data[at + 1] != _NEWLINE else 1
            closed = at
            if at < len(data) and data[at] == _NEWLINE:
                continue
        elif byte == _NEWLINE:
            line, depth, lists = line + 1, 0, 0
        elif byte == _COLON and lists == 0:
            shape = shapes[line] * 1_000_003 + depth
            for letter in range(opened, closed):
                shape = shape * 1_000_003 + data[letter]
            shapes[line] = shape
        else:
            lists += int(byte == _OPEN_LIST) - int(byte == _CLOSE_LIST)
            depth += int(byte == _OPEN_OBJECT) - int(byte == _CLOSE_OBJECT)
            deepest = max(deepest, depth + lists)
        at += 1
    return shapes, deepest
