"""Improve a sample's clusters by letting each row spread itself over them, judged without its own weight.

A short text that counts towards its own centre sticks there through its rare words, and plain passes stall.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import MOST_TERMS_HEARD
from mining.algorithms.kmeans.directions import Leanings
from mining.text.compiled import compiled

NEGLIGIBLE = np.float32(1e-9)  # smaller odds become zero, since arithmetic on subnormal numbers is slow


def soften(
    rows: csr_array, labels: NDArray[np.int32], k: int, smoothing: float, passes: int, leanings: Leanings | None = None
) -> NDArray[np.int32]:
    """Better labels for unit-length, non-empty rows."""
    shares = np.eye(k, dtype=np.float32)[labels]
    sums = np.ascontiguousarray(rows.T @ shares)
    for _ in range(passes):
        smoothed = sums + np.float32(smoothing)
        masses = smoothed.sum(axis=0, dtype=np.float64)
        norm_per_mass = np.einsum("tk,tk->k", smoothed, np.sqrt(smoothed), dtype=np.float64) ** (2 / 3) / masses
        _move_rows(
            rows.indptr, rows.indices, rows.data, shares, sums, np.float32(smoothing),
            shares.sum(axis=0), masses.astype(np.float32), norm_per_mass.astype(np.float32),
            leanings(shares) if leanings else shares[:0],
        )  # fmt: skip
    best: NDArray[np.int32] = shares.argmax(axis=1).astype(np.int32)
    return best


@compiled
def _move_rows(
    starts: NDArray[np.int32],
    terms: NDArray[np.int32],
    weights: NDArray[np.float32],
    shares: NDArray[np.float32],
    sums: NDArray[np.float32],
    smoothing: np.float32,
    sizes: NDArray[np.float32],
    masses: NDArray[np.float32],
    norm_per_mass: NDArray[np.float32],
    by_meaning: NDArray[np.float32],
) -> None:
    """Take each row out of the sums, score it as `Centres` would, and put it back by its odds for each cluster."""
    count, k = shares.shape
    zero, one = np.float32(0), np.float32(1)
    scores, odds = np.empty(k, np.float32), np.empty(k, np.float32)
    for row in range(count):
        scores[:] = 0
        mass = zero
        for entry in range(starts[row], starts[row + 1]):
            term, weight = np.uint32(terms[entry]), weights[entry]
            mass += weight
            for cluster in range(k):
                others = max(sums[term, cluster] - weight * shares[row, cluster], zero)
                sums[term, cluster] = others
                scores[cluster] += weight * np.sqrt(others + smoothing)
        for cluster in range(k):
            masses[cluster] = max(masses[cluster] - mass * shares[row, cluster], smoothing)
            sizes[cluster] = max(sizes[cluster] - shares[row, cluster], zero)
            scores[cluster] = np.divide(scores[cluster], np.sqrt(masses[cluster] * norm_per_mass[cluster]))
            odds[cluster] = np.sqrt(sizes[cluster] + one)

        # A squared score is like the probability of one term, so the odds take it to the power of the term count.
        # Beside meaning, which says much the same, words count half.
        best = scores.max()
        for cluster in range(k):
            scores[cluster] = np.divide(scores[cluster], best)
        heard = starts[row + 1] - starts[row]
        exponent = min(heard, MOST_TERMS_HEARD) if len(by_meaning) else 2 * heard
        while exponent:
            if exponent & 1:
                for cluster in range(k):
                    odds[cluster] = odds[cluster] * scores[cluster] if odds[cluster] > NEGLIGIBLE else zero
            for cluster in range(k):
                scores[cluster] = scores[cluster] * scores[cluster] if scores[cluster] > NEGLIGIBLE else zero
            exponent >>= 1
        for cluster in range(k if len(by_meaning) else 0):
            odds[cluster] = odds[cluster] * by_meaning[row, cluster] if odds[cluster] > NEGLIGIBLE else zero

        scale = one / odds.sum()
        for cluster in range(k):
            shares[row, cluster] = odds[cluster] * scale if odds[cluster] > NEGLIGIBLE else zero
            masses[cluster] += mass * shares[row, cluster]
            sizes[cluster] += shares[row, cluster]
        for entry in range(starts[row], starts[row + 1]):
            term, weight = np.uint32(terms[entry]), weights[entry]
            for cluster in range(k):
                sums[term, cluster] += weight * shares[row, cluster]
