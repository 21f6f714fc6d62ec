"""The rows that could not be used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.corpus.workspace import Workspace
from mining.engine.lazy import together
from mining.engine.tasks import Engine
from mining.errors import InputError
from mining.ingest.plan import Plan
from mining.ingest.rows import with_sources_named, with_sources_numbered
from mining.ingest.staging import Staged
from mining.ingest.unfinished import START, is_among
from mining.settings.reading import ReadingSettings
from mining.sources import REJECTS
from mining.store.ledger import FileRows
from mining.store.manifest import Unfinished
from mining.text.hashing import Hashes, chain_each, hash_64
from mining.text.strings import Mask

SCHEMA = REJECTS.insert(0, pa.field("source", pa.string()))

_EXAMPLES = 3
_FEW = 3  # so few rejects say nothing about a small file, unless they are over a quarter of it


@dataclass(frozen=True)
class Rejects:
    """All that OUT will hold."""

    parts: FileRows
    reasons: Counter[str]
    added: NDArray[np.int64]  # by source
    unfinished: dict[int, Unfinished]  # by source


def store_new(staged: Staged, origins: list[str], plan: Plan, engine: Engine, workspace: Workspace) -> Rejects:
    """Store the rejects that their files did not have before, and drop those of forgotten sources."""
    read = [(origin, at) for at, origin in enumerate(origins) if not staged.readings[at].changed]
    revisited = {origin for origin, _ in read}
    again = {name: known for name, known in plan.stored_inputs.items() if known.origin in revisited}
    # A last line that was cut short is judged anew.
    cut = [known.unfinished for known in again.values() if known.unfinished and not known.unfinished.mark]
    parts, reasons = _carried_on(plan, cut, workspace)

    spelt = pa.array(origins, pa.string())
    known_as = pa.array([known.origin for known in again.values()], pa.string())
    stored = [np.zeros(0, np.uint64)]
    for rejects in map(plan.out.read_table, parts if again and staged.rejects else []):
        stored.append(_hashes(with_sources_named(with_sources_numbered(rejects, list(again)), known_as).drop_null()))
    tables, last_rows = [block.table for block in staged.rejects], [reading.unterminated for reading in staged.readings]
    names = pa.array([source.name for source in plan.sources], pa.string())
    surveys = engine.map(_survey, tables, spelt, names, last_rows, label="hash rejects")
    sources = np.concatenate([np.zeros(0, np.int32), *(each[0] for each in surveys)])
    is_new = _beyond(np.concatenate([stored[0], *(each[1] for each in surveys)]), np.concatenate(stored), sources)
    is_new &= np.isin(sources, [at for _, at in read])

    masks = np.split(is_new, np.cumsum([block.size for block in staged.rejects]))
    items = [together(index, table, masks[index]) for index, table in enumerate(tables) if masks[index].any()]
    for part, its_reasons in engine.map(_store, items, names, workspace, label="store rejects"):
        parts, reasons = parts | part, reasons + its_reasons
    unfinished = {source: line for each in surveys for source, line in each[2].items()}
    added = np.bincount(sources[is_new], minlength=len(origins))
    return Rejects(parts or workspace.write_part("rejects", 0, SCHEMA.empty_table()), reasons, added, unfinished)


def refuse_too_many(rejects: Rejects, copies: Collection[int], staged: Staged, plan: Plan, engine: Engine) -> None:
    """Rejects that OUT has accepted do not count again, and nor does a last line that may be half written."""
    faults = [
        0 if at in copies else max(0, rejects.added[at] - reading.placeholders - (at in rejects.unfinished))
        for at, reading in enumerate(staged.readings)
    ]
    rejected, records = sum(faults), sum(reading.rows + reading.rejected for reading in staged.readings)
    limit = plan.settings.max_rejected
    is_strict = limit < ReadingSettings.model_fields["max_rejected"].default
    if rejected <= max(limit * records, 0 if is_strict else min(_FEW, max(records // 4, int(bool(plan.base))))):
        return
    worst = int(np.argmax(faults))
    block = next(block for block in staged.rejects if worst in block.sources)
    [examples] = engine.map(_first_of_source, [block.table], worst, label="find rejects")
    lines = [f"  row {example['row']}: {example['reason']}: {example['raw'][:100]!r}" for example in examples]
    raise InputError(
        f"{rejected:,} of {records:,} rows ({rejected / records:.1%}) cannot be used, and at most "
        f"{limit * 100:g}% may be. In {plan.sources[worst].name}:\n" + "\n".join(lines) + "\n"
        "Mend the input, or raise --max-rejected."
    )


def _carried_on(plan: Plan, cut: list[Unfinished], workspace: Workspace) -> tuple[FileRows, Counter[str]]:
    stored = plan.base.parts("rejects") if plan.base else {}
    if not (cut or plan.must_rebuild):
        return stored, Counter(plan.base.manifest.reject_reasons if plan.base else {})
    parts, reasons = FileRows(), Counter[str]()
    for index, path in enumerate(stored):
        rejects = plan.out.read_table(path)
        is_forgotten = np.asarray(pc.is_in(rejects["source"], pa.array(plan.forgotten, pa.string())))
        left = rejects.filter(~is_forgotten & ~is_among(rejects, cut, "raw"))
        if len(left):
            parts |= (
                {path: len(left)} if len(left) == len(rejects) else workspace.write_part("rejects/kept", index, left)
            )
        reasons.update(left["reason"].to_pylist())
    return parts, reasons


def _hashes(rejects: pa.Table) -> Hashes:
    """Without the row's number, which changes when a file is sorted or gains rows at its top."""
    source, reason, raw = (hash_64(rejects[name].combine_chunks()) for name in ("source", "reason", "raw"))
    return chain_each(chain_each(source, reason), raw)


def _beyond(new: Hashes, stored: Hashes, sources: NDArray[np.int32]) -> Mask:
    """If a reject is stored n times from a file, its first n occurrences in that file are the stored ones."""
    order, stored = np.lexsort((new, sources)), np.sort(stored)
    opens = np.r_[True, (np.diff(new[order]) != 0) | (np.diff(sources[order]) != 0)][: len(new)]
    occurrence = np.empty(len(new), np.int64)
    occurrence[order] = np.arange(len(new)) - np.flatnonzero(opens)[np.cumsum(opens) - 1]
    return occurrence >= stored.searchsorted(new, "right") - stored.searchsorted(new)


def _survey(
    rejects: pa.Table, origins: pa.Array, names: pa.Array, last_rows: list[int | None]
) -> tuple[NDArray[np.int32], Hashes, dict[int, Unfinished]]:
    is_last = pc.equal(rejects["row"], pa.array(last_rows, pa.int64()).take(rejects["source"]))
    unfinished = {
        each["source"]: Unfinished(source=names[each["source"]].as_py(), row=each["row"], start=each["raw"][:START])
        for each in rejects.filter(is_last).to_pylist()
    }
    hashes = _hashes(with_sources_named(rejects, origins))
    return np.array(rejects["source"]), hashes, unfinished


def _store(item: tuple[int, pa.Table, Mask], names: pa.Array, workspace: Workspace) -> tuple[FileRows, Counter[str]]:
    index, rejects, is_new = item
    rejects = with_sources_named(rejects, names).filter(is_new)
    return workspace.write_part("rejects", index, rejects), Counter(rejects["reason"].to_pylist())


def _first_of_source(rejects: pa.Table, source: int) -> list[dict[str, Any]]:
    return list(rejects.filter(np.asarray(rejects["source"]) == source).slice(0, _EXAMPLES).to_pylist())
