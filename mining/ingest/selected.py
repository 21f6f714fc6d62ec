"""Taking in the rows of a focus. Its parent has told their articles apart, so only repeated texts are left to find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import sum_by
from mining.corpus.columns import CLEANED, from_cleaned
from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.ingest import duplicates, rejects
from mining.ingest.blocks import RowBlock, hash_rows
from mining.ingest.focus import VOLUME, Focus, Picked
from mining.ingest.habits import learn_habits
from mining.ingest.holdings import Holdings
from mining.ingest.intake import Intake
from mining.ingest.plan import Plan
from mining.ingest.rows import (
    as_stored,
    row_schema,
    with_all_columns,
)
from mining.store.commits import Snapshot, write_tables
from mining.store.ledger import Ledger
from mining.store.manifest import Counts, Input
from mining.text.cleaning import analysed
from mining.text.habits import Habits


class _Share(NamedTuple):
    """Some of the selected rows of one file."""

    picked: Picked
    span: slice


def take_selected(focus: Focus, stored: Snapshot | None, storage: Storage, workspace: Workspace) -> Intake:
    """The rows add to those of `stored`."""
    parts = stored.parts("rejects") if stored else workspace.write_part("rejects", 0, rejects.SCHEMA.empty_table())
    held = Holdings.of(stored, rejects.Rejects(parts, Counter(), np.zeros(0, np.int64), {}))
    if not focus.rows:
        return Intake(held)
    with storage.engine.stage("duplicates"):
        columns = focus.parent.schema("documents").names
        tables = [Lazy(_read, shares, columns, workspace) for shares in _partitions(focus, workspace.partition_rows)]
        # Format 1 cut no outlet's name from a text, and judged no language.
        learned = None if "bare_text" in columns else learn_habits(tables, focus.rows, Habits(), storage.engine)
        loaded = storage.keep(_load, tables, learned, workspace, label="load selected rows")
        blocks = [Lazy(RowBlock, index, *kept) for index, (_, kept) in enumerate(loaded)]
        ledger = Ledger(workspace.out, held.ledgers.get(duplicates.LEDGER, {}))
        rows, repeats, written = duplicates.mark_duplicates(blocks, ledger, storage, workspace)

    undated = sum(count for (_, count), _ in loaded)
    by_source = sum(
        (counts for (counts, _), _ in loaded), Counter({k.source: k.documents for k in held.inputs.values()})
    )
    inputs = {
        known.source: Input(**known.model_dump(include={"source", "size", "version", "columns"}), documents=documents)
        for known in focus.parent.inputs.values()
        if (documents := by_source[known.source])
    }
    held = replace(
        held,
        inputs=inputs,
        habits=learned or Habits.from_json(focus.parent.manifest.habits),
        ledgers={duplicates.LEDGER: ledger.parts | written},
        duplicates=held.duplicates + repeats,
        undated=held.undated + undated,
    )
    added = Counts(rows_read=focus.rows, documents=focus.rows, duplicates=repeats, undated=undated)
    return Intake(held, rows, added)


def with_record(plan: Plan, made: Snapshot) -> Snapshot:
    """Add what was selected, and from how many rows on each day."""
    assert plan.focus
    earlier = [plan.base.table(VOLUME)] if plan.base and plan.focus.start else []
    files = write_tables(plan.out, plan.run_folder, {VOLUME: sum_by([*earlier, plan.focus.volume], ["date"])})
    made.manifest.tables[VOLUME], made.manifest.focus = [files[VOLUME]], plan.focus.record
    return made


def _partitions(focus: Focus, size: int) -> Iterator[list[_Share]]:
    """Of about equal sizes, however the selected rows are spread over the parent's files."""
    size = -(-focus.rows // -(-focus.rows // size))
    shares, room = list[_Share](), size
    for picked in focus.picked:
        start = 0
        while start < picked.count:
            taken = min(room, picked.count - start)
            shares.append(_Share(picked, slice(start, start + taken)))
            start, room = start + taken, room - taken
            if not room:
                yield shares
                shares, room = [], size
    if shares:
        yield shares


def _read(shares: list[_Share], stored: list[str], workspace: Workspace) -> pa.Table:
    names = [name for name in row_schema(workspace.settings).names if name != "is_duplicate"]
    columns, tables = as_stored(names, stored), []
    for picked, span in shares:
        is_wanted = np.zeros(picked.segment.size, np.bool_)
        is_wanted[picked.rows[span]] = True
        tables.append(picked.segment.unread().rows(columns, is_wanted))
    return with_all_columns(pa.concat_tables(tables).combine_chunks(), workspace.settings).select(names)


def _load(rows: pa.Table, keep: Keep, habits: Habits | None, workspace: Workspace) -> tuple[Counter[str], int]:
    """Keep the rows and their hashes; count those of each source, and the undated ones."""
    block = RowBlock(0, rows, hash_rows(rows, workspace.settings.keep, habits))
    rows = block.rows_to_store
    if CLEANED not in rows.column_names:
        rows = rows.append_column(CLEANED, from_cleaned(analysed(rows), rows["text"].combine_chunks()))
    keep(rows)
    keep(block.marks)
    sources = Counter({each["values"]: each["counts"] for each in pc.value_counts(rows["source"]).to_pylist()})
    return sources, rows["date"].null_count
