"""Rows by their position in a table of many files. Updates and compaction never move a row."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.store.folder import Folder
from mining.store.ledger import FileRows


def starts_of(parts: FileRows) -> dict[str, int]:
    """The position of each file's first row."""
    return dict(zip(parts, np.cumsum([0, *parts.values()]).tolist(), strict=False))


def texts_at(out: Folder, documents: FileRows, positions: NDArray[Any]) -> pa.ChunkedArray:
    return rows_at(out, documents, positions, ["text"])["text"]


def rows_at(out: Folder, documents: FileRows, positions: NDArray[Any], columns: list[str]) -> pa.Table:
    """Columns of text, in the order asked for, reading only the files that hold one of the rows."""
    distinct, order = np.unique(positions, return_inverse=True)
    tables = [pa.schema(dict.fromkeys(columns, pa.string())).empty_table()]
    for path, start in starts_of(documents).items():
        within = distinct[distinct.searchsorted(start) : distinct.searchsorted(start + documents[path])]
        if len(within):
            tables.append(out.read_table(path, columns).take(within - start).cast(tables[0].schema))
    return pa.concat_tables(tables).take(order)
