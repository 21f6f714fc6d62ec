"""The vocabulary that clusters, topics and search share, and how often each of its terms is used."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.base import Analysis, Tables
from mining.analyses.word_index import extend_lexicon, index_words, write_lexicon
from mining.engine.corpus import Corpus
from mining.engine.exchange import KeyRange
from mining.engine.partition import Partition
from mining.engine.workspace import Workspace
from mining.store.ledger import Parts
from mining.text.vocabulary import inverse_document_frequency

_COMMONEST_FIRST = [("documents", "descending"), ("key", "ascending")]


class Terms(Analysis):
    name = "terms"
    slow_imports = ("nltk",)

    def fit(self, corpus: Corpus) -> Tables:
        settings, documents = self.settings, corpus.census.counted
        least = settings.min_df or default_min_df(documents)
        corpus.map(_send_spellings, label="hash terms")
        ranges = corpus.map_ranges(_commonest, least, settings.max_df * documents, label="count terms")
        extend_lexicon(corpus, (written for _, written in ranges))
        found = pa.concat_tables(candidates for candidates, _ in ranges)
        by_use = found.sort_by([("count", "descending"), ("key", "ascending")])
        kept = by_use.slice(settings.drop_frequent).sort_by(_COMMONEST_FIRST).slice(0, settings.max_terms)
        idf = inverse_document_frequency(np.asarray(kept["documents"]), documents)
        return {"vocabulary": kept.select(["key", "term", "documents"]).append_column("idf", pa.array(idf))}

    def anticipate(self, corpus: Corpus) -> None:
        corpus.map(self._write_index, label="index words")

    def prepare(self, corpus: Corpus) -> None:
        if corpus.is_update:
            corpus.map(_send_spellings, label="hash terms")
            extend_lexicon(corpus, corpus.map_ranges(_record_spellings, label="count terms"))

    def itemise(self, partition: Partition) -> Tables:
        return index_words(partition.words.tokens)

    def tally(self, partition: Partition) -> Tables:
        counts = partition.counts
        is_counted = np.repeat(partition.counted, np.diff(counts.indptr))
        columns, size = counts.indices[is_counted], counts.shape[1]
        uses = np.bincount(columns, counts.data[is_counted], size).astype(np.int64)
        return {"uses": pa.table({"count": uses, "documents": np.bincount(columns, minlength=size)})}

    def merge(self, tallies: list[Tables]) -> Tables:
        sums = {name: sum(np.asarray(tally["uses"][name]) for tally in tallies) for name in ("count", "documents")}
        return {"uses": pa.table(sums)}

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        vocabulary, uses = self.model["vocabulary"], tally["uses"]
        terms = pa.table(
            {
                "term": vocabulary["term"],
                "count": uses["count"],
                "document_frequency": uses["documents"],
                "idf": vocabulary["idf"],
            }
        )
        return {"terms": terms.sort_by([("count", "descending"), ("term", "ascending")])}

    def _write_index(self, partition: Partition) -> None:
        for name, table in self.itemise(partition).items():
            partition.workspace.write_part(name, partition.index, table)


def default_min_df(documents: int) -> int:
    return 1 if documents < 100 else 2 if documents < 50_000 else 3 if documents < 200_000 else 5


def _send_spellings(partition: Partition) -> None:
    """Each spelling with its uses. A term's documents are put down to its first spelling, so that they add up."""
    spellings, hashed = partition.terms.spellings, partition.hashed
    is_counted = np.repeat(partition.counted, spellings.lengths)
    uses = np.bincount(spellings.ids[is_counted], minlength=len(spellings.vocabulary))
    used = np.flatnonzero(uses)
    used = used[np.argsort(partition.terms.hashes[used])]
    keys = partition.terms.hashes[used]

    is_counted = np.repeat(partition.counted, np.diff(hashed.matrix.indptr))
    documents = np.bincount(hashed.matrix.indices[is_counted], minlength=len(hashed.hashes))[
        hashed.hashes.searchsorted(keys)
    ]
    documents[1:][keys[1:] == keys[:-1]] = 0
    entries = {"key": keys, "term": spellings.vocabulary.take(used), "count": uses[used], "documents": documents}
    partition.send("terms", pa.table(entries))


def _receive_spellings(keys: KeyRange) -> pa.Table:
    by_spelling = pa.concat_tables(keys.receive("terms")).group_by(["key", "term"], use_threads=False)
    return by_spelling.aggregate([("count", "sum"), ("documents", "sum")])


def _record_spellings(keys: KeyRange, workspace: Workspace) -> Parts:
    return write_lexicon(_receive_spellings(keys), keys, workspace)


def _commonest(keys: KeyRange, workspace: Workspace, least: int, most: float) -> tuple[pa.Table, Parts]:
    """The range's candidates for the vocabulary, each under its most used spelling, and its file of the lexicon."""
    spellings = _receive_spellings(keys)
    written = write_lexicon(spellings, keys, workspace)
    spellings = spellings.sort_by([("count_sum", "descending"), ("term", "ascending")])
    terms = (
        spellings.group_by("key", use_threads=False)
        .aggregate([("term", "first"), ("count_sum", "sum"), ("documents_sum", "sum")])
        .rename_columns({"term_first": "term", "count_sum_sum": "count", "documents_sum_sum": "documents"})
    )
    terms = terms.filter(pc.and_(pc.greater_equal(terms["documents"], least), pc.less_equal(terms["documents"], most)))
    needed = workspace.settings.max_terms + workspace.settings.drop_frequent
    return terms.sort_by(_COMMONEST_FIRST).slice(0, needed), written


ANALYSIS = Terms
