"""Exact counts of the most frequent n-grams, and each cluster's top phrases."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.top import places_in_group
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.ranking import Ranking
from mining.steps import Journal, Steps, Tables
from mining.text.hashing import Hashes
from mining.text.ngrams import GROUP_BITS, KIND_BITS, Ngrams, count_keys, first_occurrences

NGRAMS = Ranking("ngrams", places=1000, list_bits=KIND_BITS)
PHRASES = Ranking("phrases", places=20, list_bits=GROUP_BITS)

_PHRASE_LENGTHS = (2, 3)
_USES_IN_A_PART = 14  # on average, so that the chance of none is one in a million

_Find = Callable[[Partition, NDArray[np.intp]], Ngrams]
"""Gives the occurrences in some rows, with their keys in a ranking."""


class NgramCounts(Steps):
    def survey(self, corpus: Corpus, journal: Journal) -> Corpus:
        self._ngrams = _ngrams_table(_leaders(NGRAMS, _find_ngrams, corpus, journal))
        return corpus

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        tables = {"ngrams": self._ngrams}
        if "cluster" in corpus.schema.names:
            tables["cluster_phrases"] = _phrases_table(_leaders(PHRASES, _find_phrases, corpus, journal))
        return tables


def _find_ngrams(partition: Partition, rows: NDArray[np.intp]) -> Ngrams:
    return Ngrams.find(partition.words, partition.follows_gap, partition.workspace.settings.ngrams, rows)


def _find_phrases(partition: Partition, rows: NDArray[np.intp]) -> Ngrams:
    clusters = np.asarray(partition.column("cluster"))
    return Ngrams.find(partition.words, partition.follows_gap, _PHRASE_LENGTHS, rows[clusters[rows] >= 0], clusters)


def _leaders(ranking: Ranking, find: _Find, corpus: Corpus, journal: Journal) -> pa.Table:
    def spell(wanted: Hashes, rarest: int) -> pa.Table:
        """What is common shows in a part of the rows, so the rest are seldom read."""
        found: list[pa.Table] = []
        for step in (1,) if journal.history else (max(rarest // _USES_IN_A_PART, 1), 1):
            if len(wanted):
                found.append(corpus.fold(_spell, _each_once, find, wanted, step, label=f"spell {ranking.name}"))
                wanted = np.setdiff1d(wanted, np.asarray(found[-1]["key"]))
        return pa.concat_tables(found)

    return ranking.leaders(corpus, journal, partial(_count, find), spell)


def _count(find: _Find, partition: Partition) -> pa.Table:
    return count_keys(find(partition, np.flatnonzero(partition.counted)).keys)


def _spell(partition: Partition, find: _Find, wanted: Hashes, step: int) -> pa.Table:
    ngrams = find(partition, np.flatnonzero(partition.counted)[::step].copy())
    firsts = first_occurrences(ngrams.keys, wanted)
    return pa.table({"key": ngrams.keys[firsts], "text": ngrams.spell(firsts)})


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
