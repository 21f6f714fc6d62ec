"""Reading the sources, settling their dates, and hashing their rows."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.errors import InputError
from mining.ingest import rejects, unfinished
from mining.ingest.blocks import RowBlock, hash_rows
from mining.ingest.digests import Digest, origins_of, stored_lengths
from mining.ingest.habits import learn_habits
from mining.ingest.judging import Hashed
from mining.ingest.plan import Plan
from mining.ingest.replacing import refuse_to_drop_rows
from mining.ingest.rows import has_identifiers
from mining.ingest.staging import Reading, stage
from mining.sources import DateEvidence, collecting, settle_dates, shortlist
from mining.store.manifest import Unfinished
from mining.text.habits import Habits
from mining.text.strings import Mask


@dataclass(frozen=True)
class Arrivals:
    """The lists and the keys of the dictionaries follow the plan's sources."""

    hashed: Hashed
    readings: list[Reading]
    is_day_first: Mask
    digests: dict[int, Digest]
    copies: set[int]  # with just the rows of a stored file
    unfinished: dict[int, Unfinished]
    finished: list[Unfinished]  # stored rows that were half written, and have now come whole
    rejects: rejects.Rejects
    habits: Habits
    notices: list[str]


@dataclass
class _Survey:
    """What some blocks show of their sources."""

    digests: dict[int, Digest] = field(default_factory=dict)
    unfinished: dict[int, Unfinished] = field(default_factory=dict)
    anchors: set[tuple[int, int]] = field(default_factory=set)
    has_identifiers: bool = False

    def add(self, later: _Survey) -> None:
        self.digests |= {at: self.digests[at] + new if at in self.digests else new for at, new in later.digests.items()}
        self.unfinished |= later.unfinished
        self.anchors |= later.anchors
        self.has_identifiers |= later.has_identifiers


def arrive(plan: Plan, storage: Storage, workspace: Workspace) -> Arrivals:
    engine, names = storage.engine, [source.name for source in plan.sources]
    with engine.stage("read"):
        staged = stage(plan.sources, storage, workspace)
    readings = staged.readings
    waits = np.array([reading.changed for reading in readings], np.bool_)
    if waits.any() and plan.base is None:
        raise InputError(f"{names[waits.argmax()]}: changed while it was being read. Run again once it is complete.")
    notices = [notice for at, source in enumerate(plan.sources) for notice in (*source.notices, *readings[at].notices)]
    with collecting(notices):
        is_day_first = _settle_dates(plan, [reading.dates for reading in readings])

    with engine.stage("duplicates"):
        rows = [Lazy(_dated, block.table, is_day_first, waits) for block in staged.rows]
        anchors = np.array([anchor for anchor in map(unfinished.anchor_of, unfinished.waiting(plan)) if anchor], "u8")
        context = (plan.settings.keep, names, [each.unterminated for each in readings], stored_lengths(plan), anchors)
        known_habits = Habits.from_json(plan.base.manifest.habits if plan.base else {})
        habits = learn_habits(rows, sum(block.size for block in staged.rows), known_habits, engine)
        survey, blocks = _Survey(), list[Lazy]()
        for index, (found, [marks]) in enumerate(storage.keep(_hash, rows, habits, *context, label="hash rows")):
            survey.add(found)
            blocks.append(Lazy(RowBlock, index, rows[index], marks))
        origins = origins_of(plan, survey.digests)
        known = {digest for each in plan.stored_inputs.values() for digest in each.digests}
        copies = {at for at, digest in survey.digests.items() if digest.hexes[-1] in known}
        copies -= {at for at, name in enumerate(names) if name in plan.stored_inputs}

        rejected = rejects.store_new(staged, origins, plan, engine, workspace)
        sizes = {each.size for each in plan.stored_inputs.values()}
        rejects.refuse_too_many(rejected, {at for at in copies if plan.sources[at].size in sizes}, staged, plan, engine)
        if not blocks and plan.base is None:
            raise InputError(f"{names[0]}{' and the other inputs' if len(names) > 1 else ''}: no rows with text.")
        finished = unfinished.finished_since(plan, survey.anchors, blocks, waits, engine)
        if plan.command == "run":
            refuse_to_drop_rows(plan, blocks, finished, storage)
    return Arrivals(
        hashed=Hashed(blocks, names, origins, survey.has_identifiers),
        readings=readings,
        is_day_first=is_day_first,
        digests=survey.digests,
        copies=copies,
        unfinished=survey.unfinished | rejected.unfinished,
        finished=finished,
        rejects=rejected,
        habits=habits,
        notices=shortlist(notices),
    )


def _settle_dates(plan: Plan, evidence: list[DateEvidence]) -> Mask:
    """Which sources have the day first. Those that were read before keep the order that they were read in."""
    by_order: defaultdict[str | None, dict[str, DateEvidence]] = defaultdict(dict)
    for source, dates in zip(plan.sources, evidence, strict=True):
        by_order[source.options.get("date_order", plan.settings.date_order)][source.name] = dates
    day_first, stored = set[str](), plan.base.manifest.date_orders if plan.base else {}
    for order, dates_by_name in by_order.items():
        day_first |= settle_dates(dates_by_name, order, stored)
    return np.array([source.name in day_first for source in plan.sources], np.bool_)


def _dated(rows: pa.Table, is_day_first: Mask, waits: Mask) -> pa.Table:
    sources = np.asarray(rows["source"])
    if is_day_first.any():
        dates = pc.if_else(is_day_first[sources], rows["date_if_day_first"], rows["date"])
        rows = rows.drop_columns("date").append_column("date", dates)
    return rows.filter(~waits[sources]) if waits.any() else rows


def _hash(
    rows: pa.Table,
    keep: Keep,
    habits: Habits,
    kept: tuple[str, ...],
    names: list[str],
    last_rows: list[int | None],
    lengths: list[int],
    anchors: np.typing.NDArray[np.uint64],
) -> _Survey:
    block = RowBlock(0, rows, hash_rows(rows, kept, habits))
    keep(block.marks)
    sources, numbers, texts = np.asarray(rows["source"]), np.asarray(rows["row"]), block.mark("text")
    survey, anchored = _Survey(), np.isin(texts, anchors)
    survey.has_identifiers = has_identifiers(rows)
    survey.anchors = set(zip(sources[anchored].tolist(), texts[anchored].tolist(), strict=True))
    present, starts = np.unique(sources, return_index=True)
    for source, start, stop in zip(present.tolist(), starts, [*starts[1:], len(rows)], strict=False):
        if numbers[stop - 1] == last_rows[source]:
            survey.unfinished[source] = unfinished.described(block, stop - 1, names[source])
            stop -= 1
        if start < stop:
            own = slice(start, stop)
            survey.digests[source] = Digest.of(numbers[own], block.mark("content")[own], texts[own], lengths)
    return survey
