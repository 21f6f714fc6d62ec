"""A fit: cluster a sample for a start, then make map-and-merge passes over every partition."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.analyses.clusters.choosing import candidate_ks
from mining.analyses.clusters.sample import SampleFitter
from mining.analyses.topics.lda import Lda
from mining.engine.corpus import Corpus
from mining.engine.partition import Partition
from mining.errors import InputError

_SAMPLE_ROWS = 40_000
_MOST_PASSES = 60

# Passes end when few words change topic. They go on for longer while they have cost little.
_SETTLED, _FINELY_SETTLED = 0.02, 0.002
_CHEAP_WORDS = 20_000_000


def fit_topics(corpus: Corpus) -> Lda:
    """Topics in order of size."""
    lda = _start(corpus)
    for passes in range(1, _MOST_PASSES + 1 if lda.k else 0):
        before, lda = lda, Lda.of_units(corpus.fold(_expect, _add_up, lda, label="fit topics"))
        moved = np.abs(lda.counts - before.counts).sum() / (2 * lda.counts.sum())
        if moved < (_FINELY_SETTLED if passes * corpus.census.words < _CHEAP_WORDS else _SETTLED):
            break
    return Lda(lda.counts[:, np.argsort(-lda.counts.sum(axis=0), kind="stable")])


def _start(corpus: Corpus) -> Lda:
    """A random start leaves short texts in a poor optimum, and takes many more passes to get there."""
    settings, vocabulary = corpus.workspace.settings, corpus.workspace.vocabulary
    counts = corpus.sample(_SAMPLE_ROWS).counts
    counts = counts[np.flatnonzero(np.diff(counts.indptr))]
    if not counts.nnz:
        corpus.notices.append("No text has a usable term, so there are no topics.")
        return Lda(np.zeros((len(vocabulary), 0), np.float32))
    k = _number_of_topics(settings.topics, counts)
    weights = vocabulary.weigh(counts)
    labels, _ = SampleFitter(weights, k, settings.seed).fit(k, restarts=1).assign(weights)
    by_cluster = counts.T @ (labels[:, None] == np.arange(k)).astype(np.float32)
    filled = np.flatnonzero(by_cluster.any(axis=0))
    if len(filled) < k:
        corpus.notices.append(f"The texts are too alike for {k} topics; they form {len(filled)}.")
    return Lda(by_cluster[:, filled])


def _number_of_topics(asked: int | None, sample: csr_array) -> int:
    texts = sample.shape[0]
    if asked and asked > texts:
        raise InputError(
            f"topics = {asked}: that is more topics than documents, of which {texts:,} are distinct and have a usable "
            "term. Ask for fewer with --topics, or leave it out."
        )
    return asked or candidate_ks(None, texts)[0]


def _expect(partition: Partition, lda: Lda) -> NDArray[np.int64]:
    counts = partition.counts
    return lda.expected_units(counts if partition.counted.all() else counts[np.flatnonzero(partition.counted)])


def _add_up(units: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    return sum(units[1:], units[0])
