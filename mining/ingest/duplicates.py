"""Marking the documents that repeat an earlier text. The ledger has the 128-bit hash of each distinct one."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.shuffling import KeyRange
from mining.engine.storage import Storage
from mining.ingest.blocks import RowBlock, days_of, first_places, sorted_by_key
from mining.store.ledger import FileRows, Ledger, all_parts
from mining.text.strings import Mask

LEDGER = "ledgers/texts"

# A row's rank packs its day above its place, so that the least rank is the first of equal texts.
_PLACE_BITS = 41


def mark_duplicates(
    blocks: list[Lazy], stored: Ledger, storage: Storage, workspace: Workspace
) -> tuple[list[Lazy], int, FileRows]:
    """Each block's rows with `is_duplicate`, how many are, and the ledger's new files."""
    _, ranges = storage.shuffle_by_key(_send, blocks, label="hash texts")
    starts = first_places(len(blocks))
    judged, answers = storage.shuffle(
        _judge, ranges, workspace, stored, by="place", starts=starts, label="find repeats"
    )
    rows = [Lazy(_marked, block, answer) for block, answer in zip(blocks, answers, strict=True)]
    return rows, sum(count for count, _ in judged), all_parts(parts for _, parts in judged)


def _send(block: RowBlock) -> tuple[pa.Table, None]:
    """A stored row that was the first of its text stays so, whatever its date."""
    days = days_of(block.rows).astype(np.int64) * (block.mark("was_first", 0) == 0)
    ranks = days << _PLACE_BITS | block.places
    return sorted_by_key({"key": block.mark("repeats"), "check": block.mark("repeats_check"), "rank": ranks}), None


def _judge(keys: KeyRange, workspace: Workspace, stored: Ledger) -> tuple[pa.Table, tuple[int, FileRows]]:
    new = pa.concat_tables(keys.entries)
    new = new.take(np.argsort(np.asarray(new["key"]), kind="stable"))
    is_first = _is_first(new, stored.lookup(np.asarray(new["key"])))
    places = np.sort(np.asarray(new["rank"])[~is_first] & (1 << _PLACE_BITS) - 1)
    firsts = new.select(["key", "check"]).filter(is_first)
    written = workspace.write_part(LEDGER, keys.index, firsts) if len(firsts) else {}
    return pa.table({"place": places}), (len(places), written)


def _marked(block: RowBlock, pieces: list[pa.Table]) -> pa.Table:
    return block.rows.append_column("is_duplicate", pa.array(block.flagged(pa.concat_tables(pieces)["place"])))


def _is_first(new: pa.Table, old: list[pa.Table]) -> Mask:
    """A stored row outranks every new one."""
    entries = pa.concat_tables([new, *(table.append_column("rank", pa.repeat(-1, len(table))) for table in old)])
    keys, checks, ranks = (np.asarray(entries[name]) for name in ("key", "check", "rank"))
    order = np.argsort(keys, kind="stable")
    if ((keys[order][1:] == keys[order][:-1]) & (checks[order][1:] != checks[order][:-1])).any():
        order = np.lexsort((checks, keys))
    keys, checks, ranks = keys[order], checks[order], ranks[order]
    opens_text = np.concatenate([[True], (keys[1:] != keys[:-1]) | (checks[1:] != checks[:-1])])[: len(keys)]
    is_first = np.zeros(len(keys), np.bool_)
    is_first[order] = ranks == np.minimum.reduceat(ranks, np.flatnonzero(opens_text))[np.cumsum(opens_text) - 1]
    return is_first[: len(new)]
