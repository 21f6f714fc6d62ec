"""Where clusters lie in the space of meaning, and how strongly each draws a row.

A row's log-odds for a cluster rise with its dot product with the cluster's mean. A tight cluster has a long mean, and
starts lower for it: it takes the rows that are close, and leaves vague ones to a loose cluster.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.algorithms.vectors import CODE_LENGTH, Codes, Vectors, from_codes, unit
from mining.text.compiled import vectorised

CONCENTRATION = 18
"""The log-odds that a row gains for a typical cluster with each unit of cosine."""

_GRID = 2**-14  # whole multiples of this, times codes, add up without rounding


@dataclass(frozen=True)
class Directions:
    totals: NDArray[np.int64]  # clusters by dimensions: the sum of the members' codes
    sizes: NDArray[np.int64]  # how many members each has
    with_meaning: NDArray[np.int64]  # and how many of them have a vector
    metric: Vectors  # see `metric_of`

    @classmethod
    def of(cls, codes: Codes, labels: NDArray[np.int32], k: int, metric: Vectors) -> Directions:
        """Rows with a negative label are left out."""
        totals, counts = np.zeros((k, codes.shape[1]), np.int64), np.zeros((2, k), np.int64)
        _add_codes(codes, labels, totals, counts)
        return cls(totals, counts[0], counts[1], metric)

    def __add__(self, other: Directions) -> Directions:
        with_meaning = self.with_meaning + other.with_meaning
        return Directions(self.totals + other.totals, self.sizes + other.sizes, with_meaning, self.metric)

    def select(self, positions: NDArray[np.intp]) -> Directions:
        chosen = {name: getattr(self, name)[positions] for name in ("totals", "sizes", "with_meaning")}
        return replace(self, **chosen)

    @property
    def means(self) -> Vectors:
        """The longer a mean, the more alike its members."""
        return np.asarray(self.totals / (CODE_LENGTH * np.maximum(self.with_meaning, 1))[:, None], np.float32)

    @cached_property
    def odds(self) -> tuple[Vectors, NDArray[np.float32]]:
        """A row's log-odds are its code times the first, plus a row of the second: 1 if it has a meaning, else 0."""
        means = self.totals / (CODE_LENGTH * (self.with_meaning + 1))[:, None]
        bent = np.einsum("kd,de->ke", means, self.metric)
        squares = np.einsum("kd,kd->k", bent, means)
        scale, priors = _scale(squares, self.with_meaning), _priors(self.sizes, self.with_meaning)
        priors[1] -= CONCENTRATION * np.sqrt(np.maximum(squares, 0)) / 2
        return np.asarray(np.rint(bent * (scale / CODE_LENGTH / _GRID)) * _GRID, np.float32), priors

    def cosines(self, codes: Codes, labels: NDArray[np.int32]) -> NDArray[np.float32]:
        """Each row against its own cluster; NaN for a row that has no meaning, or no cluster."""
        cosines = np.full(len(labels), np.nan, np.float32)
        _cosines(codes, labels, np.asarray(np.rint(unit(self.totals) / _GRID) * _GRID, np.float32), cosines)
        return cosines


def metric_of(products: Vectors, sums: Vectors, sizes: NDArray[np.float32]) -> Vectors:
    """Weights that play down the directions in which the members of one cluster differ, such as those of style.

    `products` is `vectors.T @ vectors`. This is linear discriminant analysis, taken half way.
    """
    within = products - (sums / np.maximum(sizes, 1e-3)[:, None]).T @ sums
    within *= len(within) / max(np.trace(within), 1.0)
    return np.asarray(np.linalg.inv((within + np.eye(len(within))) / 2), np.float32)


class Leanings:
    """For `soften`: each row's odds for each cluster by meaning, judged without the row's own share in it."""

    def __init__(self, codes: Codes) -> None:
        self.vectors = from_codes(codes)
        self._products, self._has_meaning = self.vectors.T @ self.vectors, np.asarray(codes.any(axis=1), np.float32)

    def metric(self, shares: NDArray[np.float32] | csr_array) -> Vectors:
        return metric_of(self._products, shares.T @ self.vectors, shares.T @ self._has_meaning)

    def __call__(self, shares: NDArray[np.float32]) -> NDArray[np.float32]:
        sums, sizes, with_meaning = shares.T @ self.vectors, shares.sum(axis=0), self._has_meaning @ shares
        metric = metric_of(self._products, sums, with_meaning)
        bent, own = sums @ metric, np.trace(metric) / len(metric) * shares
        products, squares = self.vectors @ bent.T, np.einsum("kd,kd->k", bent, sums)
        others = np.maximum(with_meaning + 1 - shares, 1)
        scale = _scale(squares / (with_meaning + 1) ** 2, with_meaning)
        lengths = np.sqrt(np.maximum(squares + shares * (own - 2 * products), 0))
        odds = (scale * (products - own) - CONCENTRATION / 2 * lengths) / others * self._has_meaning[:, None]
        # `soften` counts the root of each cluster's size itself.
        odds += (_priors(sizes, with_meaning) - np.log(sizes + 1) / 2)[self._has_meaning.astype(np.intp)]
        return np.asarray(np.exp(np.maximum(odds - odds.max(axis=1, keepdims=True), -CONCENTRATION)), np.float32)


def _scale(squares: NDArray[Any], with_meaning: NDArray[Any]) -> float:
    """From the squared lengths of the means. Tight clusters and loose ones then weigh the same against words."""
    lengths = np.sqrt(np.maximum(squares[with_meaning >= min(1, with_meaning.max())], 0))
    return CONCENTRATION / max(float(lengths.mean()), 0.1)


def _priors(sizes: NDArray[Any], with_meaning: NDArray[Any]) -> NDArray[np.float32]:
    """A row is likelier in a cluster that has many of its kind: rows without meaning, and rows with one."""
    return np.asarray(np.log(np.maximum([sizes - with_meaning, with_meaning], 0) + 0.5), np.float32)


@vectorised
def _add_codes(codes: Codes, labels: NDArray[np.int32], totals: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
    for row in range(len(labels)):
        if labels[row] >= 0:
            total, bits = totals[labels[row]], 0
            for axis in range(codes.shape[1]):
                total[axis] += codes[row, axis]
                bits |= codes[row, axis]
            counts[0, labels[row]] += 1
            counts[1, labels[row]] += bits != 0


@vectorised
def _cosines(codes: Codes, labels: NDArray[np.int32], directions: Vectors, cosines: NDArray[np.float32]) -> None:
    for row in range(len(labels)):
        if labels[row] >= 0:
            direction, product, square = directions[labels[row]], np.float32(0), np.float32(0)
            for axis in range(codes.shape[1]):
                value = np.float32(codes[row, axis])
                product += value * direction[axis]
                square += value * value
            if square > 0:
                cosines[row] = product / np.sqrt(square)
