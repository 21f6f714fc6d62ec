"""JSON arrays, and objects that wrap their records as NewsAPI's replies do. Arrays are streamed."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Records
from mining.sources.columns import find_text, listed
from mining.sources.named_values import Gatherer
from mining.sources.notices import notify

_WRAPPERS = (
    "articles",
    "data",
    "items",
    "results",
    "records",
    "docs",
    "hits",
    "rows",
    "headlines",
    "news",
    "response",
    "children",
)
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False)


def read_json(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    values = _Parser(blocks, place).values()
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


class _Parser:
    """Decodes one value at a time from a window on the text, which grows only to hold a larger value."""

    def __init__(self, blocks: Iterator[bytes], place: str) -> None:
        self.blocks, self.place = blocks, place
        self.window, self.at = "", 0
        self.lines_before = 0

    def values(self) -> Iterator[Any]:
        """The items of each top-level array, and each other top-level value."""
        while self._next_character():
            if not self._take("["):
                yield self._value()
            elif not self._take("]"):
                yield self._value()
                while self._take(","):
                    yield self._value()
                if not self._take("]"):
                    raise self._invalid("Expecting ',' or ']'", self.at)

    def _value(self) -> Any:
        self._next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.window, self.at)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self.window) - 16
                if not (may_go_on and self._read_more()):
                    raise self._invalid(error.msg, error.pos) from None
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise self._invalid("A number has too many digits", self.at) from None
            else:
                if end < len(self.window) or not self._read_more():  # a number could go on
                    break
        if end - self.at > 2 * limits.JSON_DEPTH and _is_too_deep(value):
            raise self._too_deep()
        self.at = end
        return value

    def _take(self, character: str) -> bool:
        found = self._next_character() == character
        self.at += found
        return found

    def _next_character(self) -> str:
        while not (found := _NOT_SPACE.search(self.window, self.at)):
            self.at = len(self.window)
            if not self._read_more():
                return ""
        self.at = found.start()
        return found[0]

    def _read_more(self) -> bool:
        """At least double what is left of the window, so that decoding it again and again takes linear time."""
        left = len(self.window) - self.at
        if left >= limits.JSON_OBJECT_BYTES:
            raise self._too_large(f"one value is larger than the limit of {limits.JSON_OBJECT_BYTES // limits.MB} MB")
        more = ""
        while (
            len(more) <= min(left, limits.JSON_OBJECT_BYTES - left) and (block := next(self.blocks, None)) is not None
        ):
            more += block.decode()
        if more:
            self.lines_before += self.window.count("\n", 0, self.at)
            self.window, self.at = self.window[self.at :] + more, 0
        if left > limits.BATCH_BYTES and sum(map(self.window.count, ",[{")) > limits.JSON_VALUES:
            raise self._too_large(f"one object holds more than the limit of {limits.JSON_VALUES:,} values")
        return bool(more)

    def _invalid(self, cause: str, position: int) -> InputError:
        line = self.lines_before + self.window.count("\n", 0, position) + 1
        near = listed([self.window[max(position - 30, 0) : position + 30]])
        return InputError(
            f"{self.place}, line {line:,}: the JSON is invalid or truncated near {near} ({cause}). "
            "Mend it there, or save it again."
        )

    def _too_deep(self) -> InputError:
        return self._too_large(f"its nesting is deeper than the limit of {limits.JSON_DEPTH}")

    def _too_large(self, fault: str) -> InputError:
        return InputError(f"{self.place}: {fault}. Save the records as JSON Lines, a flat object on each line.")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        nested = [held.values() if isinstance(held, dict) else held for held in level if isinstance(held, dict | list)]
        if not nested:
            return False
        level = [inner for held in nested for inner in held]
    return True
