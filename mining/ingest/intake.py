"""From the rows that have arrived to new documents, with every record accounted for."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Storage
from mining.ingest.arrivals import Arrivals
from mining.ingest.holdings import Holdings
from mining.ingest.judging import Judged, judge
from mining.ingest.options import options_of
from mining.ingest.plan import Plan
from mining.sources import shortlist
from mining.sources.date_order import DAY_FIRST, MONTH_FIRST, Kind
from mining.store.manifest import Counts, Input, Unfinished, whole_of

_DIGESTS_KEPT = 16  # a feed may be read every hour for years


@dataclass(frozen=True)
class Intake:
    held: Holdings  # once these rows are in
    rows: list[Lazy] = field(default_factory=list)  # a table for each partition
    added: Counts = field(default_factory=Counts)
    notices: list[str] = field(default_factory=list)
    copied: int = 0  # of the rows read, those in mere copies of stored files


@dataclass
class _Earlier:
    """What OUT holds from one file, under all its names."""

    rows: int = 0
    blank: int = 0
    unfinished: dict[str | None, Unfinished] = field(default_factory=dict)  # by mark


def take_in(plan: Plan, arrivals: Arrivals, held: Holdings, storage: Storage, workspace: Workspace) -> Intake:
    with storage.engine.stage("duplicates"):
        judged = judge(arrivals.hashed, held.ledgers, held.counts.documents, plan.commit, storage, workspace)
    by_origin = {origin: _Earlier() for origin in arrivals.hashed.origins}
    for known in held.inputs.values():
        if earlier := by_origin.get(known.origin):
            earlier.rows += known.documents + known.passed_over
            earlier.blank += known.blank
            if line := plan.stored_inputs[known.source].unfinished:
                earlier.unfinished.setdefault(line.mark, line)

    inputs, added, copied, notices = dict(held.inputs), Counts(), 0, list[str]()
    for at, (source, origin) in enumerate(zip(plan.sources, arrivals.hashed.origins, strict=True)):
        if arrivals.readings[at].changed:
            notices.append(f"{source.name} changed while it was being read, and waits for the next update.")
            continue
        name, earlier = source.name, by_origin[origin]
        counts = _counts(at, arrivals, judged, earlier)
        inputs[name] = _record(at, plan, arrivals, counts, held.inputs.get(name), earlier)
        added, copied = added + counts, copied + counts.rows_read * (at in arrivals.copies)
        if at in arrivals.copies and not counts.documents:
            notices.append(f"{name} is a copy of {'a stored file' if origin == name else origin}, and adds nothing.")
        elif counts.documents and earlier.rows:
            change = "has changed" if name in held.inputs else f"continues {origin}"
            notices.append(f"{name} {change}: {counts.documents:,} of its {arrivals.readings[at].rows:,} rows are new.")
    added.duplicates = judged.duplicates
    held = replace(
        held,
        inputs=inputs,
        ledgers=judged.ledgers,
        habits=held.habits.then(arrivals.habits) if added.documents else held.habits,
        duplicates=held.duplicates + added.duplicates,
        undated=held.undated + added.undated,
        unreadable_dates=held.unreadable_dates + added.unreadable_dates,
    )
    return Intake(held, judged.rows, added, arrivals.notices + shortlist(notices), copied)


def _counts(at: int, arrivals: Arrivals, judged: Judged, earlier: _Earlier) -> Counts:
    """What one source adds."""
    reading, undated = arrivals.readings[at], int(judged.undated[at])
    fates = {
        "documents": int(judged.added[at]),
        "passed_over": int(judged.passed_over[at]),
        "rejected": int(arrivals.rejects.added[at]),
        "blank": max(0, reading.blank - earlier.blank),
    }
    unreadable = reading.dates.unreadable_as(day_first=bool(arrivals.is_day_first[at]))
    return Counts(rows_read=sum(fates.values()), **fates, undated=undated, unreadable_dates=min(undated, unreadable))


def _record(at: int, plan: Plan, arrivals: Arrivals, counts: Counts, known: Input | None, earlier: _Earlier) -> Input:
    source, reading, origin = plan.sources[at], arrivals.readings[at], arrivals.hashed.origins[at]
    digest, line = arrivals.digests.get(at), arrivals.unfinished.get(at)
    known = known or Input(source=source.name, size=0, version="")
    if line and line.mark:  # the stored row has the name and number that it first came with
        line = earlier.unfinished.get(line.mark, line)

    dates, order = reading.dates, DAY_FIRST if arrivals.is_day_first[at] else MONTH_FIRST
    options = options_of(plan.settings.model_copy(update=source.options))
    shows_order = bool(dates.count(Kind.DAY_FIRST) or dates.count(Kind.MONTH_FIRST))
    if dates.count(Kind.EITHER) and not shows_order:
        options["date_order"] = order
    digests = known.digests | ({digest.hexes[-1]: digest.last_row} if digest else {})
    return Input(
        source=source.name,
        size=source.size,
        version=source.version,
        documents=known.documents + counts.documents,
        passed_over=known.passed_over + counts.passed_over,
        blank=known.blank + counts.blank,
        unreadable_dates=known.unreadable_dates + counts.unreadable_dates,
        columns=reading.columns or known.columns,
        options=options,
        outlet=source.outlet,
        date_orders=known.date_orders | dict.fromkeys(dates.layouts if shows_order else (), order),
        digests=dict(list(digests.items())[-_DIGESTS_KEPT:]),
        landmarks=digest.landmarks if digest else [],
        copy_of=None if origin == whole_of(source.name) else origin,
        holds_lost_rows=earlier.rows + counts.documents + counts.passed_over > reading.rows,
        unfinished=line,
    )
