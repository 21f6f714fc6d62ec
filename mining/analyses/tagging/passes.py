"""Tagging each distinct text once, wherever its repeats are.

A partition tags the texts that it has first, and stores the result for a restarted run. For its other rows it asks,
by hash, the range that gathers every partition's tags and looks up those of earlier runs.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.linalg  # noqa: F401  compiled loops use SciPy's BLAS, which must be loaded to be limited
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from mining.analyses.ledgers import all_parts
from mining.analyses.tagging.casing import restore_case
from mining.analyses.tagging.tagger import FOUND, tag
from mining.engine.corpus import Corpus, tickets_of
from mining.engine.exchange import KeyRange
from mining.engine.partition import Partition
from mining.engine.workspace import Workspace
from mining.settings import Settings
from mining.store.ledger import Ledger, Parts
from mining.text.tokens import Tokens

_CHECKPOINTS = "tagged"


def wanted_by(settings: Settings) -> list[str]:
    return [name for name in FOUND if name in settings.analyses]


def tag_corpus(corpus: Corpus, ledger: str) -> int:
    """Make `tags_of` ready for every partition, and return how many texts the model had to read."""
    stored = Ledger(corpus.workspace.out, corpus.previous.ledger(ledger) if corpus.previous else {})
    with threadpool_limits(1):  # each task has a core already
        tagged = corpus.map(_tag_partition, bool(stored.parts), label="tag")
    written = corpus.map_ranges(_answer, ledger, stored, label="share tags")
    corpus.ledgers[ledger] = stored.parts | all_parts(written)
    return sum(tagged)


def tags_of(partition: Partition, analysis: str) -> pa.ListArray:
    """For each row, what `tag` finds in its cleaned text; null outside the sample."""
    workspace, columns = partition.workspace, ["key", analysis]
    own = workspace.out.read_table(workspace.path(_CHECKPOINTS, partition.index), columns)
    answers = (
        workspace.scratch.get(f"tag-answers/{keys.index}", [partition.index]) for keys in partition.exchange.ranges()
    )
    known = pa.concat_tables([own, *(table.select(columns) for table in answers)])
    return known[analysis].take(pc.index_in(pa.array(partition.keys), known["key"])).combine_chunks()


def in_sample(partition: Partition) -> NDArray[np.bool_]:
    """Equal texts are in or out together, in any partition and on any night."""
    settings = partition.workspace.settings
    return tickets_of(partition.keys, settings.seed) <= np.uint64(min(int(settings.tag_sample * 2**64), 2**64 - 1))


def _tag_partition(partition: Partition, has_stored_tags: bool) -> int:
    workspace, settings = partition.workspace, partition.workspace.settings
    is_known = np.asarray(partition.column("is_duplicate")) | (has_stored_tags and bool(partition.part.stored_at))
    is_wanted = in_sample(partition)
    path, rows = workspace.path(_CHECKPOINTS, partition.index), np.flatnonzero(is_wanted & ~is_known)
    if not (is_finished := workspace.out.exists(path)):
        rows = rows[np.argsort(partition.keys[rows])]
        texts = Tokens.split(partition.cleaned.take(rows))
        found = tag(settings.spacy_model, restore_case(texts) if settings.restore_case else texts, wanted_by(settings))
        workspace.out.write_table(path, pa.table({"key": partition.keys[rows], **found}))
    partition.send("tags", workspace.out.read_table(path))
    asked = np.unique(partition.keys[is_wanted & is_known])
    partition.send("tag-requests", pa.table({"key": asked}))
    return 0 if is_finished else len(rows)


def _answer(keys: KeyRange, workspace: Workspace, ledger: str, stored: Ledger) -> Parts:
    new = pa.concat_tables(keys.receive("tags")).sort_by("key")
    requests = keys.receive("tag-requests")
    asked = np.concatenate([np.asarray(request["key"]) for request in requests])
    known = pa.concat_tables([new, *stored.lookup(np.setdiff1d(asked, np.asarray(new["key"])))])
    cuts = np.cumsum([len(request) for request in requests[:-1]], dtype=np.int64).tolist()
    workspace.scratch.put(f"tag-answers/{keys.index}", known.take(pc.index_in(pa.array(asked), known["key"])), cuts)
    return workspace.write_part(ledger, keys.index, new) if len(new) else {}
