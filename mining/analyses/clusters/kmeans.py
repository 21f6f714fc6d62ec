"""dask-ml's k-means on the rows' vectors, where they are: on the workers."""

from __future__ import annotations

from functools import partial
from importlib import import_module

import numpy as np

from mining.algorithms.kmeans.embedding import kmeans_class
from mining.algorithms.vectors import CODE_LENGTH, Codes, Vectors
from mining.corpus.arrays import array_of, computing_on
from mining.corpus.sampling import highest_ticket, tickets_of
from mining.features.meaning.rows import codes_of
from mining.steps import Corpus, Partition

ROWS = 100_000  # more do not move the centres
ITERATIONS = 3


class DistributedKMeans:
    """The vectors are whole numbers, so their sums, and with them the centres, are the same for any partitioning."""

    def __init__(self, corpus: Corpus) -> None:
        self._engine, highest = corpus.engine, highest_ticket(ROWS / corpus.census.distinct)
        self._points = array_of(corpus, partial(_take, highest), label="k-means")
        # Now, as two tasks that enter one package at once can deadlock its imports.
        self._engine.on_each_worker(_load)

    def __call__(self, starts: Vectors) -> Vectors:
        with computing_on(self._engine, "k-means"):
            model = kmeans_class()(len(starts), init=starts.astype(np.float64) * CODE_LENGTH, max_iter=ITERATIONS)
            return np.asarray(model.fit(self._points).cluster_centers_ / CODE_LENGTH, np.float32)


def _take(highest: np.uint64, partition: Partition) -> Codes:
    is_drawn = (tickets_of(partition) <= highest) & ~np.asarray(partition.column("is_duplicate"))
    codes = codes_of(partition)[is_drawn]
    return np.asarray(codes[codes.any(axis=1)])


def _load() -> None:
    import_module("dask_ml.cluster.k_means")
