"""Exact counts of the most frequent n-grams, and each cluster's top phrases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from mining.algorithms.top import places_in_group
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.ranking import Ranking
from mining.steps import Journal, Steps, Tables
from mining.text.hashing import Hashes
from mining.text.ngrams import KIND_BITS, Ngrams, count_keys, first_occurrences

NGRAMS = Ranking("ngrams", places=1000, list_bits=KIND_BITS)
PHRASES = Ranking("phrases", places=20, list_bits=16)

_PHRASE_LENGTHS = (2, 3)

_Find = Callable[[Partition], Iterator[tuple[Ngrams, Hashes]]]
"""Gives occurrences, and the key of each in a ranking."""


class NgramCounts(Steps):
    def survey(self, corpus: Corpus, journal: Journal) -> Corpus:
        self._ngrams = _ngrams_table(_leaders(NGRAMS, _find_ngrams, corpus, journal))
        return corpus

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        tables = {"ngrams": self._ngrams}
        if "cluster" in corpus.schema.names:
            tables["cluster_phrases"] = _phrases_table(_leaders(PHRASES, _find_phrases, corpus, journal))
        return tables


def _find_ngrams(partition: Partition) -> Iterator[tuple[Ngrams, Hashes]]:
    shortest, longest = partition.workspace.settings.ngrams
    follows_gap = partition.follows_gap
    for n in range(shortest, longest + 1):
        ngrams = Ngrams.find(partition.words, follows_gap, n, partition.counted)
        yield ngrams, ngrams.keys


def _find_phrases(partition: Partition) -> Iterator[tuple[Ngrams, Hashes]]:
    clusters = np.asarray(partition.column("cluster"))
    cluster_at = np.repeat(clusters.astype(np.uint16), partition.words.tokens.lengths)
    follows_gap, is_clustered = partition.follows_gap, partition.counted & (clusters >= 0)
    for n in _PHRASE_LENGTHS:
        phrases = Ngrams.find(partition.words, follows_gap, n, is_clustered, stop_free=True)
        yield phrases, PHRASES.in_lists(phrases.keys, cluster_at[phrases.starts])


def _leaders(ranking: Ranking, find: _Find, corpus: Corpus, journal: Journal) -> pa.Table:
    spell = partial(corpus.fold, _spell, _each_once, find, label=f"spell {ranking.name}")
    return ranking.leaders(corpus, journal, partial(_count, find), spell)


def _count(find: _Find, partition: Partition) -> pa.Table:
    return count_keys(np.concatenate([keys for _, keys in find(partition)]))


def _spell(partition: Partition, find: _Find, wanted: Hashes) -> pa.Table:
    found = []
    for ngrams, keys in find(partition):
        firsts = first_occurrences(keys, wanted)
        found.append(pa.table({"key": keys[firsts], "text": ngrams.spell(firsts)}))
    return pa.concat_tables(found)


def _each_once(spellings: list[pa.Table]) -> pa.Table:
    found = pa.concat_tables(spellings)
    return found.take(np.unique(np.asarray(found["key"]), return_index=True)[1])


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
    places = places_in_group(np.asarray(table["n"]))
    return table.filter((places < NGRAMS.places) | ~np.asarray(table["has_stop_word"]))


def _phrases_table(leaders: pa.Table) -> pa.Table:
    clusters = PHRASES.lists(np.asarray(leaders["key"])).astype(np.int32)
    table = pa.table({"cluster": clusters, "phrase": leaders["text"], "count": leaders["count"].cast(pa.int64())})
    return table.sort_by([("cluster", "ascending"), ("count", "descending"), ("phrase", "ascending")])
