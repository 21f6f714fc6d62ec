"""Taking in the stored rows again, which gives everything that was derived from them a fresh start.

A stored document stays one unless it is taken out. A row that was passed over becomes one if its article is taken
out, or turns out to be from another outlet.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.ingest import passed_over
from mining.ingest.blocks import RowBlock, hash_rows
from mining.ingest.habits import learn_habits
from mining.ingest.holdings import Holdings
from mining.ingest.intake import Intake
from mining.ingest.judging import Hashed, judge
from mining.ingest.plan import Plan
from mining.ingest.rows import (
    as_stored,
    has_identifiers,
    row_schema,
    with_all_columns,
    with_sources_numbered,
)
from mining.ingest.sightings import OPEN, Fate
from mining.ingest.unfinished import is_among
from mining.store.manifest import Input, Unfinished
from mining.text.habits import Habits


def restate(
    plan: Plan, held: Holdings, cut: list[Unfinished], recalled: Sequence[str], storage: Storage, workspace: Workspace
) -> Intake:
    """All stored rows but those of forgotten sources and the `cut` ones, with the `recalled` columns of analyses."""
    assert plan.base
    inputs = [known for known in held.inputs.values() if known.source not in plan.forgotten]
    names, stored_columns = [known.source for known in inputs], plan.base.schema("documents").names
    columns = as_stored([*row_schema(plan.settings).names, *recalled], stored_columns)
    outlets = pa.array([plan.outlets.get(name) for name in names], pa.string())
    with storage.engine.stage("duplicates"):
        stretches, habits = list(passed_over.stretches(plan.base)), None
        if "bare_text" not in stored_columns:  # format 1 cut nothing from a text
            texts = [Lazy(_rows_of, stretch, columns, names, workspace) for stretch in stretches]
            habits = learn_habits(texts, plan.base.manifest.counts.documents, Habits(), storage.engine)
        context = (columns, names, outlets, cut, bool(cut or plan.forgotten or plan.outlets), habits, workspace)
        loaded = storage.keep(_load, stretches, *context, label="load stored rows")
        blocks = [Lazy(RowBlock, index, *tables) for index, tables in enumerate(kept for _, kept in loaded if kept)]
        hashed = Hashed(blocks, names, [known.origin for known in inputs], any(found for found, _ in loaded))
        judged = judge(hashed, {}, 0, plan.commit, storage, workspace)

    # Of format 1, only the total is known.
    unplaced = held.unreadable_dates - sum(known.unreadable_dates for known in held.inputs.values())
    read_again = _to_read_again(plan, held)
    recounted = {}
    for at, known in enumerate(inputs):
        was_unreadable = any(line.source == known.source and line.date is None for line in cut)
        changes = {
            "documents": int(judged.added[at]),
            "passed_over": int(judged.passed_over[at]),
            "unreadable_dates": max(0, min(known.unreadable_dates - was_unreadable, int(judged.undated[at]))),
            "unfinished": None if known.unfinished in cut else known.unfinished,
            "outlet": plan.outlets.get(known.source, known.outlet),
            "version": "" if known.source in read_again else known.version,
        }
        recounted[known.source] = known.model_copy(update=changes)
    undated = int(judged.undated.sum())
    unreadable = min(undated, unplaced + sum(known.unreadable_dates for known in recounted.values()))
    left = replace(
        held,
        inputs=recounted,
        ledgers=judged.ledgers,
        duplicates=judged.duplicates,
        undated=undated,
        unreadable_dates=unreadable,
        habits=habits or held.habits,
    )
    return Intake(left, judged.rows, notices=_notices(plan, held, left, cut, read_again))


def _to_read_again(plan: Plan, held: Holdings) -> set[str]:
    """The sources that had rows of which there is now no record."""
    if any(f"/{name}/" in path for path in plan.damaged for name in ("rejects", passed_over.LEDGER)):
        return set(held.inputs)
    origins = {held.inputs[name].origin for name in plan.forgotten}
    return {name for name, known in held.inputs.items() if known.origin in origins} - plan.forgotten


def _load(
    stretch: passed_over.Stretch,
    keep: Keep,
    columns: list[str],
    names: list[str],
    outlets: pa.Array,
    cut: list[Unfinished],
    is_open: bool,
    habits: Habits | None,
    workspace: Workspace,
) -> bool:
    """Keep the rows and their marks, if any are left, and say whether one has a link or an id."""
    rows, commits = stretch.load(columns)
    is_cut, rows = is_among(rows, cut), with_sources_numbered(rows, names)
    stays = np.asarray(rows["source"].is_valid()) & ~is_cut
    if not stays.any():
        return False
    rows, commits = with_all_columns(rows.filter(stays), workspace.settings), commits[stays]
    named = pc.coalesce(outlets.take(rows["source"]), rows["outlet"])
    rows = rows.set_column(rows.column_names.index("outlet"), "outlet", named)
    marks = hash_rows(rows, workspace.settings.keep, habits)
    fates = np.where(commits == 0, Fate.ADDED, OPEN if is_open else Fate.PASSED_OVER).astype(np.int8)
    was_first = pc.invert(rows["is_duplicate"].fill_null(True))
    for name, values in {"commit": pa.array(commits), "fate": pa.array(fates), "was_first": was_first}.items():
        marks = marks.append_column(name, values)
    keep(rows.drop_columns("is_duplicate"))
    keep(marks)
    return has_identifiers(rows)


def _rows_of(stretch: passed_over.Stretch, columns: list[str], names: list[str], workspace: Workspace) -> pa.Table:
    rows = with_sources_numbered(stretch.load(columns)[0], names)
    return with_all_columns(rows.filter(rows["source"].is_valid()), workspace.settings)


def _notices(plan: Plan, before: Holdings, after: Holdings, cut: list[Unfinished], read_again: set[str]) -> list[str]:
    notices = [f"{line.source}: row {line.row:,} was half written, and the whole row takes its place." for line in cut]
    if plan.outlets:
        notices.append(f"The stored rows of {_listed(list(plan.outlets))} now have the outlet that was named.")
    if plan.damaged:
        notices.append(f"Made up for {_listed(plan.damaged)}, which was damaged.")
    if plan.forgotten:
        gone: list[Input] = [before.inputs[name] for name in sorted(plan.forgotten)]
        documents = sum(known.documents for known in gone)
        notices.append(f"Forgot {_listed([known.source for known in gone])}, with {documents:,} documents.")
        if still_there := after.counts.documents - before.counts.documents + documents:
            notices.append(f"{still_there:,} of those articles are in other files too, and now come from there.")
    if read_again:
        notices.append(f"The next update reads {_listed(sorted(read_again))} again.")
    return notices


def _listed(names: Sequence[str]) -> str:
    return names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
