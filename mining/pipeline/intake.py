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
from mining.pipeline.staging import Block, Reading, stage
from mining.settings import Settings
from mining.sources import settle_dates
from mining.store.ledger import Ledger, Parts
from mining.store.manifest import Counts, Input
from mining.text.hashing import hash_64


@dataclass
class Intake:
    parts: list[Part] = field(default_factory=list)
    added: Counts = field(default_factory=Counts)
    inputs: dict[str, Input] = field(default_factory=dict)  # of the sources that were read
    date_orders: dict[str, str] = field(default_factory=dict)
    rejects: Parts = field(default_factory=dict)
    row_ledger: Parts = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def row_schema(settings: Settings) -> pa.Schema:
    own = {
        "source": pa.string(),
        "row": pa.int64(),
        "date": pa.date32(),
        "text": pa.string(),
        "is_duplicate": pa.bool_(),
    }
    return pa.schema(own | dict.fromkeys(settings.keep, pa.string()))


def take_in(plan: Plan, engine: Engine, workspace: Workspace) -> Intake:
    with engine.stage("read"):
        staged = stage(plan.sources, engine, workspace)
    readings = {source.name: reading for source, reading in zip(plan.sources, staged.readings, strict=True)}
    intake = Intake(notices=_deal_with_changing_files(readings, plan))
    rejects.refuse_too_many(staged, plan, workspace)
    stored_orders = plan.base.manifest.date_orders if plan.base else {}
    evidence = {name: reading.dates for name, reading in readings.items()}
    day_first, intake.date_orders = settle_dates(evidence, plan.settings, stored_orders)
    if not staged.rows and plan.base is None:
        raise InputError(f"{plan.sources[0].name}{' and the other inputs' * (len(readings) > 1)}: no rows with text.")

    with engine.stage("duplicates"):
        exchange, names = Exchange(workspace.scratch, len(staged.rows)), list(readings)
        starts = list(accumulate((block.size for block in staged.rows), initial=0))[:-1]
        blocks = [
            _NewRows(
                block,
                index,
                start,
                exchange,
                row_schema(plan.settings),
                {i: (names[i], names[i] in day_first) for i in block.sources},
            )
            for index, (block, start) in enumerate(zip(staged.rows, starts, strict=True))
        ]
        digests = _add_digests(engine.map(_NewRows.send_hashes, blocks, plan.settings.keep, label="hash rows"))
        originals = _known_names(readings, digests, plan)
        provenance = duplicates.Provenance(
            identities=hash_64(pa.array(originals, pa.string())),
            is_revisited=np.array([name in plan.stored_inputs for name in originals], np.bool_),
            is_waiting=np.array([reading.changed for reading in readings.values()], np.bool_),
        )
        stored = Ledger(plan.out, plan.base.ledger(duplicates.LEDGER) if plan.base else {})
        ranges = exchange.ranges() if blocks else []
        verdicts = engine.map(duplicates.judge, ranges, workspace, stored, provenance, starts, label="find duplicates")
        intake.rejects = rejects.store(staged, originals, plan, engine, workspace)

    intake.parts = [Part(block.load) for block in blocks if any(verdict.by_block[block.index] for verdict in verdicts)]
    intake.row_ledger = {path: rows for verdict in verdicts for path, rows in verdict.ledger.items()}
    added = sum((verdict.by_source for verdict in verdicts), np.zeros(len(names), np.int64)).tolist()
    undated = sum((verdict.undated_by_source for verdict in verdicts), np.zeros(len(names), np.int64)).tolist()
    for number, (source, reading) in enumerate(zip(plan.sources, staged.readings, strict=True)):
        if not reading.changed:
            record = Input(
                source=source.name, size=source.size, version=source.version, digests=[digests.get(number, "")]
            )
            blank = _record(record, reading, added[number], originals[number], plan, intake)
            unreadable = min(undated[number], reading.dates.unreadable_as(day_first=source.name in day_first))
            intake.added += Counts(
                documents=added[number], blank=blank, undated=undated[number], unreadable_dates=unreadable
            )
    rejected = sum(intake.rejects.values())
    intake.added += Counts(
        rows_read=intake.added.documents + intake.added.blank + rejected,
        rejected=rejected,
        duplicates=sum(verdict.duplicates for verdict in verdicts),
    )
    return intake


