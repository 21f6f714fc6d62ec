"""Cluster centres, and how rows are scored against them and summed into them.

A cluster is the sum of its members' unit-length rows. Spherical k-means scores a row against that sum, so a cluster
shrinks to its commonest word; a multinomial mixture scores against its logarithm, so one telling word is outvoted.
The square root lies between them, and assigning and summing in turn then raises the total of the sums' 1.5-norms.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.algorithms.kmeans.directions import Directions
from mining.algorithms.vectors import Codes, Vectors
from mining.text.compiled import compiled, vectorised

UNASSIGNED = -1
ONE = 2**24
"""Weights are added as whole multiples of 1 / ONE, so that a total does not depend on the order of its parts."""
MOST_TERMS_HEARD = 24
"""Each of a row's terms adds to the weight of words against meaning, up to this many."""


@dataclass(frozen=True)
class Centres:
    sums: NDArray[np.float32]  # terms by clusters
    smoothing: float  # added to every sum, so that a small cluster is open to terms that it has not met
    directions: Directions | None = None  # where rows have meaning

    @property
    def k(self) -> int:
        return int(self.sums.shape[1])

    @cached_property
    def profiles(self) -> NDArray[np.float32]:
        """What a unit of each term's weight adds to a row's score for each cluster."""
        smoothed = self.sums + np.float32(self.smoothing)
        roots = np.sqrt(smoothed)
        roots /= np.cbrt(np.einsum("tk,tk->k", smoothed, roots, dtype=np.float64)).astype(np.float32)
        roots[:, ~self.sums.any(axis=0)] = 0  # smoothing alone must not win rows back for an emptied cluster
        return np.ascontiguousarray(roots, dtype=np.float32)

    def assign(self, rows: csr_array, codes: Codes | None = None) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Each row's best centre, or UNASSIGNED for a row with nothing to go by, and the score of its words there."""
        labels = np.full(rows.shape[0], UNASSIGNED, np.int32)
        scores = np.zeros(rows.shape[0], np.float32)
        if self.k and self.directions and codes is not None:
            pulls, priors = self.directions.odds
            priors = np.where(self.sums.any(axis=0), priors, np.float32(-1e30))
            words = (rows.indptr, rows.indices, rows.data, self.profiles)
            _assign_with_meaning(*words, codes, pulls, priors, labels, scores)
        elif self.k:
            _assign(rows.indptr, rows.indices, rows.data, self.profiles, labels, scores)
        return labels, scores

    def cosines(self, rows: csr_array, labels: NDArray[np.int32], *, are_members: bool = False) -> NDArray[np.float64]:
        """Each row against its own cluster, or 0. A member is compared with the sum of the other members."""
        products = dot_with_own(rows, labels, self.sums).astype(np.float64)
        squares = np.append(squared_lengths(self.sums), 0)[labels]
        if are_members:
            products, squares = products - 1, squares - 2 * products + 1
        return np.asarray(np.clip(products / np.sqrt(np.maximum(squares, 1)), 0, 1))

    def fits(self, rows: csr_array, codes: Codes, labels: NDArray[np.int32]) -> NDArray[np.float32]:
        """From 0 to 1, the cosine of each row with its cluster: by meaning if the row has one, and else by words."""
        if not self.directions:
            return self.cosines(rows, labels).astype(np.float32)
        fits = self.directions.cosines(codes, labels)
        by_words = np.flatnonzero(np.isnan(fits))
        fits[by_words] = self.cosines(rows[by_words], labels[by_words])
        return np.clip(fits, 0, 1)

    def select(self, positions: NDArray[np.intp]) -> "Centres":
        directions = self.directions and self.directions.select(positions)
        return Centres(np.ascontiguousarray(self.sums[:, positions]), self.smoothing, directions)


def unit_rows(rows: csr_array) -> csr_array:
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    weights = (rows.data / np.repeat(lengths, np.diff(rows.indptr))).astype(np.float32)
    return csr_array((weights, rows.indices, rows.indptr), shape=rows.shape)


