"""Deciding which rows are articles that OUT lacks. Every row of every file is a sighting of some article.

Sightings with the same text, day and kept columns may be of one article or of several. There are as many as there
must be: as many as one file lists, and one for each outlet, page or id that tells them apart. A sighting that raises
that number is a new article. What a file does not say, such as the outlet, tells nothing apart.

The ledger has an entry for every sighting that has been counted.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy, together
from mining.engine.shuffling import KeyRange
from mining.engine.storage import Storage
from mining.ingest.blocks import ROW_BITS, RowBlock, first_places, in_runs, sorted_by_key
from mining.ingest.identifiers import Named
from mining.ingest.links import Links
from mining.store.ledger import FileRows, Ledger, all_parts
from mining.text.hashing import Hashes, hash_64
from mining.text.strings import Mask

if TYPE_CHECKING:
    import pandas as pd

LEDGER = "ledgers/sightings"
OPEN = -1
"""In the mark `fate`, by which stored rows keep theirs: for a row that is to be judged."""

_STORED = ["key", "check", "origin", "outlet", "page", "id", "is_echo"]
_EARLIER = -1  # stands for the file and the place of a stored sighting


class Fate(IntEnum):
    ADDED = 0
    PASSED_OVER = 1
    COUNTED_BEFORE = 2  # when the same file was read on an earlier night


@dataclass(frozen=True)
class Sighted:
    fates: list[Lazy]  # an array for each block
    by_block: NDArray[np.int64]  # rows, by fate
    by_source: NDArray[np.int64]  # likewise
    undated: NDArray[np.int64]  # added rows, by source
    ledger: FileRows


def match(
    blocks: list[Lazy],
    named: list[Lazy] | None,
    files: NDArray[np.int32],
    origins: Hashes,
    stored: Ledger,
    storage: Storage,
    workspace: Workspace,
) -> Sighted:
    """`files` numbers the file that each source is part of, and `origins` has that file's lasting identity."""
    items = [together(block, named[index] if named else None) for index, block in enumerate(blocks)]
    _, ranges = storage.shuffle_by_key(_send, items, label="hash rows")
    starts, context = first_places(len(blocks)), (workspace, stored, files, origins, len(blocks))
    judged, answers = storage.shuffle(_judge, ranges, *context, by="place", starts=starts, label="match rows")
    by_block, by_source, undated = (np.sum([each[at] for each in judged], axis=0) for at in range(3))
    fates = [Lazy(_fates, block, answer) for block, answer in zip(blocks, answers, strict=True)]
    return Sighted(fates, by_block, by_source, undated, all_parts(parts for *_, parts in judged))


def _send(item: tuple[RowBlock, Named | None]) -> tuple[pa.Table, None]:
    block, named = item
    rows, nothing = block.rows, np.zeros(len(block.rows), np.bool_)
    named = named or Named(nothing, nothing, nothing)
    entries = {
        "key": block.mark("content"),
        "check": block.mark("check").astype(np.uint32),
        "outlet": _labels(rows["outlet"], pc.utf8_lower),
        "page": _labels(rows["link"], lambda links: Links(links).page),
        "id": _labels(rows["id"], lambda ids: ids) * named.has_real_id,
        "is_echo": named.is_echo,
        "is_known": named.is_known,
        "is_undated": rows["date"].is_null(),
        "fate": block.mark("fate", OPEN),
        "source": rows["source"],
        "place": block.places,
    }
    return sorted_by_key(entries), None


def _labels(values: pa.ChunkedArray, compared: Any) -> NDArray[np.uint32]:
    """0 where there is no value, since that is the hash of nothing."""
    if values.null_count == len(values):
        return np.zeros(len(values), np.uint32)
    return hash_64(pa.chunked_array(compared(values)).combine_chunks()).astype(np.uint32)


