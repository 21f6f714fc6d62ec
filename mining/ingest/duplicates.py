"""Deciding, from hashes alone, which rows repeat an earlier text and which are stored already.

The ledger has an entry for every stored row: the 128-bit hash of its text (`key`, `check`), and an `origin` that
hashes its source, date and kept columns.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.store.ledger import Ledger, Parts
from mining.text.cleaning import clean
from mining.text.hashing import Hashes, chain_each, hash_64, hash_128

LEDGER = "ledgers/rows"

# A row's rank packs its day above its place in the input, so that the least rank is the first of equal texts.
_PLACE_BITS = 41
_DAYS_BEFORE_1970 = 2**20
_UNDATED = 2**22 - 1


@dataclass(frozen=True)
class Provenance:
    """For each of the run's sources."""

    identities: Hashes  # the same for a source in every run, and for a copy of it
    is_revisited: NDArray[np.bool_]
    is_waiting: NDArray[np.bool_]


@dataclass(frozen=True)
class Verdict:
    """The rows that are added, of one range of hashes or of all."""

    by_block: NDArray[np.int64]
    by_source: NDArray[np.int64]
    undated_by_source: NDArray[np.int64]
    duplicates: int
    ledger: Parts

    @classmethod
    def empty(cls, blocks: int, sources: int) -> Verdict:
        return cls(np.zeros(blocks, np.int64), np.zeros(sources, np.int64), np.zeros(sources, np.int64), 0, {})

    def __add__(self, other: Verdict) -> Verdict:
        return Verdict(
            self.by_block + other.by_block,
            self.by_source + other.by_source,
            self.undated_by_source + other.undated_by_source,
            self.duplicates + other.duplicates,
            self.ledger | other.ledger,
        )


def hash_rows(rows: pa.Table, first_place: int, kept: tuple[str, ...]) -> tuple[pa.Table, Hashes]:
    """A block's entries to be judged, sorted by key, and a hash of the whole content of each row."""
    keys, checks = hash_128(clean(rows["text"].combine_chunks()))
    days = (
        np.asarray(rows["date"].cast(pa.int32()).fill_null(_UNDATED - _DAYS_BEFORE_1970), np.int64) + _DAYS_BEFORE_1970
    )
    details = days.astype(np.uint64)
    for name in kept:
        details = chain_each(details, hash_64(rows[name].combine_chunks()))
    ranks = days << _PLACE_BITS | np.arange(first_place, first_place + len(rows))
    entries = pa.table({"key": keys, "check": checks, "details": details, "rank": ranks, "source": rows["source"]})
    return entries.take(np.argsort(keys)), chain_each(keys, details)


def judge(
    keys: KeyRange, workspace: Workspace, stored: Ledger, provenance: Provenance, starts: list[int]
) -> tuple[pa.Table, Verdict]:
    """The `place` of each row that is added and whether it `is_duplicate`. `starts` has each block's first place."""
    new = pa.concat_tables(keys.entries)
    if provenance.is_waiting.any():
        new = new.filter(~provenance.is_waiting[np.asarray(new["source"])])
    origins = chain_each(provenance.identities[np.asarray(new["source"])], np.array(new["details"]))
    new = new.append_column("origin", pa.array(origins)).take(np.argsort(np.asarray(new["key"]), kind="stable"))
    old = stored.lookup(np.asarray(new["key"]))
    if old and provenance.is_revisited.any():
        new = new.filter(~_is_stored(new, pa.concat_tables(old), provenance.is_revisited))

    ranks, sources = np.asarray(new["rank"]), np.asarray(new["source"])
    is_duplicate = ~_is_first(new, old)
    verdicts = np.sort((ranks & (1 << _PLACE_BITS) - 1) << 1 | is_duplicate)
    places = verdicts >> 1
    return pa.table({"place": places, "is_duplicate": (verdicts & 1).astype(np.bool_)}), Verdict(
        by_block=np.diff(places.searchsorted(starts), append=len(places)),
        by_source=np.bincount(sources, minlength=len(provenance.identities)),
        undated_by_source=np.bincount(sources[ranks >> _PLACE_BITS == _UNDATED], minlength=len(provenance.identities)),
        duplicates=int(is_duplicate.sum()),
        ledger=workspace.write_part(LEDGER, keys.index, new.select(["key", "check", "origin"])) if len(new) else {},
    )


def with_verdicts(rows: pa.Table, verdicts: list[pa.Table], first_place: int) -> pa.Table:
    """Those of a block's rows that are added to OUT, with `is_duplicate`."""
    found = pa.concat_tables(verdicts)
    places = np.asarray(found["place"]) - first_place
    is_added, is_duplicate = np.zeros((2, len(rows)), np.bool_)
    is_added[places], is_duplicate[places] = True, np.asarray(found["is_duplicate"])
    rows = rows.append_column("is_duplicate", pa.array(is_duplicate))
    return rows if len(found) == len(rows) else rows.filter(is_added)


def _is_first(new: pa.Table, old: list[pa.Table]) -> NDArray[np.bool_]:
    """A stored row outranks every new one."""
    stored = [table.select(["key", "check"]).append_column("rank", pa.array(np.full(len(table), -1))) for table in old]
    entries = pa.concat_tables([new.select(["key", "check", "rank"]), *stored])
    keys, checks, ranks = (np.asarray(entries[name]) for name in ("key", "check", "rank"))
    order = np.argsort(keys, kind="stable")
    if ((keys[order][1:] == keys[order][:-1]) & (checks[order][1:] != checks[order][:-1])).any():
        order = np.lexsort((checks, keys))
    keys, checks, ranks = keys[order], checks[order], ranks[order]
    opens_text = np.concatenate([[True], (keys[1:] != keys[:-1]) | (checks[1:] != checks[:-1])])[: len(keys)]
    is_first = np.zeros(len(keys), np.bool_)
    is_first[order] = ranks == np.minimum.reduceat(ranks, np.flatnonzero(opens_text))[np.cumsum(opens_text) - 1]
    return is_first[: len(new)]


def _is_stored(new: pa.Table, old: pa.Table, is_revisited: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """If a row is stored n times from a source, its first n occurrences in that source are the stored ones."""
    alike = ["key", "check", "origin"]
    rows = new.select([*alike, "rank", "source"]).to_pandas()
    rows = rows[is_revisited[rows["source"]]].sort_values("rank")
    times_stored = rows.join(old.to_pandas().value_counts(alike), on=alike)["count"]
    is_stored = np.zeros(len(new), np.bool_)
    is_stored[rows.index] = rows.groupby([*alike, "source"]).cumcount() < times_stored
    return is_stored
