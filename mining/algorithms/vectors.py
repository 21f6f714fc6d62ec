"""Dense vectors, one a row."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

Vectors = NDArray[np.float32]
Codes = NDArray[np.int8]
"""Unit vectors times `CODE_LENGTH`, rounded. They take a quarter of the room, and add up exactly in any order."""

CODE_LENGTH = 127


def unit(vectors: NDArray[Any]) -> Vectors:
    """Each row at length 1, or still zero."""
    rows = np.asarray(vectors, np.float32)
    return np.asarray(rows / np.maximum(np.sqrt(np.einsum("rd,rd->r", rows, rows)), 1e-12)[:, None])


def to_codes(vectors: Vectors) -> Codes:
    return np.asarray(np.rint(vectors * CODE_LENGTH), np.int8)


def from_codes(codes: Codes) -> Vectors:
    return np.multiply(codes, 1 / CODE_LENGTH, dtype=np.float32)


def from_vectors(vectors: NDArray[Any]) -> pa.Array:
    """A column of each row's bytes, which Parquet reads many times faster than lists."""
    kind = pa.binary(vectors.shape[1] * vectors.itemsize)
    return pa.FixedSizeBinaryArray.from_buffers(kind, len(vectors), [None, pa.py_buffer(vectors.ravel())])


def to_vectors(column: pa.Array | pa.ChunkedArray, dtype: DTypeLike) -> NDArray[Any]:
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    size = column.type.byte_width
    data = np.frombuffer(column.buffers()[1] or b"", np.uint8)[column.offset * size :][: len(column) * size]
    return data.view(dtype).reshape(len(column), size // np.dtype(dtype).itemsize)