def _judge(
    keys: KeyRange, workspace: Workspace, stored: Ledger, files: NDArray[np.int32], origins: Hashes, blocks: int
) -> tuple[pa.Table, tuple[Any, ...]]:
    """The fates of the rows that are not added, with the totals and the ledger's new file."""
    new = pa.concat_tables(keys.entries)
    new = new.take(np.argsort(np.asarray(new["key"]), kind="stable"))
    contents, sources, places = (np.asarray(new[name]) for name in ("key", "source", "place"))
    new = new.append_column("origin", pa.array(origins[sources])).append_column("file", pa.array(files[sources]))
    old = pa.concat_tables([new.select(_STORED)[:0], *stored.lookup(contents)])

    # Rows that are alike only within one file, which is nearly all of them, need no thought.
    repeated = np.flatnonzero(in_runs(contents))
    meet = (np.diff(contents[repeated]) == 0) & (np.diff(files[sources[repeated]]) != 0)
    met = pa.array(np.concatenate([old["key"], contents[repeated[1:][meet]]]))
    contested = np.asarray(pc.is_in(contents, met)) if len(met) else np.zeros(len(new), np.bool_)
    fates = np.asarray(new["is_known"]).astype(np.int8)
    if contested.any():
        fates[contested] = _settle(new.filter(contested), old)
    fates = np.where(np.asarray(new["fate"]) == OPEN, fates, new["fate"])

    def by_fate(numbers: NDArray[Any], size: int) -> NDArray[np.int64]:
        return np.bincount(numbers * len(Fate) + fates, minlength=size * len(Fate)).reshape(size, len(Fate))

    undated = np.bincount(sources[np.asarray(new["is_undated"]) & (fates == Fate.ADDED)], minlength=len(files))
    entries = new.select(_STORED).filter(fates != Fate.COUNTED_BEFORE)
    written = workspace.write_part(LEDGER, keys.index, entries) if len(entries) else {}
    answers = pa.table({"place": places, "fate": fates}).filter(fates != Fate.ADDED).sort_by("place")
    return answers, (by_fate(places >> ROW_BITS, blocks), by_fate(sources, len(files)), undated, written)


def _settle(new: pa.Table, old: pa.Table) -> NDArray[np.int8]:
    """The fates of sightings that are like some from another file or night."""
    for name, value in {"is_known": False, "place": _EARLIER, "file": _EARLIER}.items():
        old = old.append_column(name, pa.repeat(pa.scalar(value, new[name].type), len(old)))
    rows = pa.concat_tables([new.select(old.column_names), old]).to_pandas()
    # Within a file, rows that a name has placed go first, or a stranger could be taken for their article.
    rows = rows.sort_values(["file", "is_known", "place"], ascending=[True, False, True])
    fates = np.full(len(rows), Fate.PASSED_OVER, np.int8)

    # A file's rows against what it held before. Its ids are left out, as a new export may give out new ones.
    again = rows[rows["origin"].isin(rows["origin"][rows["file"] == _EARLIER])]
    if (again["file"] != _EARLIER).any():
        is_fresh = _must_be_new(again, ["key", "check", "origin"], "file", ["page"])
        fates[again.index[~is_fresh & (again["file"] != _EARLIER)]] = Fate.COUNTED_BEFORE
    rows = rows[(fates[rows.index] != Fate.COUNTED_BEFORE) & ~rows["is_echo"]]
    rows = rows[rows["key"].isin(rows["key"][rows["file"] != _EARLIER])]
    is_new = _must_be_new(rows, ["key", "check"], "origin", ["page", "id"])
    fates[rows.index[is_new & ~rows["is_known"]]] = Fate.ADDED
    return fates[: len(new)]


def _must_be_new(rows: pd.DataFrame, alike: list[str], listing: str, labels: list[str]) -> Mask:
    """Whether each sighting, in turn, raises the least number of articles that would explain those alike."""
    groups = np.asarray(rows.groupby(alike, sort=False).ngroup())

    def least_within(*by: Any) -> pd.Series:
        least = rows.groupby([*by, listing], sort=False).cumcount() + 1
        for label in (label for label in labels if rows[label].any()):
            is_another = (rows.groupby([*by, label], sort=False).cumcount() == 0) & (rows[label] != 0)
            least = np.maximum(least, is_another.groupby(list(by), sort=False).cumsum())
        return least

    def rises(least: pd.Series, *by: Any) -> pd.Series:
        highest = least.groupby(list(by), sort=False).cummax()
        return highest.groupby([*by, highest], sort=False).cumcount() == 0

    least, outlets = least_within(groups), np.asarray(rows["outlet"])
    if outlets.any():
        is_new_at_outlet = rises(least_within(groups, outlets), groups, outlets) & (outlets != 0)
        least = np.maximum(least, is_new_at_outlet.groupby(groups, sort=False).cumsum())
    return np.asarray(rises(least, groups))


def _fates(block: RowBlock, pieces: list[pa.Table]) -> NDArray[np.int8]:
    answers, fates = pa.concat_tables(pieces), np.zeros(len(block.rows), np.int8)
    fates[np.asarray(answers["place"]) - (block.index << ROW_BITS)] = answers["fate"]
    return fates
