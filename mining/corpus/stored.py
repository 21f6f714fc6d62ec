"""Stored `documents` as a Dask dataframe."""

from __future__ import annotations

import dask.dataframe as dd

from mining.engine.frames import KEEP_TYPES
from mining.process_wide import configured
from mining.store.commits import Snapshot
from mining.store.filesystems import connect


def stored_documents(snapshot: Snapshot) -> dd.DataFrame:
    """A partition for each file. Dask reads only the columns that a query uses, and skips files by their statistics."""
    places = [connect(f"{snapshot.out.url}/{name}") for name in snapshot.files("documents")]
    with configured(KEEP_TYPES):
        frame: dd.DataFrame = dd.read_parquet(
            [path for _, path in places],
            filesystem=places[0][0],
            dtype_backend="pyarrow",
            split_row_groups=False,
            dataset={"partitioning": None},
        )
    return frame
