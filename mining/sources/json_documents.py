"""JSON arrays, and objects that wrap their records as NewsAPI's replies do. Arrays are streamed."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import ijson

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Records
from mining.sources.column_names import listed
from mining.sources.columns import find_text
from mining.sources.named_values import Gatherer
from mining.sources.notices import notify
from mining.sources.streams import peek

_WRAPPERS = (
    *("articles", "data", "items", "results", "records", "docs", "hits", "rows", "headlines", "news", "response"),
    "children",
)
_NOT_SPACE = re.compile(r"\S")
_AS_LINES = "save the records as JSON Lines, a flat object on each line."
_DECODER = json.JSONDecoder(strict=False)


def read_json(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    values = _values(blocks, place)
    return Gatherer(settings, place).gather(record for value in values for record in _unwrapped(value, settings, place))


def is_wrapper(line: bytes, settings: ReadingSettings) -> bool:
    """Whether this line is an object that holds many records. It may be cut short."""
    try:
        value = json.loads(line)
        return next(_unwrapped(value, settings, ""), None) is not value
    except InputError:
        return True
    except (ValueError, RecursionError):
        return re.search(rb'"articles":\s*\[', line) is not None


def _unwrapped(value: Any, settings: ReadingSettings, place: str) -> Iterator[Any]:
    """The records that a value holds: mostly just itself."""
    if isinstance(value, dict) and value.get("status") == "error" and "code" in value:
        raise InputError(f"{place}: this reply holds an error ({value['code']}) and no articles. Fetch it again.")
    held = _held_records(value, settings, place) if isinstance(value, dict) else None
    return iter([value] if held is None else held)


def _held_records(value: dict[str, Any], settings: ReadingSettings, place: str) -> Iterable[Any] | None:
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
            return inner if has_own_text else _with_its_like(inner, nested, settings, place)
        if (
            isinstance(inner, dict)
            and name in _WRAPPERS
            and (held := _held_records(inner, settings, place)) is not None
        ):
            return held
    if text is None and all(_are_records([inner], settings) for inner in value.values()):  # records by their ids
        return value.values()
    return None


def _with_its_like(first: list[Any], lists: dict[str, Any], settings: ReadingSettings, place: str) -> Iterable[Any]:
    """An object may hold a list of records for each day or outlet, and other lists beside them."""

    def names(records: list[Any]) -> set[str]:
        return {name for record in records[:10] if isinstance(record, dict) for name in record}

    chosen = []
    for name, other in lists.items():
        if other is first:
            chosen.append(other)
        elif isinstance(other, list) and _are_records(other, settings):
            if 2 * len(names(other) & names(first)) > len(names(first)) or not first:
                chosen.append(other)
            elif place:  # none while the format is being told
                notify(f"{place}: passing over the list {listed([name])}, whose records are of another kind.")
    return chain.from_iterable(chosen)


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


def _values(blocks: Iterator[bytes], place: str) -> Iterator[Any]:
    """The items of each top-level array, and each other top-level value."""
    head, blocks = peek(blocks, limits.RECORD_BYTES)
    try:
        if len(head) == limits.RECORD_BYTES:
            yield from _streamed(blocks, "item" if head.lstrip().startswith(b"[") else "", place)
            return
        text, end = head.decode(), 0
        while start := _NOT_SPACE.search(text, end):  # Python's own parser also takes the NaN that Python writes
            value, end = _DECODER.raw_decode(text, start.start())
            yield from value if isinstance(value, list) else [value]
    except (ValueError, RecursionError, ijson.JSONError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{place}: the JSON is invalid or truncated ({cause}). Mend it, or {_AS_LINES}") from None


def _streamed(blocks: Iterator[bytes], prefix: str, place: str) -> Iterator[Any]:
    values = ijson.sendable_list()
    parser = ijson.items_coro(values, prefix, multiple_values=True)
    size = commas = 0  # of the value that is still open
    for block in blocks:
        size, commas = size + len(block), commas + block.count(b",")
        if size > limits.JSON_OBJECT_BYTES or commas > limits.JSON_VALUES:
            limit = f"{limits.JSON_OBJECT_BYTES // limits.MB} MB or {limits.JSON_VALUES:,} values"
            raise InputError(f"{place}: one JSON object is over the limit of {limit}. Split it, or {_AS_LINES}")
        parser.send(block)
        if values:
            yield from values
            values.clear()
            size = commas = 0
    parser.close()
    yield from values
