"""JSON arrays, and objects that wrap their records as NewsAPI's replies do. Arrays are streamed."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

import ijson

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Records
from mining.sources.columns import find_text
from mining.sources.named_values import Gatherer

_WRAPPERS = ("articles", "data", "items", "results", "records", "docs", "hits", "rows", "headlines", "news", "response")
_PIECE_BYTES = 2**16


def read_json(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    parser = _Parser(blocks, place)
    records = (record for value in parser.values() for record in _unwrapped(value, settings, place))
    try:
        yield from Gatherer(settings, place).gather(records)
    except (ijson.JSONError, UnicodeError) as error:
        cause = str(error).removeprefix("b'").replace("\\n", "\n").splitlines()[0]
        raise InputError(
            f"{place}: the JSON is invalid or truncated before byte {parser.position:,} ({cause}). Save it again."
        ) from error


def is_wrapper(line: bytes, settings: ReadingSettings) -> bool:
    """Whether this line is an object that holds many records."""
    try:
        value = json.loads(line)
        return next(_unwrapped(value, settings, ""), None) is not value
    except InputError:
        return True
    except (ValueError, RecursionError):
        return False


def _unwrapped(value: Any, settings: ReadingSettings, place: str) -> Iterator[Any]:
    """The records that a value holds: mostly just itself."""
    if isinstance(value, dict) and value.get("status") == "error" and "code" in value:
        raise InputError(f"{place}: this reply holds an error ({value['code']}) and no articles. Fetch it again.")
    held = _held_records(value, settings) if isinstance(value, dict) else None
    return iter([value] if held is None else held)


def _held_records(value: dict[str, Any], settings: ReadingSettings) -> Iterable[Any] | None:
    nested = {name: inner for name, inner in value.items() if isinstance(inner, list | dict)}
    if not nested:
        return None
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas' orient="split"
        names = [str(name) for name in value["columns"]]
        return (dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in value["data"])
    text = find_text(list(value), settings)
    if text is not None and len(nested) == len(value) and (rows := _rows_of_columns(value)) is not None:
        return rows

    has_own_text = text is not None and list(value)[text] not in nested
    for name, inner in nested.items():
        # A record may list related articles, so beside a title only the usual names are taken for the content.
        if has_own_text and name not in ("articles", "items"):
            continue
        if isinstance(inner, list) and (name in _WRAPPERS or (text is None and _are_records(inner, settings))):
            return inner
        if isinstance(inner, dict) and name in _WRAPPERS and (held := _held_records(inner, settings)) is not None:
            return held
    if text is None and all(_are_records([inner], settings) for inner in value.values()):  # records by their ids
        return value.values()
    return None


def _are_records(values: list[Any], settings: ReadingSettings) -> bool:
    return any(isinstance(value, dict) and find_text(list(value), settings) is not None for value in values[:10])


def _rows_of_columns(columns: dict[str, Any]) -> Iterator[dict[str, Any]] | None:
    """pandas' default layout, {"title": {"0": ...}}, or a list for each column."""
    first = next(iter(columns.values()))
    if any(type(column) is not type(first) or len(column) != len(first) for column in columns.values()):
        return None
    if isinstance(first, dict):
        is_indexed = all(column.keys() == first.keys() for column in columns.values())
        return ({name: column[key] for name, column in columns.items()} for key in first) if is_indexed else None
    if any(isinstance(cell, dict) for cell in first):
        return None
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


class _Parser:
    """Builds values from ijson's events, within the limits on nesting and size."""

    def __init__(self, blocks: Iterator[bytes], place: str) -> None:
        self.blocks, self.place = blocks, place
        self.block = io.BytesIO()
        self.position = self.value_start = self.token_start = 0

    def read(self, size: int) -> bytes:
        if self.position - self.token_start > limits.RECORD_BYTES:
            raise self._too_large(f"a value is longer than the limit of {limits.RECORD_BYTES // limits.MB} MB")
        if self.position - self.value_start > limits.JSON_OBJECT_BYTES:
            raise self._too_large(f"one object is larger than the limit of {limits.JSON_OBJECT_BYTES // limits.MB} MB")
        while size and self.block.tell() == len(self.block.getvalue()) and (block := next(self.blocks, None)):
            self.block = io.BytesIO(block)
        piece = self.block.read(size)
        self.position += len(piece)
        return piece

    def values(self) -> Iterator[Any]:
        """The items of each top-level array, and each other top-level value."""
        builder, depth, base, events = ijson.ObjectBuilder(), 0, 0, 0
        for event, value in ijson.basic_parse(self, buf_size=_PIECE_BYTES, multiple_values=True, use_float=True):
            self.token_start = self.position
            if event in ("start_map", "start_array"):
                depth += 1
                if depth > limits.JSON_DEPTH:
                    raise self._too_large(f"its nesting is deeper than the limit of {limits.JSON_DEPTH}")
                if depth == 1 and (base := int(event == "start_array")):
                    continue
            elif event in ("end_map", "end_array"):
                depth -= 1
                if depth < base:
                    base = 0
                    continue
            builder.event(event, value)
            events += 1
            if depth == base:
                yield builder.value
                builder, events, self.value_start = ijson.ObjectBuilder(), 0, self.position
            elif events > limits.JSON_VALUES:
                raise self._too_large(f"one object holds more than the limit of {limits.JSON_VALUES:,} keys and values")

    def _too_large(self, fault: str) -> InputError:
        return InputError(f"{self.place}: {fault}. Save the records as JSON Lines, a flat object on each line.")
