"""The arithmetic of latent Dirichlet allocation.

With the topics held fixed, each document's words are shared among them by collapsed variational inference (CVB0).
The shares add up, over any partitions, to the counts that make the next topics.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.text.compiled import vectorised

ALPHA = 0.1  # the prior weight of a topic in a document
ETA = 0.01  # and of a term in a topic
UNIT = 2**20  # counts are whole numbers of this part of a word, which add up exactly in any order

_MOST_SWEEPS = 50
_SETTLED = 0.05  # the part of a document's words that may still move in its last sweep
_LANES = 8  # rows are padded to whole vector registers

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Lda:
    counts: Floats  # terms by topics: how many of each term's uses each topic accounts for

    @classmethod
    def of_units(cls, units: NDArray[np.int64]) -> Lda:
        return cls((units / UNIT).astype(np.float32))

    @property
    def k(self) -> int:
        return int(self.counts.shape[1])

    @cached_property
    def probabilities(self) -> Floats:
        """Terms by topics; each column adds up to 1."""
        smoothed = self.counts + np.float32(ETA)
        return np.asarray(smoothed / smoothed.sum(axis=0, dtype=np.float64).astype(np.float32))

    def mixtures(self, documents: csr_array) -> Floats:
        """Documents by topics; each row adds up to 1. A document with no term gets the prior."""
        weights = self._share_out(documents, np.zeros((0, 0), np.int64))[:, : self.k] + np.float32(ALPHA)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def expected_units(self, documents: csr_array) -> NDArray[np.int64]:
        """These documents' part of the next model's counts."""
        units = np.zeros(self._padded.shape, np.int64)
        self._share_out(documents, units)
        return units[:, : self.k]

    @cached_property
    def _padded(self) -> Floats:
        return np.ascontiguousarray(np.pad(self.probabilities, ((0, 0), (0, -self.k % _LANES))))

    def _share_out(self, documents: csr_array, units: NDArray[np.int64]) -> Floats:
        # Copies, so that read-only arrays and wide indices do not each compile the loop again.
        starts, terms = documents.indptr.astype(np.int64), documents.indices.astype(np.int32)
        return _share_out(starts, terms, documents.data.astype(np.float32), self._padded, units)


@vectorised
def _share_out(
    starts: NDArray[np.int64], terms: NDArray[np.int32], uses: Floats, probabilities: Floats, units: NDArray[np.int64]
) -> Floats:
    """How many of each document's words each topic has. Each term's shares are added to `units`, unless it is empty."""
    size, k = len(starts) - 1, probabilities.shape[1]
    totals = np.zeros((size, k), np.float32)
    shares = np.empty((np.diff(starts).max() if size else 0, k), np.float32)
    fresh = np.empty(k, np.float32)
    for document in range(size):
        first, length = starts[document], starts[document + 1] - starts[document]
        words = np.float32(0)
        for i in range(length):
            term, scale = terms[first + i], np.float32(0)
            for topic in range(k):
                scale += probabilities[term, topic]
            for topic in range(k):
                shares[i, topic] = probabilities[term, topic] / scale
                totals[document, topic] += uses[first + i] * shares[i, topic]
            words += uses[first + i]

        for _ in range(_MOST_SWEEPS):
            moved = np.float32(0)
            for i in range(length):
                term, count, scale = terms[first + i], uses[first + i], np.float32(0)
                for topic in range(k):
                    others = max(totals[document, topic] - shares[i, topic], np.float32(0))
                    fresh[topic] = probabilities[term, topic] * (others + np.float32(ALPHA))
                    scale += fresh[topic]
                scale = np.float32(1) / scale
                for topic in range(k):
                    change = fresh[topic] * scale - shares[i, topic]
                    shares[i, topic] += change
                    totals[document, topic] += count * change
                    moved += abs(count * change)
            if moved <= _SETTLED * words:
                break

        for i in range(length if len(units) else 0):
            term, scale = terms[first + i], np.float32(UNIT)
            for topic in range(k):
                units[term, topic] += np.int64(uses[first + i]) * np.int32(shares[i, topic] * scale)
    return totals
