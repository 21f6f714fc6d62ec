"""How alike a query and a segment's documents are: a quick upper bound for all of them, and the score for some.

Nothing here may call a compiled loop on a segment, since starting Numba would take longer than the query.
"""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.errors import InputError
from mining.queries.index import Index
from mining.selection import Segment
from mining.settings.text import LONGEST_NGRAM
from mining.text.tokens import Tokens
from mining.text.vocabulary import weigh

Scores = NDArray[np.float64]


class Scorer(Protocol):
    is_empty: bool  # whether the query has nothing to go by

    def bounds(self, segment: Segment) -> Scores: ...

    def scores(self, segment: Segment, rows: NDArray[np.intp]) -> Scores: ...


class Cosine:
    """The cosine between TF-IDF vectors of single terms."""

    def __init__(self, index: Index, query: Tokens) -> None:
        self.settings = index.settings.model_copy(update={"word_pairs": False, "norm": "l2"})
        self.lexicon = index.lexicon
        spelt = self.lexicon.terms_of_words(query.vocabulary)[query.ids]
        keys = self.lexicon.keys_of_unknown(query.vocabulary.take(query.ids[spelt < 0]))
        known = np.append(spelt[spelt >= 0], self.lexicon.terms_of_keys(keys))
        self.is_empty = not len(known) and not len(keys)
        # The last place, which no term has, is where the -1 of a stop word leads.
        self.weights = np.append(self._weigh(np.zeros_like(known), known, 1).toarray()[0], 0).astype(np.float64)

    def bounds(self, segment: Segment) -> Scores:
        """The length of the part of the query's vector that a document has any share in."""
        return np.sqrt(_sum_of_few(segment.words, self.weights[segment.terms(self.lexicon)] ** 2))

    def scores(self, segment: Segment, rows: NDArray[np.intp]) -> Scores:
        words = take_rows(segment.words, rows)
        terms = segment.terms(self.lexicon)[words.ids]
        vectors = self._weigh(words.documents[terms >= 0], terms[terms >= 0], len(rows))
        return np.asarray(vectors @ self.weights[:-1])

    def _weigh(self, documents: NDArray[Any], terms: NDArray[Any], size: int) -> csr_array:
        counts = csr_array((np.ones(len(terms), np.float32), (documents, terms)), shape=(size, len(self.lexicon.keys)))
        return weigh(counts, self.lexicon.idf, self.settings)


class Jaccard:
    """The share of two texts' distinct n-grams that both have. Words are as written, stop words and numbers too."""

    def __init__(self, query: Tokens, n: int) -> None:
        self.words, self.n = query.vocabulary.take(query.ids), n
        self.size = ngram_sets(query, n).nnz
        self.is_empty = not self.size

    def bounds(self, segment: Segment) -> Scores:
        is_shared = pc.is_in(segment.words.vocabulary, self.words).to_numpy(zero_copy_only=False)
        return (_sum_of_few(segment.words, is_shared) - (self.n - 1)) / max(self.size, 1)

    def scores(self, segment: Segment, rows: NDArray[np.intp]) -> Scores:
        words = take_rows(segment.words, rows)
        vocabulary = pa.concat_arrays([words.vocabulary, self.words])
        ids = np.append(words.ids, pc.index_in(self.words, vocabulary).to_numpy())
        sets = ngram_sets(Tokens(vocabulary, ids, np.append(words.offsets, len(ids))), self.n)
        return jaccard(sets[:-1], sets[-1:])[:, 0]


def check_measure(measure: str, choices: tuple[str, ...], ngram: int) -> None:
    if measure not in choices:
        raise InputError(f'measure = "{measure}": choose from {", ".join(choices)}.')
    if not isinstance(ngram, int | np.integer) or not 1 <= ngram <= LONGEST_NGRAM:
        raise InputError(f"ngram = {ngram!r}: give a number of words from 1 to {LONGEST_NGRAM}.")
    if ngram > 1 and measure != "jaccard":
        raise InputError(f"ngram = {ngram}: only the jaccard measure compares n-grams. Choose it, or leave ngram out.")


def ngram_sets(words: Tokens, n: int) -> csr_array:
    """A matrix with a 1 where a document has an n-gram."""
    starts = words.leading(np.maximum(words.lengths - n + 1, 0))
    columns = words.ids[starts].astype(np.int64)
    for place in range(1, n):
        columns = np.unique(columns * len(words.vocabulary) + words.ids[starts + place], return_inverse=True)[1]
    shape = len(words), columns.max(initial=0) + 1
    sets = csr_array((np.ones(len(starts)), (words.documents[starts], columns)), shape=shape)
    sets.data[:] = 1
    return sets


def jaccard(left: csr_array, right: csr_array) -> Scores:
    """For each pair of a left and a right set. An empty set is like no other."""
    shared = (left @ right.T).toarray()
    return np.asarray(shared / np.maximum(np.diff(left.indptr)[:, None] + np.diff(right.indptr) - shared, 1))


def _sum_of_few(words: Tokens, value_of_word: NDArray[Any]) -> Scores:
    """As `Tokens.sum_by_document`, for values that are nearly all zero."""
    places = np.flatnonzero((value_of_word != 0).take(words.ids)).astype(np.int32)
    documents = words.offsets.searchsorted(places, "right") - 1
    return np.bincount(documents, value_of_word[words.ids[places]], len(words)).astype(np.float64, copy=False)


def take_rows(words: Tokens, rows: NDArray[np.intp]) -> Tokens:
    lists = pa.ListArray.from_arrays(words.offsets, words.ids).take(rows)
    return Tokens(words.vocabulary, lists.values.to_numpy(), lists.offsets.to_numpy())
