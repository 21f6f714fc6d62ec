"""Map-and-merge passes over every row, which several sets of centres share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from mining.algorithms.kmeans.centres import UNASSIGNED, Centres, cluster_sizes, from_fixed_point, sum_by_cluster
from mining.algorithms.kmeans.directions import Directions
from mining.analyses.clusters.measures import within_sum_of_squares
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.meaning.rows import codes_of
from mining.features.terms.matrices import weights_of

REFINEMENTS, REFINEMENTS_WITH_MEANING = 2, 1


@dataclass(frozen=True)
class Membership:
    """What the rows that some centres attract add up to. Most cells of the terms-by-clusters sums are empty."""

    shape: tuple[int, ...]
    cells: NDArray[np.intp]
    totals: NDArray[np.int64]
    counted: NDArray[np.int64]  # for each cluster, the rows that are in the sums
    sizes: NDArray[np.int64]  # and all its rows
    directions: Directions | None

    @classmethod
    def of(
        cls,
        sums: NDArray[np.int64],
        counted: NDArray[np.int64],
        sizes: NDArray[np.int64],
        directions: Directions | None,
    ) -> Membership:
        cells = np.flatnonzero(sums > 0)
        return cls(sums.shape, cells, sums.ravel()[cells], counted, sizes, directions)

    @classmethod
    def merge(cls, parts: tuple[Membership, ...]) -> Membership:
        sums = np.zeros(parts[0].shape, np.int64)
        for part in parts:
            sums.ravel()[part.cells] += part.totals
        counted, sizes = np.sum([part.counted for part in parts], 0), np.sum([part.sizes for part in parts], 0)
        return cls.of(sums, counted, sizes, parts[0].directions and reduce(add, (part.directions for part in parts)))

    def sums(self) -> NDArray[np.float32]:
        sums = np.zeros(self.shape, np.float32)
        sums.ravel()[self.cells] = from_fixed_point(self.totals)
        return sums


@dataclass(frozen=True)
class Clustering:
    """Centres that all have rows, the largest first."""

    centres: Centres
    counted: NDArray[np.int64]
    sizes: NDArray[np.int64]
    within_sum_of_squares: float


def refine(corpus: Corpus, starts: list[Centres]) -> list[Clustering]:
    candidates = starts
    for _ in range(REFINEMENTS_WITH_MEANING if starts[0].directions else REFINEMENTS):
        candidates = [
            Centres(found.sums(), old.smoothing, found.directions) for old, found in _pass(corpus, candidates)
        ]
    return [_by_size(centres, found) for centres, found in _pass(corpus, candidates)]


def _pass(corpus: Corpus, candidates: list[Centres]) -> list[tuple[Centres, Membership]]:
    return list(zip(candidates, corpus.fold(_gather, _merge, candidates, label="refine clusters"), strict=True))


def _gather(partition: Partition, candidates: list[Centres]) -> list[Membership]:
    found, weights, codes = [], weights_of(partition), codes_of(partition)
    for centres in candidates:
        labels, _ = centres.assign(weights, codes)
        counted = np.where(partition.counted, labels, np.int32(UNASSIGNED))
        sums = sum_by_cluster(weights, counted, centres.k)
        directions = centres.directions and Directions.of(codes, counted, centres.k, centres.directions.metric)
        found.append(
            Membership.of(sums, cluster_sizes(counted, centres.k), cluster_sizes(labels, centres.k), directions)
        )
    return found


def _merge(partitions: list[list[Membership]]) -> list[Membership]:
    return [Membership.merge(parts) for parts in zip(*partitions, strict=True)]


def _by_size(centres: Centres, found: Membership) -> Clustering:
    order = np.argsort(-found.sizes, kind="stable")[: np.count_nonzero(found.sizes)]
    spread = within_sum_of_squares(found.sums(), found.counted)
    return Clustering(centres.select(order), found.counted[order], found.sizes[order], spread)
