"""pandas and Dask dataframes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from dask.tokenize import tokenize

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records
from mining.sources.cells import as_strings, raw_record, strings_of
from mining.sources.columns import choose_columns
from mining.sources.source import Source


def frame_sources(frame: Any) -> list[Source]:
    """Named for their content, so that the same rows are the same source in a later run."""
    is_dask = hasattr(frame, "to_delayed") and hasattr(frame, "dtypes" if frame.ndim == 2 else "to_frame")
    if not is_dask and not isinstance(frame, pd.DataFrame | pd.Series):
        raise InputError(f"An input must be a path, a URL or a pandas or Dask dataframe, not {type(frame).__name__}.")
    if frame.ndim == 1:
        frame = frame.to_frame("text")
    token = tokenize(frame)
    name = f"dataframe-{token[:12]}"
    if is_dask:
        return [Source(f"{name}/{at:05}", "", 0, token, part) for at, part in enumerate(frame.to_delayed())]
    return [Source(name, "", int(frame.memory_usage(deep=True).sum()), token, frame)]


def read_frame(frame: pd.DataFrame, settings: ReadingSettings, place: str) -> Iterator[Records]:
    own_columns = frame.shape[1]
    frame = _with_index_as_columns(frame)

    def first_cells(at: int) -> list[str | None]:
        return list(as_strings(_to_arrow(frame.iloc[:100, at])).to_pylist())

    columns = choose_columns([str(name) for name in frame.columns], first_cells, settings, place)
    size = int(frame.iloc[:, columns.wanted].memory_usage(index=False, deep=True).sum())
    step = max(1, len(frame) * limits.BATCH_BYTES // max(size, 1))
    for start in range(0, len(frame), step):
        part = frame.iloc[start : start + step]
        values = {at: _to_arrow(part.iloc[:, at]) for at in columns.wanted}
        yield Records(columns, values, np.arange(len(part)) + start + 1, partial(_raw, part.iloc[:, :own_columns]))


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    if all(name is None for name in frame.index.names):
        return frame
    return pd.concat([frame.reset_index(drop=True), frame.index.to_frame(index=False)], axis=1)


def _to_arrow(column: pd.Series) -> pa.Array:
    # Objects go by how they are written: Arrow would move times of several zones into one.
    if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype | pd.PeriodDtype):
        return strings_of(column.astype(object).where(column.notna(), None).tolist())
    values = pa.array(column, from_pandas=True)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _raw(frame: pd.DataFrame, positions: Positions) -> list[str]:
    rows = frame.iloc[positions].astype(object)
    names = [str(name) for name in frame.columns]
    return [raw_record(dict(zip(names, row, strict=True))) for row in rows.where(rows.notna(), None).to_numpy()]
