"""First centres, found on a sample that the driver holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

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
from mining.algorithms.kmeans.directions import Directions, Leanings
from mining.algorithms.kmeans.embedding import Embedding
from mining.algorithms.kmeans.matching import count_shared, pair_up
from mining.algorithms.kmeans.seeding import one_hot, seed_centres
from mining.algorithms.kmeans.soft import soften
from mining.algorithms.vectors import Codes, Vectors, from_codes, unit

SMOOTHING = 0.15  # as a part of the mean weight of a term in a row
SOFT_PASSES = 10
HANDFUL = 20  # rows for each cluster
LEAST_SHARE_APART = 0.01  # of rows without meaning, for them to start a cluster
COST_OF_MOVING = 0.1
"""Users know their clusters, so a refit must gain 1% in score for each 10% of the rows that it moves."""


@dataclass(frozen=True)
class Meanings:
    codes: Codes  # of the sample's rows
    kmeans: Callable[[Vectors], Vectors]  # better centres from starting ones


class SampleFitter:
    """Fits any k up to `largest_k` to non-empty rows in random order, with one embedding for all."""

    def __init__(self, rows: csr_array, largest_k: int, seed: int, meanings: Meanings | None = None) -> None:
        self._width, self._seed, self._meanings = rows.shape[1], seed, meanings
        self._terms = np.flatnonzero(np.bincount(rows.indices))
        self._rows = unit_rows(rows[:, self._terms])
        self._smoothing = SMOOTHING * float(self._rows.data.mean())
        self._codes = meanings.codes if meanings else np.zeros((rows.shape[0], 0), np.int8)
        self._leanings = Leanings(self._codes) if meanings else None
        self._has_meaning = np.asarray(self._codes.any(axis=1))
        if by_words := self._started_by_words(largest_k):
            self._embedding = Embedding(self._rows[~self._has_meaning] if meanings else self._rows, by_words, seed)

    def fit(self, k: int, restarts: int, previous: NDArray[np.int32] | None = None) -> Centres:
        """The best of several starts. `previous` has each row's earlier cluster, from 0, or UNASSIGNED."""
        seeds = np.random.SeedSequence(self._seed).generate_state(restarts).tolist()
        if self._meanings:
            labels = self._improve(self._start_by_meaning(self._meanings, k, seeds), k)
        else:
            labels = max((self._improve(self._embedding.kmeans(k, seed), k) for seed in seeds), key=self._score)
        if previous is not None and previous.max() > UNASSIGNED:
            labels = self._revise(previous, labels, k)
        centres, sums = self._centres(labels, k), np.zeros((self._width, k), np.float32)
        sums[self._terms] = centres.sums
        return replace(centres, sums=sums)

    def _started_by_words(self, k: int) -> int:
        """Texts that the model cannot read get their share of the clusters."""
        without = int(np.count_nonzero(~self._has_meaning))
        share = round(k * without / len(self._has_meaning))
        return min(max(share, without > LEAST_SHARE_APART * len(self._has_meaning)), k - 1) if self._meanings else k

    def _start_by_meaning(self, meanings: Meanings, k: int, seeds: list[int]) -> NDArray[np.int32]:
        by_words, vectors = self._started_by_words(k), from_codes(self._codes[self._has_meaning])
        centres = meanings.kmeans(seed_centres(vectors, min(k - by_words, len(vectors)), seeds))
        labels = np.full(len(self._has_meaning), UNASSIGNED, np.int32)
        labels[self._has_meaning] = (vectors @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        if by_words:
            labels[~self._has_meaning] = k - by_words + self._embedding.kmeans(by_words, seeds[0])
        return self._completed(labels, k)

    def _completed(self, labels: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """With each UNASSIGNED row in its nearest cluster."""
        if labels.min() > UNASSIGNED:
            return labels
        return np.where(labels == UNASSIGNED, self._centres(labels, k).assign(self._rows, self._codes)[0], labels)

    def _centres(self, labels: NDArray[np.int32], k: int) -> Centres:
        directions = None
        if self._leanings:
            metric = self._leanings.metric(one_hot(labels - UNASSIGNED, k + 1))
            directions = Directions.of(self._codes, labels, k, metric)
        return Centres(from_fixed_point(sum_by_cluster(self._rows, labels, k)), self._smoothing, directions)

    def _score(self, labels: NDArray[np.int32]) -> float:
        return float(self._row_scores(labels).mean(dtype=np.float64))

    def _row_scores(self, labels: NDArray[np.int32]) -> NDArray[np.float32]:
        centres = self._centres(labels, labels.max() + 1)
        nearest, scores = centres.assign(self._rows, self._codes)
        return (
            scores + np.nan_to_num(centres.directions.cosines(self._codes, nearest)) if centres.directions else scores
        )

    def _improve(self, labels: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """Among a handful of rows, leaving one out leaves too little to judge by, and the start may be better."""
        softened = self._fill_empty(soften(self._rows, labels, k, self._smoothing, SOFT_PASSES, self._leanings), k)
        if self._meanings and len(labels) > HANDFUL * k:  # the score leaves out what softening learns of meaning
            return softened
        return max(softened, self._fill_empty(labels, k), key=self._score)

    def _fill_empty(self, labels: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """Start each empty cluster with the row that fits worst, of those that leave no other cluster empty."""
        labels, sizes = labels.copy(), cluster_sizes(labels, k)
        worst_first = iter([] if sizes.all() else np.argsort(self._row_scores(labels), kind="stable").tolist())
        for empty in np.flatnonzero(sizes == 0):
            row = next((row for row in worst_first if sizes[labels[row]] > 1), 0)
            sizes[labels[row]] -= 1
            labels[row] = empty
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
        centres = self._centres(labels, k)
        scores = self._rows @ centres.profiles
        if centres.directions:
            scores += from_codes(self._codes) @ unit(centres.directions.totals).T
        runner_up, best = np.argsort(scores, axis=1)[:, -2:].T.astype(np.int32)
        rows = np.arange(len(labels))
        joins = fresh == np.bincount(fresh, self._row_scores(fresh) - scores[rows, best]).argmax()
        given_up = np.bincount(best, (scores[rows, best] - scores[rows, runner_up]) * ~joins, k).argmin()
        return np.where(joins, np.int32(given_up), np.where(best == given_up, runner_up, best))

    def _carry_over(self, previous: NDArray[np.int32], fresh: NDArray[np.int32], k: int) -> NDArray[np.int32]:
        """The previous clusters, with new rows added. If k has changed, `fresh` decides which come or go."""
        previous_k = previous.max() + 1
        previous = self._completed(previous, previous_k)
        old, new = pair_up(count_shared(previous, fresh, previous_k, k))
        successor = np.full(previous_k, UNASSIGNED, np.int32)
        successor[old] = new
        return np.where(np.isin(previous, old) & np.isin(fresh, new), successor[previous], fresh)