def squared_lengths(sums: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(np.einsum("tk,tk->k", sums, sums, dtype=np.float64))


def dot_with_own(rows: csr_array, labels: NDArray[np.int32], columns: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row, at unit length, times the column that its label names; 0 if it is UNASSIGNED."""
    products = np.zeros(len(labels), np.float32)
    _dot_with_own(rows.indptr, rows.indices, rows.data, labels, columns, products)
    return products


def sum_by_cluster(rows: csr_array, labels: NDArray[np.int32], k: int) -> NDArray[np.int64]:
    """Terms by clusters: the rows scaled to unit length and added up in fixed point. UNASSIGNED rows are left out."""
    sums = np.zeros((rows.shape[1], k), np.int64)
    _add_rows(rows.indptr, rows.indices, rows.data, labels, sums)
    return sums


def from_fixed_point(sums: NDArray[np.int64]) -> NDArray[np.float32]:
    return np.multiply(sums, 1 / ONE, dtype=np.float32)


def cluster_sizes(labels: NDArray[np.int32], k: int) -> NDArray[np.int64]:
    return np.bincount(labels - UNASSIGNED, minlength=k + 1)[1:]


@compiled
def _assign(
    starts: NDArray[np.int32],
    terms: NDArray[np.int32],
    weights: NDArray[np.float32],
    profiles: NDArray[np.float32],
    labels: NDArray[np.int32],
    best_scores: NDArray[np.float32],
) -> None:
    k = profiles.shape[1]
    scores = np.empty(k, np.float32)
    for row in range(len(labels)):
        scores[:] = 0
        squares = 0.0
        for entry in range(starts[row], starts[row + 1]):
            term, weight = np.uint32(terms[entry]), weights[entry]
            squares += weight * weight
            for cluster in range(k):
                scores[cluster] += weight * profiles[term, cluster]
        if squares > 0:
            best, best_score = 0, scores[0]
            for cluster in range(1, k):
                best = cluster if scores[cluster] > best_score else best
                best_score = max(best_score, scores[cluster])
            labels[row] = best
            best_scores[row] = best_score / np.sqrt(squares)


@vectorised
def _assign_with_meaning(
    starts: NDArray[np.int32],
    terms: NDArray[np.int32],
    weights: NDArray[np.float32],
    profiles: NDArray[np.float32],
    codes: Codes,
    pulls: Vectors,
    priors: NDArray[np.float32],
    labels: NDArray[np.int32],
    best_scores: NDArray[np.float32],
) -> None:
    """The log-odds from a row's words, from its meaning and from the clusters' sizes add up."""
    k, width = pulls.shape
    scores, vector = np.empty(k, np.float32), np.empty(width, np.float32)
    for row in range(len(labels)):
        scores[:], squares, bits = 1e-30, 0.0, 0
        for entry in range(starts[row], starts[row + 1]):
            term, weight = np.uint32(terms[entry]), weights[entry]
            squares += weight * weight
            for cluster in range(k):
                scores[cluster] += weight * profiles[term, cluster]
        for axis in range(width):
            vector[axis] = codes[row, axis]
            bits |= codes[row, axis]
        heard, best_odds = np.float32(min(starts[row + 1] - starts[row], MOST_TERMS_HEARD)), np.float32(-1e29)
        for cluster in range(k if heard or bits else 0):
            pull = np.float32(0)
            for axis in range(width):
                pull += vector[axis] * pulls[cluster, axis]
            odds = pull + priors[int(bits != 0), cluster] + heard * np.log(scores[cluster])
            if odds > best_odds:
                labels[row], best_odds = cluster, odds
        if squares > 0:
            best_scores[row] = scores[labels[row]] / np.sqrt(squares)


@compiled
def _add_rows(
    starts: NDArray[np.int32],
    terms: NDArray[np.int32],
    weights: NDArray[np.float32],
    labels: NDArray[np.int32],
    sums: NDArray[np.int64],
) -> None:
    for row in range(len(labels)):
        if labels[row] != UNASSIGNED and starts[row] < starts[row + 1]:
            squares = 0.0
            for entry in range(starts[row], starts[row + 1]):
                squares += weights[entry] * weights[entry]
            scale = ONE / np.sqrt(squares)
            for entry in range(starts[row], starts[row + 1]):
                sums[terms[entry], labels[row]] += int(weights[entry] * scale + 0.5)


@compiled
def _dot_with_own(
    starts: NDArray[np.int32],
    terms: NDArray[np.int32],
    weights: NDArray[np.float32],
    labels: NDArray[np.int32],
    columns: NDArray[np.float32],
    products: NDArray[np.float32],
) -> None:
    for row in range(len(labels)):
        if labels[row] != UNASSIGNED and starts[row] < starts[row + 1]:
            product = squares = 0.0
            for entry in range(starts[row], starts[row + 1]):
                product += weights[entry] * columns[terms[entry], labels[row]]
                squares += weights[entry] * weights[entry]
            products[row] = product / np.sqrt(squares)
