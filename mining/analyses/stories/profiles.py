"""Profiles: the term weights that stand for a group of headlines, and how two of them are compared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from mining.algorithms.kmeans.centres import unit_rows
from mining.text.hashing import Hashes

TERMS_KEPT = 32
_AGREED, _LEADING, _LEADING_NAME, _ABSENT = 0.75, 0.45, 0.3, 0.15  # weights, as shares of a profile's heaviest


@dataclass(frozen=True)
class Profiles:
    """`weights` has a row for each profile, and a column for each of `terms`."""

    weights: csr_array
    terms: Hashes  # ascending

    @classmethod
    def from_table(cls, table: pa.Table) -> Profiles:
        hashes, weights = (table[name].combine_chunks() for name in ("terms", "weights"))
        terms, columns = np.unique(np.asarray(hashes.flatten()), return_inverse=True)
        offsets = np.concatenate([[0], np.cumsum(np.asarray(hashes.value_lengths()), dtype=np.int64)])
        return cls(csr_array((np.array(weights.flatten()), columns, offsets), shape=(len(table), len(terms))), terms)

    def as_columns(self) -> dict[str, pa.Array]:
        kept = heaviest(self.weights, TERMS_KEPT)
        offsets = kept.indptr.astype(np.int32)
        return {
            "terms": pa.ListArray.from_arrays(offsets, self.terms[kept.indices]),
            "weights": pa.ListArray.from_arrays(offsets, kept.data.astype(np.float32)),
        }

    def over(self, terms: Hashes) -> csr_array:
        """The weights with a column for each of some other terms, which are in order."""
        _, own, other = np.intersect1d(self.terms, terms, assume_unique=True, return_indices=True)
        mapping = csr_array((np.ones(len(own), np.float32), (own, other)), shape=(len(self.terms), len(terms)))
        return self.weights @ mapping

    def alongside(self, other: Profiles) -> tuple[csr_array, csr_array]:
        terms = np.union1d(self.terms, other.terms)
        return self.over(terms), other.over(terms)


def sum_rows(matrix: Any, groups: NDArray[Any], count: int, factors: NDArray[Any] | None = None) -> Any:
    """A row for each of `count` groups: the sum of its rows in a sparse or dense matrix. Group -1 is left out."""
    rows = np.flatnonzero(groups >= 0)
    values = np.ones(len(rows), np.float32) if factors is None else factors[rows].astype(np.float32)
    return csr_array((values, (groups[rows], rows)), shape=(count, len(groups))) @ matrix


def squares(matrix: csr_array) -> NDArray[np.float64]:
    return np.bincount(_rows_of_cells(matrix), matrix.data**2, matrix.shape[0]).astype(np.float64)


def heaviest(matrix: csr_array, count: int) -> csr_array:
    """Each row's largest cells, the largest first."""
    rows = _rows_of_cells(matrix)
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    kept = order[np.arange(len(order)) - matrix.indptr[rows] < count]
    offsets = np.concatenate([[0], np.cumsum(np.minimum(np.diff(matrix.indptr), count))])
    return csr_array((matrix.data[kept], matrix.indices[kept], offsets), shape=matrix.shape)


def similar_pairs(first: csr_array, second: csr_array, least: float) -> coo_array:
    """The cosines above `least`, but for pairs of different events."""
    cosines = (unit_rows(first) @ unit_rows(second).T).tocoo()
    rows, columns, values = (each[cosines.data > least] for each in (cosines.row, cosines.col, cosines.data))
    is_kept = ~_are_different_events(_relative(first)[rows], _relative(second)[columns])
    return coo_array((values[is_kept], (rows[is_kept], columns[is_kept])), shape=cosines.shape)


def leading_names(profiles: csr_array, may_be_name: NDArray[np.bool_]) -> csr_array:
    """A column for each term that may be a name, with 1 where it is among a profile's heaviest."""
    return (_relative(profiles)[:, may_be_name] >= _LEADING_NAME).astype(np.int32)


def has_own_name(first: csr_array, second: csr_array, may_be_name: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each pair of profiles, whether a leading name of the first is all but absent from the second."""
    names = leading_names(first, may_be_name)
    shared = names @ (_relative(second)[:, may_be_name] >= _ABSENT).T
    return np.asarray(shared.toarray() < names.sum(axis=1)[:, None])


def best_of_each(rows: NDArray[Any], columns: NDArray[Any], scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    """For each of `count` rows, the column with the highest score, or the first of equals; -1 if it has none."""
    order = np.lexsort((columns, -scores, rows))
    found, firsts = np.unique(rows[order], return_index=True)
    best = np.full(count, -1)
    best[found] = columns[order[firsts]]
    return best


def _are_different_events(left: csr_array, right: csr_array) -> NDArray[np.bool_]:
    """Two storms share "hurricane" and "coast", but each has a leading term that the other all but lacks."""
    own = [_peaks(one - one.multiply(other >= _ABSENT)) for one, other in ((left, right), (right, left))]
    # Where the heaviest terms agree, a lesser one may be just this week's turn of the story.
    return np.asarray(np.minimum(*own) >= np.where(_peaks(left.minimum(right)) > _AGREED, _AGREED, _LEADING))


def _relative(matrix: csr_array) -> csr_array:
    """Each weight as a share of its row's heaviest."""
    shares = matrix.data / _peaks(matrix)[_rows_of_cells(matrix)]
    return csr_array((shares, matrix.indices.copy(), matrix.indptr), shape=matrix.shape)


def _peaks(matrix: csr_array) -> NDArray[np.float32]:
    peaks = np.full(matrix.shape[0], 1e-12, np.float32)
    np.maximum.at(peaks, _rows_of_cells(matrix), matrix.data)
    return peaks


def _rows_of_cells(matrix: csr_array) -> NDArray[np.intp]:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
