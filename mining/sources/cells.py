"""Values of any type as text, and the values that a cell has nested or printed in it."""

import ast
import html
import json
import math
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.sources.column_names import INNER_TEXT
from mining.text.strings import bytes_and_offsets, matches

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "\\n", "[]", "{}"})
NO_TITLE = "[no title]"

_PRINTED = r"""(?s)^(b'.*'|b".*"|[\[(]\s*(([bu]?['"]|\{['"]).*)?[\])]|\{\s*(u?['"].*)?\})$"""
_STRAY_BACKSLASH = re.compile(r"""(\\[\\'"nrtxuU])|\\""")  # which Python's parser would warn of
_GKG_EXTRAS = ("extras", "v2extrasxml")
_parsing = threading.Lock()  # Python 3.11's ast module miscounts its depth if two threads are in it


class Inner(NamedTuple):
    """A value nested in another column's cells."""

    parent: int
    keys: tuple[str, ...]
    is_tag: bool = False  # GDELT writes <KEY>value</KEY>


def as_strings(values: pa.Array) -> pa.StringArray:
    if pa.types.is_nested(values.type):
        return strings_of(values.to_pylist(maps_as_pydicts="lossy"))
    return values.cast(pa.string())


def strings_of(values: Sequence[Any]) -> pa.StringArray:
    """Python values of any type as text."""
    if isinstance(values, pa.StringArray):
        return values
    try:
        return pa.array(values, pa.string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError):
        return pa.array([None if value is None else storable(as_text(value)) for value in values], pa.string())


def as_text(value: object) -> str:
    if isinstance(value, dict | list | tuple | bool | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=_listed_or_printed, skipkeys=True)
    if isinstance(value, float) and (value.is_integer() or math.isnan(value)):
        return "" if math.isnan(value) else str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def raw_record(record: Mapping[str, Any]) -> str:
    """A record of named values as JSON, or "" if it holds nothing."""
    return as_text(dict(record)) if any(as_text(value).strip() for value in record.values()) else ""


def storable(text: str) -> str:
    """Half of a surrogate pair, as in a tweet cut short, has no UTF-8 form."""
    return text.encode(errors="backslashreplace").decode()


def empty_as_null(values: pa.StringArray) -> pa.StringArray:
    return pc.if_else(pc.equal(values, ""), None, values)


def filled(cells: Iterable[str | None]) -> list[str]:
    return [cell for cell in cells if cell and cell.strip().lower() not in MISSING]


def flattened(record: dict[Any, Any], keys: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    flat = {}
    for key, value in record.items():
        path = (*keys, str(key)[:200])
        flat.update(flattened(value, path) if isinstance(value, dict) else {path: value})
    return flat


def inner_columns(
    names: Sequence[str], at: int, examples: Callable[[int], Sequence[str]] | None
) -> dict[str, tuple[Inner, bool]]:
    """The values nested in a column's first cells, by name, and whether any of those cells fills each."""
    if names[at].lower() in _GKG_EXTRAS and "GKGRECORDID" in names:
        title, published = "PAGE_TITLE", "PAGE_PRECISEPUBTIMESTAMP"
        return {tag: (Inner(at, (tag,), is_tag=True), tag == title) for tag in (title, published)}
    cells = examples(at) if examples else []
    records = [record for cell in cells if cell.startswith("{") and isinstance(record := _evaluated(cell), dict)]
    found: dict[tuple[str, ...], bool] = {}
    for record in records if 2 * len(records) > len(cells) else []:
        for keys, value in flattened(record).items():
            found[keys] = found.get(keys, False) or bool(filled([as_text(value)]))
    return {".".join((names[at], *keys)): (Inner(at, keys), is_filled) for keys, is_filled in found.items()}


def inner_values(cells: pa.Array, inner: Inner) -> pa.Array:
    if inner.is_tag:
        (tag,) = inner.keys
        found = pc.struct_field(pc.extract_regex(as_strings(cells), f"<{tag}>(?P<value>.*?)</{tag}>"), 0)
        absent = NO_TITLE if tag == "PAGE_TITLE" else None
        return strings_of([html.unescape(value) if value else absent for value in found.to_pylist()])
    if pa.types.is_struct(cells.type):
        with suppress(pa.ArrowException):  # a map within it has no fields
            return pc.struct_field(cells, list(inner.keys))

    def pick(cell: str) -> Any:
        value = _evaluated(cell) if cell.startswith("{") else cell
        if isinstance(value, dict):
            return flattened(value).get(inner.keys)
        return cell if inner.keys[-1] in INNER_TEXT and not cell.startswith("{") else None

    distinct = as_strings(cells).dictionary_encode()
    return strings_of([pick(cell) for cell in distinct.dictionary.to_pylist()]).take(distinct.indices)


def unprinted(texts: pa.StringArray) -> pa.StringArray:
    """Each text, or what it holds if it is a printed value such as b'Rain', ['Rain'] or {'main': 'Rain'}."""
    data, offsets = bytes_and_offsets(texts)
    if len(data) < 2:
        return texts
    doubtful = np.flatnonzero(_LAST_BYTES.take(data.take(offsets[1:] - 1, mode="clip")))
    doubtful = doubtful[_FIRST_BYTES[data.take(offsets[doubtful], mode="clip")]]
    printed = doubtful[matches(texts.take(doubtful).fill_null(""), _PRINTED)] if len(doubtful) else doubtful
    if not len(printed):
        return texts
    mask = np.zeros(len(texts), np.bool_)
    mask[printed] = True
    return pc.replace_with_mask(texts, mask, strings_of(list(map(_text_in, texts.take(printed).to_pylist()))))


def byte_set(members: bytes) -> Any:
    """A table to look bytes up in."""
    return np.isin(np.arange(256), list(members))


_FIRST_BYTES, _LAST_BYTES = byte_set(b"b[({"), byte_set(b"'\"]})")


def _text_in(cell: str) -> str:
    value = _evaluated(cell)
    if not isinstance(value, dict | bytes | list | tuple):
        return cell
    parts = value if isinstance(value, list | tuple) else [value]
    return " ".join(filter(None, (as_text(_main_value(part)).strip() for part in parts)))


def _main_value(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    return next((part[key] for key in (*INNER_TEXT, "headline") if isinstance(part.get(key), str)), None)


def _evaluated(cell: str) -> Any:
    """The value that JSON or Python wrote this way, or None. Nothing is run."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with _parsing, suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return _literal(ast.parse(_STRAY_BACKSLASH.sub(lambda found: found[1] or r"\\", cell), mode="eval").body)
    return None


def _literal(node: ast.expr) -> Any:
    """Within a dict, what is no literal, such as nan or Timestamp(...), is None."""
    if isinstance(node, ast.Dict):
        return {_literal(key): _literal(value) for key, value in zip(node.keys, node.values, strict=True) if key}
    try:
        return ast.literal_eval(node)
    except ValueError:
        return None


def _listed_or_printed(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else as_text(value)
