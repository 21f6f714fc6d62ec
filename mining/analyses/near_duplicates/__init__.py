"""Groups of a story's copies.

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

from mining.analyses.base import Analysis, Tables
from mining.analyses.ledgers import extend_ledger
from mining.analyses.near_duplicates.fingerprints import fingerprint
from mining.analyses.near_duplicates.matching import assign_groups
from mining.analyses.near_duplicates.names import load_dictionary
from mining.analyses.near_duplicates.repeats import most_repeated, stories_table
from mining.engine.corpus import Corpus
from mining.engine.exchange import KeyRange
from mining.engine.partition import Partition
from mining.engine.workspace import Workspace
from mining.store.ledger import Ledger, Parts
from mining.store.positions import texts_at

_LEDGER = "ledgers/near_duplicates"
_TOPIC = "near-duplicates"
_STORED_ROWS_A_RANGE = 400_000


class NearDuplicates(Analysis):
    name = "near-duplicates"

    def check(self) -> None:
        load_dictionary()

    def prepare(self, corpus: Corpus) -> None:
        history = corpus.ledger(_LEDGER)
        self._sizes = corpus.map(len, label="count rows")
        starts = np.cumsum([history.rows, *self._sizes])[:-1]
        corpus.map(_send_fingerprints, starts, label="fingerprint")
        at_least = history.rows // _STORED_ROWS_A_RANGE + 1
        settled = corpus.map_ranges(_settle, history, starts, label="match copies", at_least=at_least)
        extend_ledger(corpus, _LEDGER, (added for added, _ in settled))
        corpus.workspace.scratch.put(f"{_TOPIC}-leaders", pa.concat_tables(leaders for _, leaders in settled))
        self._ranges = len(settled)

    def annotate(self, partition: Partition) -> dict[str, Any]:
        scratch = partition.workspace.scratch
        rows = pa.concat_tables(scratch.get(f"{_TOPIC}-groups/{i}", [partition.index]) for i in range(self._ranges))
        return {"near_duplicate_group": np.asarray(rows["group"])[np.argsort(np.asarray(rows["position"]))]}

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        workspace, previous = corpus.workspace, corpus.previous if corpus.is_update else None
        documents = {workspace.path("documents", index): size for index, size in enumerate(self._sizes)}
        texts = partial(texts_at, workspace.out, (previous.parts("documents") if previous else {}) | documents)
        stored = previous.table("near_duplicates") if previous else None
        return {"near_duplicates": stories_table(workspace.scratch.get(f"{_TOPIC}-leaders"), stored, texts)}


def _send_fingerprints(partition: Partition, starts: list[int]) -> None:
    rows = {
        "position": starts[partition.index] + np.arange(len(partition)),
        "date": partition.column("date"),
        "text_key": partition.keys,
        "group": np.full(len(partition), -1),
    }
    entries = pa.table(fingerprint(partition.cleaned) | rows)
    partition.send(_TOPIC, entries.take(np.argsort(np.asarray(entries["key"]))))


def _settle(keys: KeyRange, workspace: Workspace, history: Ledger, starts: list[int]) -> tuple[Parts, pa.Table]:
    """Leave the new rows' groups for `annotate`. Returns the ledger's new file, and the most repeated stories."""
    sent = keys.receive(_TOPIC)
    stored = history.lookup(np.unique(np.asarray(pa.concat_tables(sent)["key"])))
    entries = pa.concat_tables([*stored, *sent]).sort_by("position")
    # Numbered in the order that they first occur.
    wordings = np.asarray(pc.dictionary_encode(entries["wording"].combine_chunks()).indices)
    firsts = np.unique(wordings, return_index=True)[1]
    groups = assign_groups(entries.take(firsts), workspace.settings.near_duplicate_threshold)[wordings]
    entries = entries.drop_columns("group").append_column("group", pa.array(groups))

    new = entries.slice(sum(map(len, stored)))
    cuts = np.asarray(new["position"]).searchsorted(starts[1:]).tolist()
    workspace.scratch.put(f"{_TOPIC}-groups/{keys.index}", new.select(["position", "group"]), cuts)
    added = workspace.write_part(_LEDGER, keys.index, new.sort_by("key")) if len(new) else {}
    return added, most_repeated(entries)


ANALYSIS = NearDuplicates
