"""Exact counts of the most frequent n-grams, and each cluster's top phrases."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mining.analyses.base import Analysis, Tables
from mining.analyses.ngrams.leaderboard import Leaderboard, Standings
from mining.engine.corpus import Corpus
from mining.engine.partition import Partition
from mining.text.hashing import Hashes
from mining.text.ngrams import KIND_BITS, Ngrams

_CLUSTER_BITS = 16
_PHRASE_LENGTHS = (2, 3)


def _find_ngrams(partition: Partition) -> Iterator[tuple[Ngrams, Hashes]]:
    shortest, longest = partition.workspace.settings.ngrams
    for n in range(shortest, longest + 1):
        ngrams = Ngrams.find(partition.words, n, partition.counted)
        yield ngrams, ngrams.keys


def _find_phrases(partition: Partition) -> Iterator[tuple[Ngrams, Hashes]]:
    clusters = np.asarray(partition.remember("clusters-of-phrases", lambda: {"": partition.column("cluster")})[""])
    cluster_at = np.repeat(clusters.astype(np.uint16), partition.words.tokens.lengths)
    for n in _PHRASE_LENGTHS:
        phrases = Ngrams.find(partition.words, n, partition.counted & (clusters >= 0), stop_free=True)
        yield phrases, phrases.keys & ~np.uint64((1 << _CLUSTER_BITS) - 1) | cluster_at[phrases.starts]


NGRAMS = Leaderboard("ngrams", _find_ngrams, KIND_BITS, places=1000)
PHRASES = Leaderboard("phrases", _find_phrases, _CLUSTER_BITS, places=20)


class NgramCounts(Analysis):
    name = "ngrams"
    _standings: Standings | None = None

    def anticipate(self, corpus: Corpus) -> None:
        corpus.map(NGRAMS.send, label="send ngrams")
        self._standings = NGRAMS.standings(corpus)

    def tally(self, partition: Partition) -> Tables:
        NGRAMS.send(partition)
        if "clusters" in self.settings.analyses:
            PHRASES.send(partition)
        return {}

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        tables = {"ngrams": _ngrams_table((self._standings or NGRAMS.standings(corpus)).record(corpus))}
        if "clusters" in self.settings.analyses:
            tables["cluster_phrases"] = _phrases_table(PHRASES.standings(corpus).record(corpus))
        return tables


def _ngrams_table(leaders: pa.Table) -> pa.Table:
    """The leaders with and without stop words, less those with stop words that are not among the top overall."""
    lengths, has_stop_word = np.divmod(NGRAMS.lists(np.asarray(leaders["key"])), 2)
    table = pa.table(
        {
            "n": lengths.astype(np.int32),
            "ngram": leaders["text"],
            "count": leaders["count"].cast(pa.int64()),
            "has_stop_word": has_stop_word.astype(np.bool_),
        }
    ).sort_by([("n", "ascending"), ("count", "descending"), ("ngram", "ascending")])
    lengths = np.asarray(table["n"])
    places = np.arange(len(table)) - lengths.searchsorted(lengths)
    return table.filter((places < NGRAMS.places) | ~np.asarray(table["has_stop_word"]))


def _phrases_table(leaders: pa.Table) -> pa.Table:
    clusters = PHRASES.lists(np.asarray(leaders["key"])).astype(np.int32)
    table = pa.table({"cluster": clusters, "phrase": leaders["text"], "count": leaders["count"].cast(pa.int64())})
    return table.sort_by([("cluster", "ascending"), ("count", "descending"), ("phrase", "ascending")])


ANALYSIS = NgramCounts
