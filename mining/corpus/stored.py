"""Stored rows as a Dask dataframe."""

from __future__ import annotations

from dataclasses import replace

import dask.dataframe as dd
import pandas as pd

from mining.engine.frames import KEEP_TYPES, block_of
from mining.process_wide import configured
from mining.selection import Loader, Selected


def stored_frame(selected: Selected) -> dd.DataFrame:
    """A partition for each file that may hold a selected row. It reads only the columns that a query uses."""
    schema = selected.table.schema
    loaders, meta = selected.loaders(schema.names), block_of(schema.empty_table())
    with configured(KEEP_TYPES):
        frame: dd.DataFrame = (
            dd.from_map(_load, loaders, meta=meta, enforce_metadata=False, label="documents")
            if loaders
            else dd.from_pandas(meta)
        )
    return frame


def _load(loader: Loader, columns: list[str] | None = None) -> pd.DataFrame:
    """Dask passes `columns`. It needs none for a count of rows, which takes one to read."""
    wanted = list(loader.columns if columns is None else columns)
    return block_of(replace(loader, columns=tuple(wanted or ["row"]))())[wanted]
