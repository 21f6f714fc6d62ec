"""Rows on their way into `documents`, with the hashes by which they are judged."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.corpus.columns import CLEANED, from_cleaned
from mining.ingest.rows import DETAILS
from mining.store.ledger import FileRows
from mining.text.cleaning import clean
from mining.text.habits import Habits
from mining.text.hashing import chain_each, hash_64, hash_128
from mining.text.strings import Mask

ROW_BITS = 24
"""A row's place is its block's number above its own, so places order all of a run's rows."""
UNDATED = 2**22 - 1

_DAYS_BEFORE_1970 = 2**20

Ledgers = dict[str, FileRows]


def hash_rows(rows: pa.Table, kept: tuple[str, ...], habits: Habits | None = None) -> pa.Table:
    """Hashes of each row's `text`, of its `content` (text, day and kept columns), and of what `repeats` match.

    Given `habits`, also the `bare_text` and `outlet` that the rows will be stored with. These stay out of the rows
    until they are judged, since which article a row is must not depend on what has been learned.
    """
    texts = rows["text"].combine_chunks()
    cleaned = clean(texts)
    text, check = hash_128(cleaned)
    unwrapped = habits.unwrap(rows, cleaned) if habits else {}
    if unwrapped:
        unwrapped[CLEANED] = pc.coalesce(unwrapped["bare_text"], from_cleaned(cleaned, texts))
    repeats, repeats_check = text, check
    bare = unwrapped.get("bare_text", rows["bare_text"].combine_chunks() if "bare_text" in rows.column_names else None)
    if bare is not None and bare.null_count < len(rows):
        is_cut, repeats, repeats_check = np.asarray(bare.is_valid()), text.copy(), check.copy()
        repeats[is_cut], repeats_check[is_cut] = hash_128(bare.drop_null())
    details = days_of(rows).astype(np.uint64)
    for name in kept:
        if name.lower() not in DETAILS:
            details = chain_each(details, hash_64(rows[name].combine_chunks()))
    content = chain_each(text, details)
    hashes = {"text": text, "content": content, "check": check, "repeats": repeats, "repeats_check": repeats_check}
    return pa.table(hashes | unwrapped)


def days_of(rows: pa.Table) -> NDArray[np.int32]:
    """Positive, and in the order of the dates, with undated rows last."""
    days = rows["date"].cast(pa.int32()).fill_null(UNDATED - _DAYS_BEFORE_1970)
    return np.asarray(np.asarray(days) + _DAYS_BEFORE_1970, np.int32)


def first_places(blocks: int) -> list[int]:
    return [index << ROW_BITS for index in range(blocks)]


@dataclass(frozen=True)
class RowBlock:
    index: int
    rows: pa.Table
    marks: pa.Table  # from `hash_rows`; stored rows have some more

    @property
    def places(self) -> NDArray[np.int64]:
        return np.arange(len(self.rows)) + (self.index << ROW_BITS)

    @property
    def rows_to_store(self) -> pa.Table:
        if "bare_text" not in self.marks.column_names:
            return self.rows
        columns = dict(zip(self.rows.column_names, self.rows.columns, strict=True))
        return pa.table(columns | {name: self.marks[name] for name in ("outlet", "bare_text", CLEANED)})

    def mark(self, name: str, default: int | None = None) -> NDArray[Any]:
        if default is not None and name not in self.marks.column_names:
            return np.full(len(self.rows), default, np.int8)
        return np.asarray(self.marks[name])

    def where(self, wanted: Mask) -> RowBlock:
        return self if wanted.all() else RowBlock(self.index, self.rows.filter(wanted), self.marks.filter(wanted))

    def flagged(self, places: Any) -> Mask:
        flags = np.zeros(len(self.rows), np.bool_)
        flags[np.asarray(places) - (self.index << ROW_BITS)] = True
        return flags


def sorted_by_key(entries: dict[str, Any]) -> pa.Table:
    return pa.table(entries).take(np.argsort(entries["key"]))


def in_runs(keys: NDArray[np.uint64]) -> Mask:
    """Which of these sorted keys occur more than once."""
    repeats = np.zeros(len(keys) + 1, np.bool_)
    repeats[1:-1] = keys[1:] == keys[:-1]
    return repeats[1:] | repeats[:-1]
