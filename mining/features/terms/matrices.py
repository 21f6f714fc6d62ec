"""The term counts and weights of a partition or a sample, for analyses that need "terms"."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.corpus.columns import from_matrix, to_matrix
from mining.corpus.sampling import sample
from mining.settings import Settings
from mining.steps import Corpus, Journal, Partition
from mining.text.vocabulary import Vocabulary

SAMPLE_ROWS = 40_000


def vocabulary_of(journal: Journal, settings: Settings) -> Vocabulary:
    return Vocabulary(journal.models["terms"]["vocabulary"], settings)


def default_min_df(documents: int) -> int:
    return 1 if documents < 100 else 2 if documents < 50_000 else 3 if documents < 200_000 else 5


def counts_of(partition: Partition) -> csr_array:
    """Float32 counts of the vocabulary's terms, for every row."""
    return to_matrix(partition.feature("term counts"))


def weights_of(partition: Partition) -> csr_array:
    """The counts as TF-IDF, or weighted as the settings say."""
    return to_matrix(partition.feature("term weights"))


def distinct_terms(partition: Partition) -> NDArray[np.int32]:
    """How many each counted row has, with those too rare for the vocabulary."""
    return np.asarray(partition.feature("distinct terms"))


def sample_counts(corpus: Corpus) -> csr_array:
    """The term counts of distinct texts that have a term, in random order."""
    counts = to_matrix(sample(corpus, SAMPLE_ROWS, _take_counts)["counts"].combine_chunks())
    return counts[np.flatnonzero(np.diff(counts.indptr))]


def _take_counts(partition: Partition, rows: NDArray[np.intp]) -> dict[str, Any]:
    return {"counts": from_matrix(counts_of(partition)[rows])}
