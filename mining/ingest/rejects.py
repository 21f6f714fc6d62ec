"""The rows that could not be used."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from mining.corpus.workspace import Workspace
from mining.engine.lazy import together
from mining.engine.tasks import Engine
from mining.errors import InputError
from mining.ingest.plan import Plan
from mining.ingest.staging import Staged
from mining.sources import REJECTS
from mining.store.commits import Snapshot
from mining.store.ledger import Parts

SCHEMA = REJECTS.insert(0, pa.field("source", pa.string()))

_EXAMPLES = 3


def refuse_too_many(staged: Staged, plan: Plan, engine: Engine) -> None:
    rejected = sum(reading.rejected for reading in staged.readings)
    records = rejected + sum(reading.rows for reading in staged.readings)
    if rejected <= plan.settings.max_rejected * records:
        return
    worst = max(range(len(plan.sources)), key=lambda number: staged.readings[number].rejected)
    block = next(block for block in staged.rejects if worst in block.sources)
    [examples] = engine.map(_first_of_source, [block.table], worst, label="find rejects")
    lines = [f"  row {example['row']}: {example['reason']}: {example['raw'][:100]!r}" for example in examples]
    raise InputError(
        f"{rejected:,} of {records:,} rows ({rejected / records:.1%}) cannot be used, and at most "
        f"{plan.settings.max_rejected * 100:g}% may be. In {plan.sources[worst].name}:\n" + "\n".join(lines) + "\n"
        "Mend the input, or raise --max-rejected."
    )


def store(
    staged: Staged, originals: list[str], plan: Plan, engine: Engine, workspace: Workspace
) -> tuple[Parts, Counter[str]]:
    """Write the rejects that are new to OUT, which knows the sources as `originals`, and count their reasons."""
    names = [
        None if reading.changed else source.name for source, reading in zip(plan.sources, staged.readings, strict=True)
    ]
    context = (workspace, pa.array(names, pa.string()), pa.array(originals, pa.string()), plan.base)
    numbered = [together(index, block.table) for index, block in enumerate(staged.rejects)]
    written = engine.map(_store_block, numbered, *context, label="store rejects")
    parts = {path: rows for part, _ in written for path, rows in part.items()}
    if not parts and not plan.base:
        parts = workspace.write_part("rejects", 0, SCHEMA.empty_table())
    return parts, sum((reasons for _, reasons in written), Counter())


def _first_of_source(rejects: pa.Table, source: int) -> list[dict[str, Any]]:
    return list(rejects.filter(np.asarray(rejects["source"]) == source).slice(0, _EXAMPLES).to_pylist())


def _store_block(
    numbered: tuple[int, pa.Table], workspace: Workspace, names: pa.Array, originals: pa.Array, base: Snapshot | None
) -> tuple[Parts, Counter[str]]:
    index, rejects = numbered
    known_as = originals.take(rejects["source"])
    if base and {known.source for known in base.manifest.inputs} & set(known_as.unique().to_pylist()):
        stored = {tuple(reject.values()) for reject in base.table("rejects").to_pylist()}
        records = rejects.set_column(0, "source", known_as).to_pylist()
        rejects = rejects.filter([tuple(reject.values()) not in stored for reject in records])
    rejects = rejects.set_column(0, "source", names.take(rejects["source"])).drop_null()
    return workspace.write_part("rejects", index, rejects) if len(rejects) else {}, Counter(
        rejects["reason"].to_pylist()
    )
