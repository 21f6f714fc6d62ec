"""The rows that earlier runs stored, for the rare parts of an update that must read them again."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mining.algorithms.periods import Days, period_of
from mining.analyses.trends.phrases import classify_words
from mining.corpus.building import build_corpus
from mining.corpus.corpus import Corpus
from mining.engine.lazy import Lazy
from mining.settings.periods import Unit
from mining.steps import Journal
from mining.store.folder import Folder

_COLUMNS = ["date", "text", "is_duplicate"]


def stored_rows(corpus: Corpus, journal: Journal, unit: Unit, periods: Days) -> list[Corpus]:
    """A corpus of the stored rows of these periods, which are in order, if this is an update and there are any."""
    tables = [
        Lazy(_load, journal.out, path, groups, unit, periods)
        for path in (journal.history.files("documents") if journal.history and len(periods) else [])
        if (groups := _row_groups(journal.out, path, unit, periods))
    ]
    if not tables:
        return []
    stored = build_corpus(
        corpus.storage, corpus.workspace, pa.schema(map(corpus.schema.field, _COLUMNS)), stored=tables
    )
    return [stored.derive(classify_words, label="classify words")]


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
