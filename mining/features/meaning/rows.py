"""Each row's vector, for analyses that need "meaning"."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.vectors import Codes, to_vectors
from mining.corpus.columns import feature_column
from mining.features.meaning.space import Space
from mining.steps import Journal, Partition

COLUMN = "meaning"
TERMS_OF_AN_EXAMPLE = 5


def space_of(journal: Journal) -> Space | None:
    """None where the job goes by words alone."""
    return Space.of(journal.models["meaning"])


def readable(partition: Partition, is_english_only: bool) -> NDArray[np.bool_]:
    """The rows that the model is applied to."""
    return partition.is_english if is_english_only else np.ones(len(partition), np.bool_)


def codes_of(partition: Partition) -> Codes:
    """Unit vectors in whole numbers. A row without meaning has zeros, and by words alone there are no columns."""
    if not partition.has(feature_column(COLUMN)):
        return np.zeros((len(partition), 0), np.int8)
    return to_vectors(partition.feature(COLUMN), np.int8)


def example_scores(fits: pa.Array, weights: csr_array) -> NDArray[np.float32]:
    """How well each row would stand for its group. "Baseball" alone fits best of all, but shows nothing."""
    fullness = np.minimum(np.diff(weights.indptr) / TERMS_OF_AN_EXAMPLE, 1, dtype=np.float32)
    return np.asarray(np.asarray(fits.fill_null(0)) * fullness)
