"""Finding the rows whose link or id an earlier row had. Either is a name of the article.

A name is not always what it seems: many headlines may link to one section page, and a column called `id` may only
number a file's rows. So a name that several headlines of one file share names none of them, and a file's names are
believed only as far as its other rows bear them out.

The ledger has the first row that came with each name, and another entry if the name turned out to be shared.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.shuffling import KeyRange
from mining.engine.storage import Storage
from mining.ingest.blocks import RowBlock, days_of, first_places, in_runs, sorted_by_key
from mining.ingest.links import HEADLINES_OF_A_SHARED_NAME, Links
from mining.store.ledger import FileRows, Ledger, all_parts
from mining.text.hashing import chain_each, hash_64
from mining.text.strings import Mask

LEDGER = "ledgers/names"

_ENOUGH_TO_JUDGE = 3
_LONG_ID = 12  # characters
_NO_ID = ("n/a", "na", "nan", "none", "null", "unknown", "-")
_STORED = ["key", "text", "day", "site", "is_shared"]


class _Kind(IntEnum):
    LINK = 0
    LONG_ID = 1
    CODE = 2
    NUMBER = 3  # a short one, which only its own site gives a meaning


@dataclass(frozen=True)
class _Evidence:
    """For each file, what its names show."""

    counts_from_one: Mask
    shared_links: NDArray[np.int64]  # how many more are shared than are not
    shared_ids: NDArray[np.int64]
    met: NDArray[np.int64]  # rows whose short id came before
    agreed: NDArray[np.int64]  # those of them that have the same text
    last_agreed: NDArray[np.int64]  # a place


class Named(NamedTuple):
    """For each row of a block."""

    is_known: Mask  # an earlier row is of the same article
    is_echo: Mask  # and has the same file, text and day
    has_real_id: Mask


def match(
    blocks: list[Lazy], files: NDArray[np.int32], stored: Ledger, storage: Storage, workspace: Workspace
) -> tuple[list[Lazy], FileRows]:
    """Each block's `Named`, and the ledger's new files. `files` numbers the file that each source is part of."""
    counters, ranges = storage.shuffle_by_key(_send, blocks, files, label="hash links")
    starts, context = first_places(len(blocks)), (workspace, stored, len(files))
    judged, answers = storage.shuffle(_judge, ranges, *context, by="place", starts=starts, label="match links")
    links, ids, met, agreed, last_agreed = np.stack([figures for figures, _ in judged], axis=1)
    counts_from_one = np.isin(np.arange(len(files)), np.concatenate(counters))
    evidence = _Evidence(counts_from_one, links.sum(0), ids.sum(0), met.sum(0), agreed.sum(0), last_agreed.max(0))
    named = [Lazy(_named, block, answer, files, evidence) for block, answer in zip(blocks, answers, strict=True)]
    return named, all_parts(parts for _, parts in judged)


def _send(block: RowBlock, files: NDArray[np.int32]) -> tuple[pa.Table, NDArray[np.int32]]:
    """The block's names, and those of its files that have the id 0 or 1."""
    rows, links = block.rows, Links(block.rows["link"])
    ids, articles, file = _ids(rows), links.article, files[np.asarray(rows["source"])]
    site = hash_64(pc.coalesce(links.host, pc.utf8_lower(rows["outlet"].combine_chunks())))
    is_long, is_number = _holds(pc.greater_equal(pc.binary_length(ids), _LONG_ID)), _holds(pc.ascii_is_decimal(ids))
    kinds = np.select([is_long, is_number], [_Kind.LONG_ID, _Kind.NUMBER], _Kind.CODE)
    about: dict[str, NDArray[Any]]
    about = {"text": block.mark("text"), "day": days_of(rows), "site": site, "place": block.places, "file": file}
    about |= {"row": np.asarray(rows["row"]), "commit": block.mark("commit", 0).astype(np.int32)}
    by_link: dict[str, Any] = about | {"key": hash_64(articles), "kind": np.full(len(rows), _Kind.LINK, np.int8)}
    id_keys = chain_each(hash_64(ids), site * (kinds == _Kind.NUMBER))
    by_id: dict[str, Any] = about | {"key": id_keys, "kind": kinds.astype(np.int8)}
    has_link, has_id = np.asarray(articles.is_valid()), np.asarray(ids.is_valid())
    entries = {name: np.concatenate([by_link[name][has_link], by_id[name][has_id]]) for name in by_id}
    return sorted_by_key(entries), np.unique(file[_holds(pc.is_in(ids, pa.array(["0", "1"])))])


