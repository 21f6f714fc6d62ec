"""Merging the small files that nightly updates leave behind."""

from itertools import takewhile

import pyarrow as pa

from mining.store.folder import Folder
from mining.store.ledger import FileRows

_SMALL_FILES_ALLOWED = 8


def compact(out: Folder, parts: FileRows, path: str, full_size: int, *, sort_by: str | None = None) -> FileRows:
    """Merge the newest files into one at `path` if too many are small. Rows keep their order unless sorted."""
    due = _due(parts, full_size)
    if not due:
        return parts
    merged = pa.concat_tables(out.read_table(part) for part in due)
    out.write_table(path, merged.sort_by(sort_by) if sort_by else merged)
    return {part: rows for part, rows in parts.items() if part not in due} | {path: len(merged)}


def _due(parts: FileRows, full_size: int) -> list[str]:
    small = list(takewhile(lambda part: parts[part] < full_size // 2, reversed(parts)))[::-1]
    if len(small) <= _SMALL_FILES_ALLOWED:
        return []
    while sum(map(parts.__getitem__, small)) > 2 * full_size:
        small.pop(0)
    # A file waits until the newer ones outweigh it, so that each row is rewritten only a few times.
    while len(small) > 2 and parts[small[0]] > sum(parts[part] for part in small[1:]):
        small.pop(0)
    return small
