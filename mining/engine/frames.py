"""Dask dataframes whose columns are Arrow arrays, which pandas holds without a copy."""

from __future__ import annotations

import uuid
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
from dask.delayed import delayed

from mining.engine.lazy import Lazy
from mining.process_wide import configured

if TYPE_CHECKING:
    import dask.dataframe as dd

KEEP_TYPES = {"dataframe.convert-string": False}
"""By default Dask turns the list columns of a new dataframe into strings."""


def block_of(columns: Mapping[str, Any] | pa.Table) -> pd.DataFrame:
    """One partition of a dataframe."""
    table = columns if isinstance(columns, pa.Table) else pa.table(columns)
    arrays = map(pd.arrays.ArrowExtensionArray, table.columns)
    return pd.DataFrame(dict(zip(table.column_names, arrays, strict=True)), copy=False)


def column_of(block: pd.DataFrame, name: str) -> pa.Array:
    column = block[name].array.__arrow_array__()
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def frame_of(tables: Sequence[Lazy], schema: pa.Schema) -> dd.DataFrame:
    """A dataframe with a partition for each table. A column that a table lacks is null there."""
    import dask.dataframe as dd

    blocks, name = [Lazy(_conform, table, schema) for table in tables], f"rows-{uuid.uuid4().hex}"
    meta = block_of(pa.table([pa.nulls(0, field.type) for field in schema], schema=schema))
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
    return block_of({f.name: table[f.name] if f.name in present else pa.nulls(len(table), f.type) for f in schema})
