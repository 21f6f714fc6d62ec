"""From blocks of rows to documents: one row for each article, with repeated texts marked."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy, together
from mining.engine.storage import Storage
from mining.ingest import duplicates, identifiers, passed_over, sightings
from mining.ingest.blocks import Ledgers, RowBlock
from mining.ingest.rows import with_sources_named
from mining.ingest.sightings import Fate
from mining.store.ledger import Ledger, all_parts
from mining.store.manifest import whole_of
from mining.text.hashing import hash_64

LEDGERS = (identifiers.LEDGER, sightings.LEDGER, duplicates.LEDGER, passed_over.LEDGER)


@dataclass(frozen=True)
class Hashed:
    """Rows that are ready to be judged. Their `source` column is an index into `sources`."""

    blocks: list[Lazy]
    sources: list[str]
    origins: list[str]  # for each source, the name by which OUT knows its file
    has_identifiers: bool  # whether any row has a link or an id


@dataclass(frozen=True)
class Judged:
    """The arrays have a count for each source."""

    added: NDArray[np.int64]
    passed_over: NDArray[np.int64]
    undated: NDArray[np.int64]
    ledgers: Ledgers  # with what they held before
    duplicates: int = 0
    rows: list[Lazy] = field(default_factory=list)  # a table for each partition


def judge(hashed: Hashed, held: Ledgers, documents: int, commit: int, storage: Storage, workspace: Workspace) -> Judged:
    """`held` has the ledgers of the `documents` stored rows that these are judged against."""
    blocks, stored = hashed.blocks, {name: Ledger(workspace.out, held.get(name, {})) for name in LEDGERS}
    if not blocks:
        nothing = np.zeros(len(hashed.sources), np.int64)
        return Judged(nothing, nothing, nothing, held)
    numbers: dict[str, int] = {}
    files = np.array([numbers.setdefault(whole_of(name), at) for at, name in enumerate(hashed.sources)], np.int32)
    origins, names = hash_64(pa.array(hashed.origins, pa.string())), pa.array(hashed.sources, pa.string())

    named, written = None, Ledgers()
    if hashed.has_identifiers:
        matched = identifiers.match(blocks, files, stored[identifiers.LEDGER], storage, workspace)
        named, written[identifiers.LEDGER] = matched
    sighted = sightings.match(blocks, named, files, origins, stored[sightings.LEDGER], storage, workspace)
    written[sightings.LEDGER] = sighted.ledger

    added, passed = sighted.by_block[:, Fate.ADDED], sighted.by_block[:, Fate.PASSED_OVER]
    starts = (documents + np.cumsum(added) - added).tolist()
    items = [together(blocks[at], sighted.fates[at], starts[at]) for at in np.flatnonzero(passed)]
    files_written = storage.engine.map(passed_over.store, items, names, commit, workspace, label="store passed over")
    written[passed_over.LEDGER] = all_parts(files_written)

    rows, repeats = list[Lazy](), 0
    if new := [Lazy(_added, blocks[at], sighted.fates[at], index) for index, at in enumerate(np.flatnonzero(added))]:
        marked = duplicates.mark_duplicates(new, stored[duplicates.LEDGER], storage, workspace)
        rows, repeats, written[duplicates.LEDGER] = marked
    return Judged(
        added=sighted.by_source[:, Fate.ADDED],
        passed_over=sighted.by_source[:, Fate.PASSED_OVER],
        undated=sighted.undated,
        ledgers={name: parts for name in LEDGERS if (parts := stored[name].parts | written.get(name, {}))},
        duplicates=repeats,
        rows=[Lazy(with_sources_named, table, names) for table in rows],
    )


def _added(block: RowBlock, fates: NDArray[np.int8], index: int) -> RowBlock:
    return RowBlock(index, block.rows_to_store, block.marks).where(fates == Fate.ADDED)
