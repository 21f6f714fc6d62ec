"""What each cluster is about, in words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mining.algorithms.top import highest

LISTED_TERMS = 10
WEIGHED_TERMS = 30
LABEL_TERMS = 3
SHARED_START = 5  # "australia" and "australian" need not both be in a label


def distinctiveness(sums: NDArray[np.float32]) -> NDArray[np.float32]:
    """A term's weight in a cluster, times the cluster's share of the term: it must be both common and particular."""
    totals = sums.sum(axis=1, keepdims=True)
    return np.asarray(sums * sums / np.where(totals > 0, totals, 1))


def top_columns(weights: NDArray[np.float32], count: int) -> list[NDArray[np.intp]]:
    """For each cluster, the terms of greatest positive weight, best first."""
    tops = []
    for of_cluster in np.ascontiguousarray(weights.T):
        present = np.flatnonzero(of_cluster)
        tops.append(present[highest(of_cluster[present], count)])
    return tops


def name_clusters(top_terms: Sequence[Sequence[str]]) -> list[str]:
    """A few leading terms for each cluster, and more of them where a label would repeat an earlier one."""
    labels: list[str] = []
    for terms in top_terms:
        varied = [
            term
            for rank, term in enumerate(terms[:LISTED_TERMS])
            if not any(_echoes(term, other) for other in terms[:rank])
        ]
        choices = [", ".join(varied[:length]) for length in range(LABEL_TERMS, 2 * LABEL_TERMS)]
        choices += [f"{choices[0]} ({copy})" for copy in range(2, len(labels) + 2)]
        labels.append(next(choice for choice in choices if choice not in labels))
    return labels


def _echoes(term: str, other: str) -> bool:
    short, long = sorted((term, other), key=len)
    return short in long.split() or (len(short) >= SHARED_START and long.startswith(short))
