"""Whether the leading terms of a cluster or topic belong together, by how often they share a document."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array


def count_together(documents: csr_array | csc_array, tops: NDArray[np.intp]) -> NDArray[np.int64]:
    """For each row of terms, how many documents hold each pair. The diagonal counts single terms."""
    terms, places = np.unique(tops, return_inverse=True)
    holds = (documents[:, terms] > 0).astype(np.int64)
    together, places = (holds.T @ holds).toarray(), places.reshape(tops.shape)
    return np.asarray(together[places[:, :, None], places[:, None, :]])


def npmi(together: NDArray[np.int64], documents: int) -> NDArray[np.float64]:
    """Each row's mean over its pairs of terms: -1 for a pair that never meets, and 1 for one that never parts."""
    first, second = np.triu_indices(together.shape[1], 1)
    shares = together / max(documents, 1)
    joint, apart = shares[:, first, second], shares[:, first, first] * shares[:, second, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.select([joint == 0, joint == 1], [-1.0, 1.0], np.log(joint / apart) / -np.log(joint))
    return np.asarray(scores.sum(axis=1) / max(len(first), 1))
