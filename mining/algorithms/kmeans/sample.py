"""First centres, found on a sample that the driver holds."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import (
    UNASSIGNED,
    Centres,
    cluster_sizes,
    from_fixed_point,
    sum_by_cluster,
    unit_rows,
)
from mining.algorithms.kmeans.embedding import Embedding
from mining.algorithms.kmeans.matching import count_shared, pair_up
from mining.algorithms.kmeans.soft import soften

SMOOTHING = 0.15  # as a part of the mean weight of a term in a row
SOFT_PASSES = 10
COST_OF_MOVING = 0.1
"""Users know their clusters, so a refit must gain 1% in score for each 10% of the rows that it moves."""


class SampleFitter:
    """Fits any k up to `largest_k` to non-empty rows in random order, with one embedding for all."""

    def __init__(self, rows: csr_array, largest_k: int, seed: int) -> None:
        self._width, self._seed = rows.shape[1], seed
        self._terms = np.flatnonzero(np.bincount(rows.indices))
        self._rows = unit_rows(rows[:, self._terms])
        self._smoothing = SMOOTHING * float(self._rows.data.mean())
        self._embedding = Embedding(self._rows, largest_k, seed)

    def fit(self, k: int, restarts: int, previous: NDArray[np.int32] | None = None) -> Centres:
        """The best of several starts. `previous` has each row's earlier cluster, from 0, or UNASSIGNED."""
        seeds = np.random.SeedSequence(self._seed).generate_state(restarts)
        labels = max((self._improve(self._embedding.kmeans(k, int(seed)), k) for seed in seeds), key=self._score)
        if previous is not None and previous.max() > UNASSIGNED:
            labels = self._revise(previous, labels, k)
        sums = np.zeros((self._width, k), np.float32)
        sums[self._terms] = self._centres(labels, k).sums
        return Centres(sums, self._smoothing)

    def _centres(self, labels: NDArray[np.int32], k: int) -> Centres:
        return Centres(from_fixed_point(sum_by_cluster(self._rows, labels, k)), self._smoothing)

    def _score(self, labels: NDArray[np.int32]) -> float:
        return float(self._row_scores(labels).mean(dtype=np.float64))

    def _row_scores(self, labels: NDArray[np.int32]) -> NDArray[np.float32]:
        return self._centres(labels, labels.max() + 1).assign(self._rows)[1]

    def _improve(self, labels: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """Among a handful of rows, leaving one out leaves too little to judge by, and the start may be better."""
        softened = soften(self._rows, labels, k, self._smoothing, SOFT_PASSES)
        return max(self._fill_empty(softened, k), self._fill_empty(labels, k), key=self._score)

    def _fill_empty(self, labels: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """Start each empty cluster with the row that fits worst, of those that leave no other cluster empty."""
        labels = labels.copy()
        for empty in np.flatnonzero(cluster_sizes(labels, k) == 0):
            scores = self._row_scores(labels)
            labels[np.where(cluster_sizes(labels, k)[labels] > 1, scores, np.inf).argmin()] = empty
        return labels

    def _revise(self, previous: NDArray[np.int32], fresh: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """The previous clusters with as many fresh ones swapped in as pay for the rows that they move."""

        def merit(labels: NDArray[np.int32]) -> float:
            shared = count_shared(previous, labels, previous.max() + 1, k)
            return float(
                self._score(labels) * (1 - COST_OF_MOVING * (1 - shared[pair_up(shared)].sum() / shared.sum()))
            )

        labels = self._improve(self._carry_over(previous, fresh, k), k)
        while k > 1 and merit(swapped := self._improve(self._swap_in(labels, fresh, k), k)) > merit(labels):
            labels = swapped
        return max(labels, fresh, key=merit)

    def _swap_in(self, labels: NDArray[np.int32], fresh: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """The fresh cluster whose rows gain most takes the place of the cluster whose rows would miss it least."""
        scores = self._rows @ self._centres(labels, k).profiles
        runner_up, best = np.argsort(scores, axis=1)[:, -2:].T.astype(np.int32)
        rows = np.arange(len(labels))
        joins = fresh == np.bincount(fresh, self._row_scores(fresh) - scores[rows, best]).argmax()
        given_up = np.bincount(best, (scores[rows, best] - scores[rows, runner_up]) * ~joins, k).argmin()
        return np.where(joins, np.int32(given_up), np.where(best == given_up, runner_up, best))

    def _carry_over(self, previous: NDArray[np.int32], fresh: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """The previous clusters, with new rows added. If k has changed, `fresh` decides which come or go."""
        previous_k = previous.max() + 1
        nearest, _ = self._centres(previous, previous_k).assign(self._rows)
        previous = np.where(previous == UNASSIGNED, nearest, previous)
        old, new = pair_up(count_shared(previous, fresh, previous_k, k))
        successor = np.full(previous_k, UNASSIGNED, np.int32)
        successor[old] = new
        return np.where(np.isin(previous, old) & np.isin(fresh, new), successor[previous], fresh)
