"""The terms that models use, and their weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.settings.text import TextSettings
from mining.text.hashing import Hashes
from mining.text.terms import Terms
from mining.text.words import Words, split_words


@dataclass(frozen=True)
class Vocabulary:
    """Row i of `table` (`key`, `term`, `documents`, `idf`) is column i of every matrix; the commonest come first."""

    table: pa.Table
    settings: TextSettings

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def terms(self) -> list[str]:
        """Each column's most frequent spelling: a real word, never a stem."""
        return list(self.table["term"].to_pylist())

    @cached_property
    def document_frequency(self) -> NDArray[np.int64]:
        return np.asarray(self.table["documents"])

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        return np.asarray(self.table["idf"], np.float32)

    def columns(self, hashes: Hashes) -> NDArray[np.int32]:
        """The column of each hashed term, or -1."""
        return np.asarray(pc.index_in(pa.array(hashes), self.table["key"]).fill_null(-1))

    def select(self, terms: Terms) -> csr_array:
        """The counts of the vocabulary's terms alone, in its columns."""
        return terms.in_columns(self.columns(terms.hashes), len(self))

    def count(self, cleaned: pa.StringArray, languages: pa.StringArray | None = None) -> csr_array:
        """The bag of words of any cleaned texts."""
        words = Words.of(split_words(cleaned), languages, self.settings)
        return self.select(Terms.of(words, self.settings))

    def weigh(self, counts: csr_array) -> csr_array:
        return weigh(counts, self.idf, self.settings)


def inverse_document_frequency(document_frequency: NDArray[np.int64], documents: int) -> NDArray[np.float64]:
    """Smoothed, as in scikit-learn."""
    return np.log((1 + documents) / (1 + document_frequency)) + 1


def weigh(counts: csr_array, idf: NDArray[np.float32], settings: TextSettings) -> csr_array:
    """TF-IDF, or whichever weighting the settings choose."""
    weights = csr_array((counts.data.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape)
    if settings.tf == "relative":
        _divide_rows(weights, _row_sums(weights, weights.data))
    elif settings.tf == "log":
        weights.data = np.log(weights.data) + 1
    elif settings.tf == "binary":
        weights.data[:] = 1
    if settings.idf:
        weights.data *= idf[weights.indices]
    if settings.norm == "l1":
        _divide_rows(weights, _row_sums(weights, weights.data))
    elif settings.norm == "l2":
        _divide_rows(weights, np.sqrt(_row_sums(weights, weights.data**2)))
    return weights


def _row_sums(layout: csr_array, values: NDArray[np.float32]) -> NDArray[np.float32]:
    matrix = csr_array((values, layout.indices, layout.indptr), shape=layout.shape)
    return np.asarray(matrix @ np.ones(layout.shape[1], np.float32))


def _divide_rows(matrix: csr_array, divisors: NDArray[np.float32]) -> None:
    matrix.data /= np.repeat(divisors, np.diff(matrix.indptr))
