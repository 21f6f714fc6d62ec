"""Bringing together the rows of each window that has grown: the new ones, and those that it had before."""

from __future__ import annotations

from collections import Counter
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import places_in_group
from mining.algorithms.vectors import from_vectors, to_codes
from mining.analyses.stories.windows import UNDATED, WINDOW_ROWS, WeekCalendar, Window, weeks_of, window_keys
from mining.corpus.building import build_corpus
from mining.corpus.columns import feature_column, is_feature
from mining.engine.lazy import Lazy, together
from mining.features.meaning.rows import COLUMN, codes_of, space_of
from mining.features.meaning.space import Space
from mining.selection import Segment, StoredTable
from mining.selection.conditions import Dated
from mining.steps import Columns, Corpus, Journal, Partition
from mining.store.commits import Snapshot

_POSITION = feature_column("position")

ByWeek = dict[int, int]


def gather(corpus: Corpus, journal: Journal, earlier: WeekCalendar, batches: list[list[Window]]) -> list[Lazy]:
    """For each batch, lists of tables that hold its rows in the order of `documents`, each with its window's `key`."""
    weeks = {window.week for batch in batches for window in batch}
    stored = {week: earlier.rows_in(week) for week in weeks}
    reopened = {week: rows % WINDOW_ROWS for week, rows in stored.items() if rows % WINDOW_ROWS}
    start = journal.history.manifest.counts.documents if journal.history else 0
    sources = [(corpus, stored, [start + each for each in corpus.census.starts])]
    if journal.history and reopened:
        closed = {week: stored[week] - rows for week, rows in reopened.items()}
        sources.insert(0, (_stored_corpus(corpus, journal.history, reopened, space_of(journal)), closed, []))
    starts = [batch[0].key for batch in batches]
    scattered = [
        rows.scatter(partial(_send, _first_places(rows, before), positions), starts, label="sort by week")
        for rows, before, positions in sources
    ]
    return [together(*pieces) for pieces in zip(*scattered, strict=True)]


def count_weeks(partition: Partition) -> ByWeek:
    weeks, counts = np.unique(weeks_of(partition.column("date")), return_counts=True)
    return dict(zip(weeks.tolist(), counts.tolist(), strict=True))


def _first_places(corpus: Corpus, before: ByWeek) -> list[ByWeek]:
    """For each partition, how many rows of each of its weeks come before it."""
    seen, places = Counter(before), []
    for counts in corpus.map(count_weeks, label="count weeks"):
        places.append({week: seen[week] for week in counts})
        seen.update(counts)
    return places


def _send(first_places: list[ByWeek], positions: list[int], partition: Partition) -> pa.Table:
    """`positions` has that of each partition's first row in `documents`, unless its rows bring their own."""
    weeks, firsts = weeks_of(partition.column("date")), first_places[partition.index]
    order = np.argsort(weeks, kind="stable")
    weeks = weeks[order]
    places = places_in_group(weeks) + np.array(list(firsts.values()), np.int64)[np.searchsorted(list(firsts), weeks)]

    def column(name: str, kind: pa.DataType) -> pa.Array:
        return partition.column(name).cast(kind) if partition.has(name) else pa.nulls(len(partition), kind)

    columns = {name: column(name, pa.string()) for name in ("source", "text", "language", "outlet")}
    columns |= {name: partition.column(name) for name in ("row", "date", "is_duplicate")}
    columns |= {"cleaned": partition.cleaned, "text_key": partition.keys, "tone": column("tone", pa.float64())}
    columns["position"] = (
        positions[partition.index] + np.arange(len(partition)) if positions else partition.column(_POSITION)
    )
    if (codes := codes_of(partition)).size:
        columns[COLUMN] = from_vectors(codes)
    return pa.table(columns).take(order).append_column("key", pa.array(window_keys(weeks, places)))


def _stored_corpus(corpus: Corpus, history: Snapshot, wanted: ByWeek, space: Space | None) -> Corpus:
    """The last so many stored rows of each week. The search starts at the newest file, and stops when it has them."""
    table, wanted, tables = StoredTable(history), dict(wanted), []
    read = [name for name in corpus.layers[0].schema.names if not is_feature(name)] + ["tone"]
    schema = pa.schema(table.schema.field(name) for name in read if table.has(name))
    for segment in map(table.segment, reversed(table.sizes)):
        if wanted and (is_wanted := _take_last(segment, wanted)).any():
            tables.append(Lazy(_load, segment.unread(), schema.names, is_wanted))
    stored = build_corpus(
        corpus.storage, corpus.workspace, schema.append(pa.field(_POSITION, pa.int64())), stored=tables[::-1]
    )
    return stored.derive(_embed, space, label="embed stored rows") if space else stored


def _load(segment: Segment, columns: list[str], is_wanted: NDArray[np.bool_]) -> pa.Table:
    return segment.rows(columns, is_wanted).append_column(
        _POSITION, pa.array(segment.start + np.flatnonzero(is_wanted))
    )


def _take_last(segment: Segment, wanted: ByWeek) -> NDArray[np.bool_]:
    """The file's rows that are wanted, which are taken off `wanted`."""
    is_wanted = np.zeros(segment.size, np.bool_)
    if UNDATED in wanted or Dated("date", tuple(Window(week, 0).span for week in sorted(wanted))).may_hold(segment):
        weeks = weeks_of(segment.column("date"))
        for week in wanted.keys() & set(pc.unique(weeks).to_pylist()):
            rows = np.flatnonzero(weeks == week)[-wanted[week] :]
            is_wanted[rows] = True
            if left := wanted.pop(week) - len(rows):
                wanted[week] = left
    return is_wanted


def _embed(partition: Partition, space: Space) -> Columns:
    return {COLUMN: from_vectors(to_codes(space.embed(partition.words)))}
