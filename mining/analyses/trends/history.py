"""The rows that earlier runs stored, for the rare parts of an update that must read them again."""

import uuid
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mining.analyses.periods import Days, period_of
from mining.engine.corpus import Corpus
from mining.engine.partition import Part
from mining.engine.scratch import Scratch
from mining.settings.trends import Unit
from mining.store.folder import Folder

_COLUMNS = ["date", "text", "is_duplicate"]


def stored_rows(corpus: Corpus, unit: Unit, periods: Days) -> Corpus:
    """The stored rows of these periods, which are in order. There are none unless the run is an update."""
    parts = []
    if corpus.is_update and corpus.previous and len(periods):
        out = corpus.previous.out
        for path in corpus.previous.files("documents"):
            if groups := _row_groups(out, path, unit, periods):
                parts.append(Part(partial(_load, out, path, groups, unit, periods)))
    # Scratch is addressed by partition number, so these rows need a folder of their own.
    scratch = Scratch(corpus.workspace.scratch.folder / f"stored-{uuid.uuid4().hex}")
    return replace(corpus, parts=parts, workspace=replace(corpus.workspace, scratch=scratch))


def _row_groups(out: Folder, path: str, unit: Unit, periods: Days) -> list[int]:
    with out.open(path) as source:
        metadata = pq.read_metadata(source)
    column = [metadata.schema.column(i).path for i in range(metadata.num_columns)].index("date")
    groups = []
    for group in range(metadata.num_row_groups):
        dates = metadata.row_group(group).column(column).statistics
        if dates is not None and dates.has_min_max:
            first, last = period_of(np.array([dates.min, dates.max], "datetime64[D]"), unit)
            if periods.searchsorted(first) < periods.searchsorted(last, "right"):
                groups.append(group)
    return groups


def _load(out: Folder, path: str, groups: list[int], unit: Unit, periods: Days) -> pa.Table:
    with out.open(path) as source:
        rows = pq.ParquetFile(source).read_row_groups(groups, _COLUMNS, use_threads=False)
    rows = rows.filter(rows["date"].is_valid())
    return rows.filter(np.isin(period_of(np.asarray(rows["date"]), unit), periods))
