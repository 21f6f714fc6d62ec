"""How good a clustering is. Distances are cosine distances, whose means follow from sums without forming any pair."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.coherence import count_together, npmi
from mining.algorithms.kmeans.centres import cluster_sizes, squared_lengths


@dataclass(frozen=True)
class Separation:
    silhouette: float
    within: float  # the mean distance of two rows in one cluster
    between: float  # and of two rows in different clusters

    @property
    def ratio(self) -> float:
        return self.within / self.between if self.between else np.nan


def separation(rows: csr_array, labels: NDArray[np.int32]) -> Separation:
    """For unit-length, non-empty rows. A measure that needs pairs or clusters which are not there is NaN."""
    labels = np.unique(labels, return_inverse=True)[1].astype(np.int32)
    k = labels.max() + 1
    sizes, is_own = cluster_sizes(labels, k), np.eye(k, dtype=bool)[labels]
    total_distances = np.maximum(sizes - rows @ (rows.T @ is_own.astype(np.float64)), 0)
    own, companions = total_distances[is_own], sizes[labels] - 1
    with np.errstate(invalid="ignore", divide="ignore"):
        to_own, to_next = own / companions, np.where(is_own, np.inf, total_distances / sizes).min(axis=1)
        widths = np.where(companions > 0, np.nan_to_num((to_next - to_own) / np.maximum(to_own, to_next)), 0)
        return Separation(
            silhouette=float(widths.mean()) if k > 1 else np.nan,
            within=float(own.sum() / companions.sum()) if companions.any() else np.nan,
            between=float(total_distances[~is_own].sum() / (len(labels) - sizes[labels]).sum()),
        )


def within_sum_of_squares(sums: NDArray[np.float32], sizes: NDArray[np.int64]) -> float:
    """From each cluster's sum of unit-length rows."""
    return max(float(sizes.sum() - (squared_lengths(sums) / np.maximum(sizes, 1)).sum()), 0.0)


def coherence(rows: csr_array, top_terms: list[NDArray[np.intp]]) -> float:
    """The mean NPMI of the pairs among each cluster's terms, by co-occurrence in a row; -1 if they never meet."""
    by_term = rows.tocsc()
    means = [npmi(count_together(by_term, terms[None]), rows.shape[0])[0] for terms in top_terms if len(terms) > 1]
    return float(np.mean(means)) if means else np.nan
