"""Tokens and sparse matrices as columns of lists, one list for each row. Neither direction copies the values."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.text.tokens import Tokens


def feature_column(name: str) -> str:
    """Features share the dataframe with the columns of `documents`, whose names users choose."""
    return f"feature:{name}"


def is_feature(column: str) -> bool:
    return column.startswith(feature_column(""))


CLEANED = feature_column("cleaned")


def from_cleaned(cleaned: pa.StringArray, texts: pa.StringArray) -> pa.StringArray:
    """For `CLEANED`: null where the text that is analysed is the one that was read, as most are."""
    return pc.if_else(pc.equal(cleaned, texts), None, cleaned)


def to_cleaned(changed: pa.StringArray, texts: pa.StringArray) -> pa.StringArray:
    if changed.null_count == len(texts):
        return texts
    return pc.replace_with_mask(texts, changed.is_valid(), changed.drop_null())


def from_tokens(tokens: Tokens) -> pa.ListArray:
    return from_runs(tokens.vocabulary, tokens.ids, tokens.offsets)


def to_tokens(column: pa.ListArray) -> Tokens:
    return Tokens(*to_runs(column))


def from_runs(values: Any, ids: NDArray[np.int32], offsets: NDArray[np.int32]) -> pa.ListArray:
    """Row i lists `values[ids[offsets[i]:offsets[i + 1]]]`, and each value is stored once."""
    return pa.ListArray.from_arrays(offsets, pa.DictionaryArray.from_arrays(ids, values, safe=False))


def to_runs(column: pa.ListArray) -> tuple[pa.Array, NDArray[np.int32], NDArray[np.int32]]:
    return column.values.dictionary, np.asarray(column.values.indices), np.asarray(column.offsets)


def from_matrix(matrix: csr_array) -> pa.ListArray:
    """The matrix must have sorted indices. Its width goes into the column's type."""
    fields = [pa.field("column", pa.int32(), metadata={"width": str(matrix.shape[1])}), pa.field("value", pa.float32())]
    cells = pa.StructArray.from_arrays([matrix.indices.astype(np.int32, copy=False), matrix.data], fields=fields)
    return pa.ListArray.from_arrays(matrix.indptr.astype(np.int32, copy=False), cells)


def to_matrix(column: pa.ListArray) -> csr_array:
    cells = column.values
    arrays = (np.asarray(cells.field("value")), np.asarray(cells.field("column")), np.asarray(column.offsets))
    matrix = csr_array(arrays, shape=(len(column), int(cells.type.field("column").metadata[b"width"])))
    matrix.has_canonical_format = True
    return matrix
