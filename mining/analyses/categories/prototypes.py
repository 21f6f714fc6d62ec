"""What each category looks like, by meaning and by words, and which one a row is nearest to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import unit_rows
from mining.algorithms.kmeans.seeding import one_hot
from mining.algorithms.vectors import Codes, Vectors, from_vectors, to_vectors, unit

NAME_WEIGHT = 6  # in examples, for a name that agrees with them. "Desk 3" does not, and counts for nothing
AGREEING = 0.5  # a cosine
SURE_BY_MEANING, SURE_BY_WORDS = 0.45, 0.15
"""Rows that fit this well show what else their category looks like. Less sure ones would pull it off its subject."""

_GRID = 2**-14  # whole multiples of this, times codes, add up without rounding
_ROWS_AT_ONCE = 8_192


@dataclass(frozen=True)
class Prototypes:
    names: list[str]
    words: Vectors  # a unit vector over the vocabulary for each
    meanings: Vectors | None

    def nearest(self, weights: csr_array, codes: Codes) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Each row's best category and its cosine with it: by meaning if the row has one, and else by words."""
        best, fits = np.zeros(len(codes), np.intp), np.zeros(len(codes), np.float32)
        by_term = np.ascontiguousarray(self.words.T)
        for start in range(0, len(codes), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            cosines = unit_rows(weights[block]) @ by_term
            if self.meanings is not None:
                vectors = codes[block].astype(np.float32)
                lengths = np.sqrt(np.einsum("rd,rd->r", vectors, vectors))[:, None]
                cosines = np.where(lengths > 0, vectors @ self.meanings.T / np.maximum(lengths, 1), cosines)
            best[block], fits[block] = cosines.argmax(axis=1), cosines.max(axis=1)
        return best, np.clip(fits, 0, 1)

    def to_table(self) -> pa.Table:
        columns = {"category": self.names, "words": from_vectors(np.pad(self.words, ((0, 0), (0, 1))))}
        return pa.table(columns if self.meanings is None else columns | {"vector": from_vectors(self.meanings)})

    @classmethod
    def from_table(cls, table: pa.Table) -> Prototypes:
        """Words are padded by one, as a vocabulary may be empty and a value in Parquet may not."""
        meanings = to_vectors(table["vector"], np.float32) if "vector" in table.column_names else None
        return cls(table["category"].to_pylist(), to_vectors(table["words"], np.float32)[:, :-1], meanings)


def by_meaning(names: Vectors, examples: Vectors, owners: NDArray[np.intp], sample: Vectors) -> Vectors:
    """`owners` has each example's category."""
    sums = one_hot(owners, len(names)).T @ examples
    agreement = np.clip(np.einsum("kd,kd->k", names, unit(sums)) / AGREEING, 0, 1)
    starts = unit(NAME_WEIGHT * np.where(sums.any(axis=1), agreement, 1)[:, None] * names + sums)
    return np.asarray(np.rint(_moved(starts, sample, SURE_BY_MEANING) / _GRID) * _GRID, np.float32)


def by_words(names: csr_array, examples: csr_array, owners: NDArray[np.intp], sample: csr_array) -> Vectors:
    sums = unit_rows(names) + one_hot(owners, names.shape[0]).T @ unit_rows(examples)
    return _moved(unit(sums.toarray()), unit_rows(sample), SURE_BY_WORDS)


def _moved(starts: Vectors, rows: Any, sure: float) -> Vectors:
    """Half way to the mean of the rows, dense or sparse, that are surely theirs."""
    cosines = rows @ starts.T
    is_sure = cosines.max(axis=1) >= sure
    sums = one_hot(cosines.argmax(axis=1)[is_sure], len(starts)).T @ rows[is_sure]
    return unit(starts + unit(sums if isinstance(sums, np.ndarray) else sums.toarray()))