def _judge(keys: KeyRange, workspace: Workspace, stored: Ledger, files: int) -> tuple[pa.Table, tuple[Any, FileRows]]:
    """How each row whose name came before stands to the first row with that name."""
    new = pa.concat_tables(keys.entries).sort_by([("key", "ascending"), ("place", "ascending")])
    new, names = new.append_column("is_shared", pa.repeat(False, len(new))), np.asarray(new["key"])
    old = pa.concat_tables([new.select(_STORED)[:0], *stored.lookup(names)]).to_pandas()
    is_stored = np.isin(names, old["key"])
    is_contested = is_stored | in_runs(names)
    rows = new.filter(is_contested).to_pandas()
    is_first = ~rows["key"].duplicated() & ~is_stored[is_contested]

    reading = ["key", "file", "commit"]
    is_crowded = rows.groupby(reading)["text"].transform("nunique") >= HEADLINES_OF_A_SHARED_NAME
    is_crowded |= rows.groupby([*reading, "row"])["text"].transform("nunique") > 1  # several text columns
    was_shared = rows["key"].isin(old["key"][old["is_shared"]])
    rows["is_shared"] = is_crowded.groupby(rows["key"]).cummax() | was_shared
    is_echo = rows.duplicated(["key", "file", "text", "day"])

    firsts = pa.concat_tables([pa.Table.from_pandas(each[_STORED], preserve_index=False) for each in (old, rows)])
    first = firsts.take(pc.index_in(pa.array(rows["key"]), firsts["key"]))
    same = {name: np.asarray(rows[name]) == np.asarray(first[name]) for name in ("text", "day", "site")}
    same["site"] |= (np.asarray(rows["site"]) == 0) | (np.asarray(first["site"]) == 0)  # one is not known
    answers = {name: np.asarray(rows[name]) for name in ("place", "file", "kind", "is_shared")}
    answers |= {f"same_{name}": flags for name, flags in same.items()} | {"is_echo": np.asarray(is_echo)}
    later = pa.table(answers).filter(np.asarray(~is_first)).sort_by("place")

    found_shared = rows[rows["is_shared"] & ~was_shared].drop_duplicates("key")
    recorded = [new.filter(~is_contested).select(_STORED)]
    recorded += [pa.table({name: each[name] for name in _STORED}) for each in (rows[is_first], found_shared)]
    entries = pa.concat_tables(recorded).sort_by("key")
    written = workspace.write_part(LEDGER, keys.index, entries) if len(entries) else {}
    votes = np.full(len(new), -1)
    votes[is_contested] = np.where(is_echo, 0, np.where(rows["is_shared"], 1, -1))
    return later, (_evidence_in(new, votes, later, files), written)


def _evidence_in(new: pa.Table, votes: NDArray[np.int64], answers: pa.Table, files: int) -> NDArray[np.int64]:
    """The figures of `_Evidence`. A vote is 1 for a name that is shared, and -1 for one that is not."""
    is_link = np.asarray(new["kind"]) == _Kind.LINK
    shared = [np.bincount(new["file"], votes * which, files).astype(np.int64) for which in (is_link, ~is_link)]
    short = answers.filter(np.asarray(answers["kind"]) >= _Kind.CODE)
    file, agrees, last_agreed = np.asarray(short["file"]), np.asarray(short["same_text"]), np.full(files, -1)
    np.maximum.at(last_agreed, file[agrees], np.asarray(short["place"])[agrees])
    met, agreed = np.bincount(file, minlength=files), np.bincount(file[agrees], minlength=files)
    return np.stack([*shared, met, agreed, last_agreed])


def _named(block: RowBlock, pieces: list[pa.Table], files: NDArray[np.int32], evidence: _Evidence) -> Named:
    table = pa.concat_tables(pieces)
    answers = {name: np.asarray(table[name]) for name in table.column_names}
    file, kind, places = answers["file"], answers["kind"], answers["place"]
    is_borne_out = 2 * evidence.agreed >= np.maximum(evidence.met, 1)
    is_untried = evidence.met < _ENOUGH_TO_JUDGE
    are_real = (is_borne_out | is_untried) & ~evidence.counts_from_one & (evidence.shared_ids <= 0)

    fits = np.where(kind == _Kind.NUMBER, answers["same_day"], answers["same_site"])
    # Where ids may be row numbers, a row that is put in or taken out shifts every later one. An edit does not.
    is_amid_agreement = is_borne_out[file] & fits & (places < evidence.last_agreed[file])
    id_is_believed = are_real[file] & (is_borne_out[file] | fits) | is_amid_agreement
    is_believed = np.where(kind == _Kind.LINK, evidence.shared_links[file] <= 0, id_is_believed)
    is_echo = answers["is_echo"] & ((kind == _Kind.LINK) | are_real[file])
    is_same_row = answers["same_text"] & answers["same_day"] & ~answers["is_echo"]
    is_known = is_echo | (is_believed | is_same_row) & ~answers["is_shared"]
    has_real_id = are_real[files[np.asarray(block.rows["source"])]] & np.asarray(_ids(block.rows).is_valid())
    return Named(block.flagged(places[is_known]), block.flagged(places[is_echo]), has_real_id)


def _ids(rows: pa.Table) -> pa.StringArray:
    ids = pc.replace_substring_regex(rows["id"].combine_chunks(), r"^(\d+)\.0$", r"\1")  # as pandas saves some
    return pc.if_else(pc.is_in(pc.utf8_lower(ids), pa.array(_NO_ID)), None, ids)


def _holds(flags: pa.BooleanArray) -> Mask:
    return np.asarray(flags.fill_null(False))
