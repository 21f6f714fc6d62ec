"""From sources to partitions of new rows, with every record accounted for."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy, together
from mining.engine.storage import Storage
from mining.engine.tasks import Engine
from mining.errors import InputError
from mining.ingest import duplicates, rejects
from mining.ingest.plan import Plan
from mining.ingest.revisits import Digest, Visit, original_names, stored_lengths
from mining.ingest.staging import Staged, stage
from mining.settings import Settings
from mining.sources import collecting, settle_dates, shortlist
from mining.store.ledger import Ledger, Parts
from mining.store.manifest import Counts, Input
from mining.text.hashing import hash_64


@dataclass
class Intake:
    date_orders: dict[str, str]
    rows: list[Lazy] = field(default_factory=list)  # a table for each partition
    added: Counts = field(default_factory=Counts)
    inputs: dict[str, Input] = field(default_factory=dict)  # of the sources that were read
    rejects: Parts = field(default_factory=dict)
    reject_reasons: Counter[str] = field(default_factory=Counter)
    row_ledger: Parts = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def row_schema(settings: Settings) -> pa.Schema:
    own = {"source": pa.string(), "row": pa.int64(), "date": pa.date32(), "text": pa.string()}
    return pa.schema(own | {"is_duplicate": pa.bool_()} | dict.fromkeys(settings.keep, pa.string()))


def take_in(plan: Plan, storage: Storage, workspace: Workspace) -> Intake:
    engine = storage.engine
    with engine.stage("read"):
        staged = stage(plan.sources, storage, workspace)
    _refuse_unusable(staged, plan, engine)
    readings = list(zip(plan.sources, staged.readings, strict=True))
    notices = [notice for source, reading in readings for notice in (*source.notices, *reading.notices)]
    with collecting(notices):
        evidence = {source.name: reading.dates for source, reading in readings}
        day_first, date_orders = settle_dates(
            evidence, plan.settings, plan.base.manifest.date_orders if plan.base else {}
        )
    intake = Intake(date_orders, notices=shortlist(notices))

    with engine.stage("duplicates"):
        finishes, digests, ranges = _finishes(staged, plan, day_first), dict[int, Digest](), list[Lazy]()
        blocks = [together(block.table, finish) for block, finish in zip(staged.rows, finishes, strict=True)]
        if blocks:
            sent, ranges = storage.shuffle_by_key(_hash_rows, blocks, stored_lengths(plan), label="hash rows")
            for found in sent:
                digests |= {at: digests[at] + new if at in digests else new for at, new in found.items()}
        originals = original_names(plan, digests)
        starts = [finish.first_place for finish in finishes]
        verdict, by_block = _judge(ranges, starts, staged, originals, plan, storage, workspace)
        intake.rejects, intake.reject_reasons = rejects.store(staged, originals, plan, engine, workspace)
    intake.rows = [
        Lazy(_new_rows, block, verdicts)
        for block, verdicts, added in zip(blocks, by_block, verdict.by_block, strict=True)
        if added
    ]
    intake.row_ledger = verdict.ledger

    rejected = intake.reject_reasons.total()
    intake.added = Counts(rows_read=rejected, rejected=rejected, duplicates=verdict.duplicates)
    for number, (source, reading) in enumerate(readings):
        if reading.changed:
            intake.notices.append(f"{source.name} changed while it was being read, and waits for the next update.")
            continue
        added, undated = int(verdict.by_source[number]), int(verdict.undated_by_source[number])
        visit = Visit(plan, source, originals[number], reading, digests.get(number), added)
        intake.inputs[source.name] = visit.record()
        intake.notices += visit.notices()
        intake.added += Counts(
            rows_read=added + visit.new_blanks,
            documents=added,
            blank=visit.new_blanks,
            undated=undated,
            unreadable_dates=min(undated, reading.dates.unreadable_as(day_first=source.name in day_first)),
        )
    return intake


def _refuse_unusable(staged: Staged, plan: Plan, engine: Engine) -> None:
    changed = [source.name for source, reading in zip(plan.sources, staged.readings, strict=True) if reading.changed]
    if changed and plan.base is None:
        raise InputError(f"{changed[0]}: changed while it was being read. Run again once it is complete.")
    rejects.refuse_too_many(staged, plan, engine)
    if not staged.rows and plan.base is None:
        others = " and the other inputs" if len(plan.sources) > 1 else ""
        raise InputError(f"{plan.sources[0].name}{others}: no rows with text.")


def _judge(
    ranges: list[Lazy],
    starts: list[int],
    staged: Staged,
    originals: list[str],
    plan: Plan,
    storage: Storage,
    workspace: Workspace,
) -> tuple[duplicates.Verdict, list[Lazy]]:
    """The totals, and the verdicts on each block's rows."""
    nothing = duplicates.Verdict.empty(len(starts), len(originals))
    if not ranges:
        return nothing, []
    provenance = duplicates.Provenance(
        identities=hash_64(pa.array(originals, pa.string())),
        is_revisited=np.array([name in plan.stored_inputs for name in originals], np.bool_),
        is_waiting=np.array([reading.changed for reading in staged.readings], np.bool_),
    )
    stored = Ledger(plan.out, plan.base.ledger(duplicates.LEDGER) if plan.base else {})
    verdicts, by_block = storage.shuffle(
        duplicates.judge,
        ranges,
        workspace,
        stored,
        provenance,
        starts,
        by="place",
        starts=starts,
        label="find duplicates",
    )
    return sum(verdicts, nothing), by_block


