"""Dask dataframes whose columns are Arrow arrays, which pandas holds without a copy."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import delayed
from pandas.api.internals import create_dataframe_from_blocks

from mining.engine.lazy import Lazy
from mining.process_wide import configured

if TYPE_CHECKING:
    import dask.dataframe as dd

KEEP_TYPES = {"dataframe.convert-string": False}
"""By default Dask turns the list columns of a new dataframe into strings."""


def block_of(table: pa.Table) -> pd.DataFrame:
    """One partition of a dataframe. The usual constructor would check each column, which takes ten times as long."""
    arrays = [(pd.arrays.ArrowExtensionArray(column), np.array([at])) for at, column in enumerate(table.columns)]
    return create_dataframe_from_blocks(arrays, pd.RangeIndex(len(table)), pd.Index(table.column_names, dtype=object))


def column_of(block: pd.DataFrame, name: str) -> pa.Array:
    column = block[name].array.__arrow_array__()
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def frame_of(tables: Sequence[Lazy], schema: pa.Schema) -> dd.DataFrame:
    """A dataframe with a partition for each table. A column that a table lacks is null there."""
    import dask.dataframe as dd

    blocks, name = [Lazy(_conform, table, schema) for table in tables], f"rows-{uuid.uuid4().hex}"
    meta = {field.name: pd.ArrowDtype(field.type) for field in schema}
    frame: dd.DataFrame
    with configured(KEEP_TYPES):
        if any(block.inputs for block in blocks):
            make = delayed(Lazy.value, name=name)
            tasks = [make(block, *block.inputs.values(), dask_key_name=(name, i)) for i, block in enumerate(blocks)]
            frame = dd.from_delayed(tasks, meta=meta, verify_meta=False)
        else:  # this kind fuses with the tasks that follow
            frame = dd.from_map(Lazy.value, blocks, meta=meta, enforce_metadata=False, label="rows")
    return frame


def _conform(table: pa.Table, schema: pa.Schema) -> pd.DataFrame:
    present = set(table.column_names)
    columns = [table[f.name] if f.name in present else pa.nulls(len(table), f.type) for f in schema]
    return block_of(pa.table(columns, names=schema.names))