@dataclass(frozen=True)
class _NewRows:
    """A staged block, and what it takes to finish its rows."""

    block: Block
    index: int
    first_place: int  # among all of the run's rows
    exchange: Exchange
    schema: pa.Schema
    sources: dict[int, tuple[str, bool]]  # by number: the name, and whether its dates have the day first

    def send_hashes(self, kept: tuple[str, ...]) -> dict[int, int]:
        """Returns each source's sum of row hashes, which no renaming or recompressing changes."""
        rows = self._dated()
        hashes = duplicates.send_hashes(rows, self.index, self.first_place, self.exchange, kept)
        numbers = np.asarray(rows["source"])
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
        return dict(zip(numbers[firsts].tolist(), np.add.reduceat(hashes, firsts).tolist(), strict=True))

    def load(self) -> pa.Table:
        rows = self._dated()
        verdicts = self.exchange.scratch.remember(
            f"{self.block.name}-verdicts",
            lambda: duplicates.read_verdicts(self.exchange, self.index, self.first_place, self.block.size),
        )
        names = pa.array([name for name, _ in self.sources.values()]).take(self._positions(rows))
        rows = rows.set_column(0, "source", names).append_column("is_duplicate", verdicts["is_duplicate"])
        rows = rows.select(self.schema.names)
        return rows.filter(verdicts["is_added"]) if verdicts["is_added"].false_count else rows

    def _dated(self) -> pa.Table:
        rows = self.exchange.scratch.get(self.block.name)
        is_day_first = pa.array([day_first for _, day_first in self.sources.values()])
        if not is_day_first.true_count:
            return rows
        dates = pc.if_else(is_day_first.take(self._positions(rows)), rows["date_if_day_first"], rows["date"])
        return rows.drop_columns("date").append_column("date", dates)

    def _positions(self, rows: pa.Table) -> pa.Array:
        return pa.array(np.asarray(rows["source"]) - self.block.sources.start)


def _deal_with_changing_files(readings: dict[str, Reading], plan: Plan) -> list[str]:
    changed = [name for name, reading in readings.items() if reading.changed]
    if changed and plan.base is None:
        raise InputError(f"{changed[0]}: changed while it was being read. Run again once it is complete.")
    return [f"{name} changed while it was being read, and waits for the next update." for name in changed]


def _add_digests(by_block: list[dict[int, int]]) -> dict[int, str]:
    sums: Counter[int] = Counter()
    for digests in by_block:
        sums.update(digests)
    return {number: f"{total % 2**64:016x}" for number, total in sums.items()}


def _known_names(readings: dict[str, Reading], digests: dict[int, str], plan: Plan) -> list[str]:
    """The name under which each source's rows are stored: its own, unless it is a copy of a stored source."""
    stored = plan.stored_inputs.values()
    by_name = {known.source: known.copy_of or known.source for known in stored}
    by_digest = {digest: by_name[known.source] for known in stored for digest in known.digests if digest}
    return [by_digest.get(digests.get(number, "")) or by_name.get(name, name) for number, name in enumerate(readings)]


def _record(record: Input, reading: Reading, added: int, original: str, plan: Plan, intake: Intake) -> int:
    """Enter a source in the intake's inputs, say so if it was read before, and return its new blank records."""
    name = record.source
    earlier, known = plan.stored_inputs.get(name), plan.stored_inputs.get(original)
    blank = max(0, reading.blank - max(seen.blank for seen in (earlier, known) if seen)) if known else reading.blank
    record.documents, record.blank = added, blank
    record.copy_of = original if original != name else None
    if earlier:
        record.documents += earlier.documents
        record.blank += earlier.blank
        record.digests = list(dict.fromkeys(earlier.digests + record.digests))
        record.copy_of = earlier.copy_of
        record.holds_lost_rows = record.documents > reading.rows
    intake.inputs[name] = record
    if added and known:
        intake.notices.append(f"{name} has changed: {added:,} of its {reading.rows:,} rows are new.")
    elif original != name:
        intake.notices.append(f"{name} is a copy of {original}, and adds nothing.")
    return blank
