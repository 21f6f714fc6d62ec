"""The dense embedding of a sample, and dask-ml's k-means on it.

K-means straight on TF-IDF puts most short texts into one cluster, since two of them rarely share a word.
"""

from functools import cache
from typing import Any

import numpy as np
from dask.local import get_sync
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from mining.process_wide import configured
from mining.text.compiled import cached

FEWEST_DIMENSIONS, MOST_DIMENSIONS = 3, 64
SEEDING_ROWS = 5_000
ITERATIONS = 4  # each costs a Dask graph, and the passes that follow gain more


class Embedding:
    """A regularised spectral embedding of non-empty rows in random order, good for any k up to `largest_k`."""

    def __init__(self, rows: csr_array, largest_k: int, seed: int) -> None:
        from sklearn.utils.extmath import randomized_svd

        row_scale, term_sums = np.sqrt(rows.sum(axis=1)), rows.sum(axis=0)
        scaled = diags_array(1 / row_scale) @ rows @ diags_array(1 / np.sqrt(term_sums + term_sums.mean()))
        components = min(_components(largest_k), *rows.shape)
        points = scaled @ randomized_svd(scaled, components, n_iter=6, random_state=seed)[2].T
        # All rows lean one way, by their length. Dropping the first component instead would lose an isolated theme.
        common = row_scale / np.linalg.norm(row_scale)
        self._points: NDArray[np.float32] = points - np.outer(common, common @ points)

    def kmeans(self, k: int, seed: int) -> NDArray[np.int32]:
        """Each row's cluster. Some may be empty."""
        import dask.array as da
        from sklearn.cluster import kmeans_plusplus
        from sklearn.preprocessing import normalize

        points = normalize(self._points[:, : _components(k)])
        starts, _ = kmeans_plusplus(points[:SEEDING_ROWS], k, random_state=seed, n_local_trials=12)
        # The sample is here, and too small to be worth sending or to repay optimising its graphs.
        with configured({"scheduler": get_sync, "array_optimize": None}):
            model = kmeans_class()(k, init=starts, max_iter=ITERATIONS)
            return np.asarray(model.fit(da.from_array(points, chunks=-1, name=False)).labels_, np.int32)


def _components(k: int) -> int:
    return min(max(k, FEWEST_DIMENSIONS), MOST_DIMENSIONS) + 1


@cache
def kmeans_class() -> Any:
    from dask_ml.cluster import KMeans, k_means
    from numba.core.dispatcher import Dispatcher

    # dask-ml would compile its inner loop again in every process, which takes longer than the whole fit.
    for member in vars(k_means).values():
        if isinstance(member, Dispatcher):
            cached(member)
    return KMeans
