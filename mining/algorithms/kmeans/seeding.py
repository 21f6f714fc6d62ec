"""Starting centres for k-means on unit vectors.

K-means cannot move a centre from a theme that has two to a theme that has none. So centres are added where they gain
most and taken away where they are missed least, a few at a time.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.vectors import Vectors, unit

SEARCHED_ROWS = 12_000
ROUNDS = 6
STEPS = 5  # of k-means, after each change
TRIED_FOR_EACH = 8


def seed_centres(vectors: Vectors, k: int, seeds: list[int]) -> Vectors:
    """The means of the best k clusters found among the first rows, which must be in random order."""
    vectors = vectors[:SEARCHED_ROWS]
    best = max((_search(vectors, k, seed) for seed in seeds), key=lambda centres: _nearness(vectors, centres).mean())
    members = one_hot((vectors @ best.T).argmax(axis=1), k)
    return np.asarray(members.T @ vectors / np.maximum(members.sum(axis=0), 1)[:, None])


def one_hot(labels: NDArray[np.integer], k: int) -> csr_array:
    return csr_array((np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1)), shape=(len(labels), k))


def _search(vectors: Vectors, k: int, seed: int) -> Vectors:
    from sklearn.cluster import kmeans_plusplus

    random, swapped = np.random.default_rng(seed), max(2, k // 4)
    centres = _settle(vectors, kmeans_plusplus(vectors[: SEARCHED_ROWS // 3], k, random_state=seed)[0])
    nearness = _nearness(vectors, centres)
    for _ in range(ROUNDS):
        tried = vectors[random.permutation(len(vectors))[: TRIED_FOR_EACH * swapped]]
        gains = np.maximum(vectors @ tried.T - nearness[:, None], 0).sum(axis=0)
        more = _settle(vectors, np.vstack([centres, tried[np.argsort(-gains, kind="stable")[:swapped]]]))
        changed = _settle(vectors, more[_most_missed(vectors @ more.T, k)])
        if (nearer := _nearness(vectors, changed)).mean() > nearness.mean():
            centres, nearness = changed, nearer
    return centres


def _settle(vectors: Vectors, centres: Vectors) -> Vectors:
    for _ in range(STEPS):
        centres = unit(one_hot((vectors @ centres.T).argmax(axis=1), len(centres)).T @ vectors)
    return centres


def _nearness(vectors: Vectors, centres: Vectors) -> NDArray[np.float32]:
    return np.asarray((vectors @ centres.T).max(axis=1))


def _most_missed(cosines: NDArray[np.float32], k: int) -> NDArray[np.bool_]:
    """Drop centres one by one until k are left: each time, the one whose rows lose least by their next best."""
    is_kept, rows = np.ones(cosines.shape[1], np.bool_), np.arange(len(cosines))
    best_two, stale = np.empty((len(cosines), 2), np.intp), rows
    while is_kept.sum() > k:
        best_two[stale] = np.argpartition(-cosines[stale], (0, 1), axis=1)[:, :2]
        best, second = best_two.T
        losses = np.bincount(best, cosines[rows, best] - cosines[rows, second], len(is_kept))
        dropped = np.where(is_kept, losses, np.inf).argmin()
        is_kept[dropped], cosines[:, dropped] = False, -2
        stale = np.flatnonzero((best_two == dropped).any(axis=1))
    return is_kept
