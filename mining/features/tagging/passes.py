"""Tagging each distinct text once, wherever its repeats are.

A partition tags the texts that it has first, and stores the result for a restarted run. Each row then asks,
by hash, the range that gathers every partition's tags and looks up those of earlier runs.
"""

from __future__ import annotations

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.linalg  # noqa: F401  compiled loops use SciPy's BLAS, which must be loaded to be limited
from numpy.typing import NDArray

from mining import registry
from mining.corpus.partition import Partition
from mining.corpus.sampling import highest_ticket, tickets_of
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.features.tagging import TaggingSettings
from mining.features.tagging.casing import restore_case
from mining.features.tagging.model import load
from mining.features.tagging.tagger import tag
from mining.process_wide import single_threaded
from mining.steps import Corpus, Journal, all_parts
from mining.store.ledger import FileRows, Ledger
from mining.text.tokens import Tokens

_CHECKPOINTS = "tagged"


def wanted_by(settings: TaggingSettings) -> list[str]:
    return registry.parts_needed("tagging", settings.analyses)


def tag_corpus(corpus: Corpus, journal: Journal, settings: TaggingSettings, ledger: str) -> tuple[Corpus, int]:
    """The corpus with what `tags_of` reads, and how many texts the model had to read."""
    stored = Ledger(journal.out, journal.previous.ledger(ledger) if journal.previous else {})
    with single_threaded():  # each task has a core already
        tagged = corpus.map(_tag_partition, settings, bool(stored.parts), label="tag")
    ask = partial(_ask, settings, corpus.census.starts)
    corpus, written = corpus.consult(ask, _answer, ledger, stored, label="share tags")
    journal.ledgers[ledger] = stored.parts | all_parts(written)
    return corpus, sum(tagged)


def tags_of(partition: Partition, part: str) -> pa.ListArray:
    """For each row, what `tag` finds in its cleaned text; null outside the sample."""
    return partition.feature(part)


def _in_sample(partition: Partition, settings: TaggingSettings) -> NDArray[np.bool_]:
    """Equal texts are in or out together, in any partition and on any night. An English model reads only English."""
    is_readable = partition.is_english | (load(settings.spacy_model).lang != "en")
    return np.asarray(is_readable & (tickets_of(partition) <= highest_ticket(settings.tag_sample)))


def _tag_partition(partition: Partition, settings: TaggingSettings, has_stored_tags: bool) -> int:
    out, path = partition.workspace.out, partition.workspace.path(_CHECKPOINTS, partition.index)
    if out.exists(path):
        return 0
    is_known = np.asarray(partition.column("is_duplicate")) | (partition.is_stored & has_stored_tags)
    rows = np.flatnonzero(_in_sample(partition, settings) & ~is_known)
    rows = rows[np.argsort(partition.keys[rows])]
    texts = Tokens.split(partition.cleaned.take(rows))
    found = tag(settings.spacy_model, restore_case(texts) if settings.restore_case else texts, wanted_by(settings))
    out.write_table(path, pa.table({"key": partition.keys[rows], **found}))
    return len(rows)


def _ask(settings: TaggingSettings, starts: list[int], partition: Partition) -> pa.Table:
    """The partition's own tags, which have no `position`, and a request for each row."""
    own = partition.workspace.out.read_table(partition.workspace.path(_CHECKPOINTS, partition.index))
    rows = np.flatnonzero(_in_sample(partition, settings))
    requests = pa.table({"key": partition.keys[rows], "position": starts[partition.index] + rows})
    return pa.concat_tables([own, requests], promote_options="default").sort_by("key")


def _answer(keys: KeyRange, workspace: Workspace, ledger: str, stored: Ledger) -> tuple[pa.Table, FileRows]:
    entries = pa.concat_tables(keys.entries)
    new = entries.filter(entries["position"].is_null()).drop_columns("position").sort_by("key")
    requests = entries.select(["key", "position"]).drop_null()
    known = pa.concat_tables([new, *stored.lookup(np.setdiff1d(np.asarray(requests["key"]), np.asarray(new["key"])))])
    answers = known.take(pc.index_in(requests["key"], known["key"])).drop_columns("key")
    written = workspace.write_part(ledger, keys.index, new) if len(new) else {}
    return answers.append_column("position", requests["position"]), written
