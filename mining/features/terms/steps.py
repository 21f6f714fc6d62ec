"""The vocabulary that clusters, topics and search share, and how often each of its terms is used."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.corpus.columns import from_entries, from_matrix, from_tokens, to_entries, to_tokens
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.features.terms.matrices import counts_of, default_min_df
from mining.features.terms.word_index import LEXICON, index_words, write_lexicon
from mining.steps import Columns, Journal, Steps, Tables
from mining.store.ledger import FileRows
from mining.text.terms import Terms
from mining.text.vocabulary import Vocabulary, inverse_document_frequency

_COMMONEST_FIRST = [("documents", "descending"), ("key", "ascending")]


class TermCounts(Steps):
    task_imports = ("nltk",)

    def survey(self, corpus: Corpus, journal: Journal) -> Corpus:
        return corpus.derive(_hash_terms, label="hash terms")

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        settings, documents = self.settings, corpus.census.counted
        least = settings.min_df or default_min_df(documents)
        ranges = corpus.shuffle(_spellings, _commonest, least, settings.max_df * documents, label="count terms")
        journal.extend_ledger(LEXICON, (written for _, written in ranges))
        found = pa.concat_tables(candidates for candidates, _ in ranges)
        by_use = found.sort_by([("count", "descending"), ("key", "ascending")])
        kept = by_use.slice(settings.drop_frequent).sort_by(_COMMONEST_FIRST).slice(0, settings.max_terms)
        idf = inverse_document_frequency(np.asarray(kept["documents"]), documents)
        return {"vocabulary": kept.select(["key", "term", "documents"]).append_column("idf", pa.array(idf))}

    def prepare(self, corpus: Corpus, journal: Journal) -> Corpus:
        if LEXICON not in journal.ledgers:  # as there was no fit
            journal.extend_ledger(LEXICON, corpus.shuffle(_spellings, _record_spellings, label="count terms"))
        return corpus.derive(_count, Vocabulary(self.model["vocabulary"], self.settings), label="weigh terms")

    def itemise(self, partition: Partition) -> Tables:
        return index_words(partition.words.tokens)

    def tally(self, partition: Partition) -> Tables:
        counts = counts_of(partition)
        is_counted = np.repeat(partition.counted, np.diff(counts.indptr))
        columns, size = counts.indices[is_counted], counts.shape[1]
        uses = np.bincount(columns, counts.data[is_counted], size).astype(np.int64)
        return {"uses": pa.table({"count": uses, "documents": np.bincount(columns, minlength=size)})}

    def merge(self, tallies: list[Tables]) -> Tables:
        sums = {name: sum(np.asarray(tally["uses"][name]) for tally in tallies) for name in ("count", "documents")}
        return {"uses": pa.table(sums)}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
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


def _hash_terms(partition: Partition) -> Columns:
    terms = Terms.of(partition.words, partition.workspace.settings)
    spellings, usage = terms.spellings, terms.usage(partition.counted)
    entries = {"key": terms.hashes, "count": usage.uses, "documents": usage.documents}
    return {
        "spellings": from_tokens(spellings),
        "spelling entries": from_entries(entries, len(partition)),
        "distinct terms": usage.distinct_terms,
    }


def _count(partition: Partition, vocabulary: Vocabulary) -> Columns:
    keys = to_entries(partition.feature("spelling entries")).field("key")
    counts = vocabulary.select(Terms(to_tokens(partition.feature("spellings")), np.asarray(keys)))
    return {"term counts": from_matrix(counts), "term weights": from_matrix(vocabulary.weigh(counts))}


def _spellings(partition: Partition) -> pa.Table:
    """Each spelling that the counted rows use, in the order of the keys."""
    entries = pa.Table.from_struct_array(to_entries(partition.feature("spelling entries")))
    used = np.flatnonzero(entries["count"])
    entries = entries.append_column("term", to_tokens(partition.feature("spellings")).vocabulary)
    return entries.take(used[np.argsort(np.asarray(entries["key"])[used])])


def _receive_spellings(keys: KeyRange) -> pa.Table:
    by_spelling = pa.concat_tables(keys.entries).group_by(["key", "term"], use_threads=False)
    return by_spelling.aggregate([("count", "sum"), ("documents", "sum")])


def _record_spellings(keys: KeyRange, workspace: Workspace) -> FileRows:
    return write_lexicon(_receive_spellings(keys), keys, workspace)


def _commonest(keys: KeyRange, workspace: Workspace, least: int, most: float) -> tuple[pa.Table, FileRows]:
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
