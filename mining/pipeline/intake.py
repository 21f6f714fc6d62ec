"""From sources to partitions of new rows, with every record accounted for."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.engine.exchange import Exchange
from mining.engine.partition import Part
from mining.engine.tasks import Engine
from mining.engine.workspace import Workspace
from mining.errors import InputError
from mining.pipeline import duplicates, rejects
from mining.pipeline.plan import Plan
from mining.pipeline.revisits import Digest, Visit, original_names, stored_lengths
from mining.pipeline.staging import Block, Staged, stage
from mining.settings import Settings
from mining.sources import collecting, settle_dates, shortlist
from mining.store.ledger import Ledger, Parts
from mining.store.manifest import Counts, Input
from mining.text.hashing import hash_64


@dataclass
class Intake:
    date_orders: dict[str, str]
    parts: list[Part] = field(default_factory=list)
    added: Counts = field(default_factory=Counts)
    inputs: dict[str, Input] = field(default_factory=dict)  # of the sources that were read
    rejects: Parts = field(default_factory=dict)
    reject_reasons: Counter[str] = field(default_factory=Counter)
    row_ledger: Parts = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def row_schema(settings: Settings) -> pa.Schema:
    own = {"source": pa.string(), "row": pa.int64(), "date": pa.date32(), "text": pa.string()}
    return pa.schema(own | {"is_duplicate": pa.bool_()} | dict.fromkeys(settings.keep, pa.string()))


def take_in(plan: Plan, engine: Engine, workspace: Workspace) -> Intake:
    with engine.stage("read"):
        staged = stage(plan.sources, engine, workspace)
    _refuse_unusable(staged, plan, workspace)
    readings = list(zip(plan.sources, staged.readings, strict=True))
    notices = [notice for source, reading in readings for notice in (*source.notices, *reading.notices)]
    with collecting(notices):
        evidence = {source.name: reading.dates for source, reading in readings}
        day_first, date_orders = settle_dates(
            evidence, plan.settings, plan.base.manifest.date_orders if plan.base else {}
        )
    intake = Intake(date_orders, notices=shortlist(notices))

    with engine.stage("duplicates"):
        blocks = _number(staged.rows, plan, day_first, workspace)
        digests: dict[int, Digest] = {}
        for found in engine.map(_NewRows.send_hashes, blocks, stored_lengths(plan), label="hash rows"):
            digests |= {number: digests[number] + new if number in digests else new for number, new in found.items()}
        originals = original_names(plan, digests)
        verdict = _judge(blocks, staged, originals, plan, engine, workspace)
        intake.rejects, intake.reject_reasons = rejects.store(staged, originals, plan, engine, workspace)
    intake.parts = [Part(block.load) for block in blocks if verdict.by_block[block.index]]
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


def _refuse_unusable(staged: Staged, plan: Plan, workspace: Workspace) -> None:
    changed = [source.name for source, reading in zip(plan.sources, staged.readings, strict=True) if reading.changed]
    if changed and plan.base is None:
        raise InputError(f"{changed[0]}: changed while it was being read. Run again once it is complete.")
    rejects.refuse_too_many(staged, plan, workspace)
    if not staged.rows and plan.base is None:
        others = " and the other inputs" if len(plan.sources) > 1 else ""
        raise InputError(f"{plan.sources[0].name}{others}: no rows with text.")


def _number(blocks: list[Block], plan: Plan, day_first: set[str], workspace: Workspace) -> list[_NewRows]:
    exchange, numbered = Exchange(workspace.scratch, len(blocks)), []
    first_places = accumulate((block.size for block in blocks), initial=0)
    for index, (block, first_place) in enumerate(zip(blocks, first_places, strict=False)):
        names = [plan.sources[number].name for number in block.sources]
        orders = [name in day_first for name in names]
        numbered.append(_NewRows(block, index, first_place, exchange, plan.settings, pa.array(names), pa.array(orders)))
    return numbered


def _judge(
    blocks: list[_NewRows], staged: Staged, originals: list[str], plan: Plan, engine: Engine, workspace: Workspace
) -> duplicates.Verdict:
    provenance = duplicates.Provenance(
        identities=hash_64(pa.array(originals, pa.string())),
        is_revisited=np.array([name in plan.stored_inputs for name in originals], np.bool_),
        is_waiting=np.array([reading.changed for reading in staged.readings], np.bool_),
    )
    stored = Ledger(plan.out, plan.base.ledger(duplicates.LEDGER) if plan.base else {})
    ranges, starts = blocks[0].exchange.ranges() if blocks else [], [block.first_place for block in blocks]
    verdicts = engine.map(duplicates.judge, ranges, workspace, stored, provenance, starts, label="find duplicates")
    return sum(verdicts, duplicates.Verdict.empty(len(blocks), len(originals)))


@dataclass(frozen=True)
class _NewRows:
    """A staged block, and what it takes to finish its rows."""

    block: Block
    index: int
    first_place: int  # among all of the run's rows
    exchange: Exchange
    settings: Settings
    names: pa.StringArray  # of the block's sources
    is_day_first: pa.BooleanArray  # likewise

    def send_hashes(self, lengths: list[int]) -> dict[int, Digest]:
        rows = self._dated()
        hashes = duplicates.send_hashes(rows, self.index, self.first_place, self.exchange, self.settings.keep)
        sources, numbers = np.asarray(rows["source"]), np.asarray(rows["row"])
        cuts = np.flatnonzero(np.diff(sources)) + 1
        by_source = zip(sources[np.r_[0, cuts]].tolist(), np.split(numbers, cuts), np.split(hashes, cuts), strict=True)
        return {source: Digest.of(its_numbers, its_hashes, lengths) for source, its_numbers, its_hashes in by_source}

    def load(self) -> pa.Table:
        rows = self._dated()
        verdicts = self.exchange.scratch.remember(
            f"{self.block.name}-verdicts",
            lambda: duplicates.read_verdicts(self.exchange, self.index, self.first_place, self.block.size),
        )
        rows = rows.set_column(0, "source", self._for_each_row(self.names, rows))
        rows = rows.append_column("is_duplicate", verdicts["is_duplicate"]).select(row_schema(self.settings).names)
        return rows.filter(verdicts["is_added"]) if verdicts["is_added"].false_count else rows

    def _dated(self) -> pa.Table:
        rows = self.exchange.scratch.get(self.block.name)
        if not self.is_day_first.true_count:
            return rows
        dates = pc.if_else(self._for_each_row(self.is_day_first, rows), rows["date_if_day_first"], rows["date"])
        return rows.drop_columns("date").append_column("date", dates)

    def _for_each_row(self, value_of_source: pa.Array, rows: pa.Table) -> pa.Array:
        return value_of_source.take(np.asarray(rows["source"]) - self.block.sources.start)
