"""Groups of a headline's copies.

A row joins the group of its most similar earlier copy, and groups never merge. So a group's id, the position of its
first row in `documents`, is the same for any partitioning and stays put in updates. Copies have the same first word,
which lets one range of its hash settle its groups alone.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.near_duplicates import SimilaritySettings
from mining.analyses.near_duplicates.fingerprints import fingerprint
from mining.analyses.near_duplicates.matching import assign_groups
from mining.analyses.near_duplicates.names import load_dictionary
from mining.analyses.near_duplicates.repeats import groups_table, most_repeated
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.steps import Journal, Steps, Tables
from mining.store.ledger import FileRows, Ledger
from mining.store.positions import texts_at

_LEDGER = "ledgers/near_duplicates"
_STORED_ROWS_A_RANGE = 400_000


class NearDuplicates(Steps):
    settings: SimilaritySettings

    def check(self) -> None:
        load_dictionary()

    def survey(self, corpus: Corpus, journal: Journal) -> Corpus:
        history = journal.ledger(_LEDGER)
        ask, at_least = partial(_fingerprints, corpus.census.starts), history.rows // _STORED_ROWS_A_RANGE + 1
        threshold = self.settings.near_duplicate_threshold
        corpus, settled = corpus.consult(ask, _settle, history, threshold, label="match copies", at_least=at_least)
        journal.extend_ledger(_LEDGER, (added for added, _ in settled))
        texts = partial(_texts_at, corpus, journal, history.rows)
        stored = journal.history.table("near_duplicates") if journal.history else None
        self._table = groups_table(pa.concat_tables(leaders for _, leaders in settled), stored, texts)
        return corpus

    def annotate(self, partition: Partition) -> dict[str, Any]:
        return {"near_duplicate_group": partition.feature("group")}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        return {"near_duplicates": self._table}


def _texts_at(corpus: Corpus, journal: Journal, stored_rows: int, positions: NDArray[np.int64]) -> pa.ChunkedArray:
    """Positions count the stored rows first, and then those of the corpus."""
    distinct, order = np.unique(positions, return_inverse=True)
    old, new = np.split(distinct, [distinct.searchsorted(stored_rows)])
    chunks = texts_at(journal.out, journal.history.parts("documents"), old).chunks if journal.history else []
    chunks += corpus.map(_take_texts, new - stored_rows, corpus.census.starts, label="quote copies")
    return pa.chunked_array(chunks, pa.string()).take(order)


def _take_texts(partition: Partition, positions: NDArray[np.int64], starts: list[int]) -> pa.Array:
    rows = positions - starts[partition.index]
    return partition.column("text").take(rows[(rows >= 0) & (rows < len(partition))])


def _fingerprints(starts: list[int], partition: Partition) -> pa.Table:
    rows = {
        "position": starts[partition.index] + np.arange(len(partition)),
        "date": partition.column("date"),
        "text_key": partition.keys,
        "group": np.full(len(partition), -1),
    }
    entries = pa.table(fingerprint(partition.cleaned) | rows)
    return entries.take(np.argsort(np.asarray(entries["key"])))


def _settle(
    keys: KeyRange, workspace: Workspace, history: Ledger, threshold: float
) -> tuple[pa.Table, tuple[FileRows, pa.Table]]:
    """The groups of the new rows. For the driver, the ledger's new file and the most repeated groups."""
    sent = pa.concat_tables(keys.entries)
    sent = sent.set_column(sent.column_names.index("position"), "position", pc.add(sent["position"], history.rows))
    stored = history.lookup(np.unique(np.asarray(sent["key"])))
    entries = pa.concat_tables([*stored, sent]).sort_by("position")
    # Numbered in the order that they first occur.
    wordings = np.asarray(pc.dictionary_encode(entries["wording"].combine_chunks()).indices)
    firsts = np.unique(wordings, return_index=True)[1]
    groups = assign_groups(entries.take(firsts), threshold)[wordings]
    entries = entries.drop_columns("group").append_column("group", pa.array(groups))

    new = entries.slice(sum(map(len, stored)))
    added = workspace.write_part(_LEDGER, keys.index, new.sort_by("key")) if len(new) else {}
    answers = pa.table({"position": pc.subtract(new["position"], history.rows), "group": new["group"]})
    return answers, (added, most_repeated(entries))