@dataclass(frozen=True)
class _Finish:
    """What it takes to finish the rows of a staged block."""

    first_place: int  # among all of the run's rows
    first_source: int
    names: pa.StringArray  # of the block's sources
    is_day_first: pa.BooleanArray  # likewise
    kept: tuple[str, ...]

    def dated(self, rows: pa.Table) -> pa.Table:
        if not self.is_day_first.true_count:
            return rows
        dates = pc.if_else(self.for_each_row(self.is_day_first, rows), rows["date_if_day_first"], rows["date"])
        return rows.drop_columns("date").append_column("date", dates)

    def for_each_row(self, value_of_source: pa.Array, rows: pa.Table) -> pa.Array:
        return value_of_source.take(np.asarray(rows["source"]) - self.first_source)


def _finishes(staged: Staged, plan: Plan, day_first: set[str]) -> list[_Finish]:
    finishes, first_places = [], accumulate((block.size for block in staged.rows), initial=0)
    for block, first_place in zip(staged.rows, first_places, strict=False):
        names = [plan.sources[number].name for number in block.sources]
        orders = pa.array([name in day_first for name in names])
        finishes.append(_Finish(first_place, block.sources.start, pa.array(names), orders, plan.settings.keep))
    return finishes


def _hash_rows(block: tuple[pa.Table, _Finish], lengths: list[int]) -> tuple[pa.Table, dict[int, Digest]]:
    rows, finish = block
    entries, hashes = duplicates.hash_rows(finish.dated(rows), finish.first_place, finish.kept)
    sources, numbers = np.asarray(rows["source"]), np.asarray(rows["row"])
    cuts = np.flatnonzero(np.diff(sources)) + 1
    by_source = zip(sources[np.r_[0, cuts]].tolist(), np.split(numbers, cuts), np.split(hashes, cuts), strict=True)
    return entries, {
        source: Digest.of(its_numbers, its_hashes, lengths) for source, its_numbers, its_hashes in by_source
    }


def _new_rows(block: tuple[pa.Table, _Finish], verdicts: list[pa.Table]) -> pa.Table:
    rows, finish = block
    named = finish.dated(rows).set_column(0, "source", finish.for_each_row(finish.names, rows))
    return duplicates.with_verdicts(named, verdicts, finish.first_place)
