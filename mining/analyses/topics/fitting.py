"""A fit: cluster a sample for a start, then make map-and-merge passes over every partition."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from mining.algorithms.coherence import count_together, npmi
from mining.algorithms.kmeans.sample import SampleFitter
from mining.algorithms.kmeans.sizes import check_k, default_k
from mining.algorithms.totals import add_arrays
from mining.analyses.topics import TopicSettings
from mining.analyses.topics.lda import Lda
from mining.analyses.topics.measures import likeliest
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.terms.matrices import counts_of, sample_counts, vocabulary_of
from mining.process_wide import single_threaded
from mining.steps import Journal

_SAMPLE_PASSES = 4
_SPARE_TOPICS = 10
_TERMS_COMPARED = 10_000
_ALIKE = 0.45  # squared Hellinger distance; distinct themes in news lie beyond 0.5
_TINY = 0.25  # of the mean size
_MOST_PASSES = 60

# Passes end when few words change topic. They go on for longer while they have cost little.
_SETTLED, _FINELY_SETTLED = 0.02, 0.002
_CHEAP_WORDS = 20_000_000


def fit_topics(corpus: Corpus, journal: Journal, settings: TopicSettings) -> Lda:
    """Topics in order of size."""
    lda = _start(corpus, journal, settings)
    for passes in range(1, _MOST_PASSES + 1 if lda.k else 0):
        before, lda = lda, Lda.of_units(corpus.fold(_expect, add_arrays, lda, label="fit topics"))
        moved = np.abs(lda.counts - before.counts).sum() / (2 * lda.counts.sum())
        if moved < (_FINELY_SETTLED if passes * corpus.census.words < _CHEAP_WORDS else _SETTLED):
            break
    return Lda(lda.counts[:, np.argsort(-lda.counts.sum(axis=0), kind="stable")])


def _start(corpus: Corpus, journal: Journal, settings: TopicSettings) -> Lda:
    """Passes never part two themes that start in one topic, so start with too many and thin them out."""
    vocabulary = vocabulary_of(journal, settings)
    counts = sample_counts(corpus)
    if not counts.nnz:
        journal.notices.append("No text has a usable term, so there are no topics.")
        return Lda(np.zeros((len(vocabulary), 0), np.float32))
    k = settings.topics or default_k(counts.shape[0])
    check_k("topics", k, k, counts.shape[0])
    weights, plenty = vocabulary.weigh(counts), min(k + _SPARE_TOPICS, 2 * k, counts.shape[0])
    with single_threaded():
        labels, _ = SampleFitter(weights, plenty, settings.seed).fit(plenty, restarts=1).assign(weights)
    lda = Lda(counts.T @ (labels[:, None] == np.unique(labels)).astype(np.float32))
    if lda.k < k:
        journal.notices.append(f"The texts are too alike for {k} topics; they form {lda.k}.")
    for _ in range(_SAMPLE_PASSES):
        lda = Lda.of_units(lda.expected_units(counts))
    while lda.k > k:
        lda = _with_one_fewer(lda, counts)
    return lda


def _with_one_fewer(lda: Lda, sample: csr_array) -> Lda:
    """Merge two topics that are much alike, or else drop a tiny one, or else the least coherent."""
    counts, sizes = lda.counts.copy(), lda.counts.sum(axis=0)
    distances = pdist(np.sqrt(lda.probabilities[:_TERMS_COMPARED].T, order="C"), "sqeuclidean") / 2
    if distances.min() < _ALIKE:
        kept, lost = (topics[distances.argmin()] for topics in np.triu_indices(lda.k, 1))
        counts[:, kept] += counts[:, lost]
    elif sizes.min() < _TINY * sizes.mean():
        lost = sizes.argmin()
    else:
        lost = npmi(count_together(sample, likeliest(lda)), sample.shape[0]).argmin()
    return Lda(np.delete(counts, lost, axis=1))


def _expect(partition: Partition, lda: Lda) -> NDArray[np.int64]:
    counts = counts_of(partition)
    return lda.expected_units(counts if partition.counted.all() else counts[np.flatnonzero(partition.counted)])
