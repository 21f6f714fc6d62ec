"""Numbers that describe topics."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from mining.algorithms.labels import LISTED_TERMS
from mining.algorithms.top import highest
from mining.analyses.topics.lda import Floats, Lda


def likeliest(lda: Lda) -> NDArray[np.intp]:
    """A row of terms for each topic, best first."""
    tops = [highest(counts, LISTED_TERMS) for counts in lda.counts.T]
    return np.array(tops, np.intp).reshape(lda.k, min(LISTED_TERMS, len(lda.counts)))


def jensen_shannon_distances(probabilities: Floats) -> NDArray[np.float64]:
    """Between each pair of columns, in bits, so from 0 to 1."""
    topics = np.ascontiguousarray(probabilities.T, np.float64)
    entropies = entr(topics).sum(axis=1)
    divergences = np.zeros((len(topics), len(topics)))
    for i, topic in enumerate(topics):
        divergences[i, :i] = entr((topic + topics[:i]) / 2).sum(axis=1) - (entropies[i] + entropies[:i]) / 2
    return np.asarray(np.sqrt(np.maximum(divergences + divergences.T, 0) / np.log(2)))


def lay_out(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Classical scaling: the points of a plane whose distances come nearest to these."""
    if len(distances) < 2:
        return np.zeros((len(distances), 2))
    centring = np.eye(len(distances)) - 1 / len(distances)
    spreads, axes = np.linalg.eigh(centring @ distances**2 @ centring / -2)
    points = axes[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0))
    return np.asarray(points * np.where(points[0] < 0, -1, 1))
