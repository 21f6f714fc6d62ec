"""The job, from a plan to a published state."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mining.engine.connecting import connect
from mining.engine.lazy import Lazy
from mining.engine.tasks import Engine
from mining.ingest.arrivals import arrive
from mining.ingest.focus import Focus
from mining.ingest.holdings import Holdings
from mining.ingest.intake import Intake, take_in
from mining.ingest.plan import Plan
from mining.ingest.replacing import refuse_to_drop_files
from mining.ingest.restating import restate
from mining.ingest.rows import row_schema
from mining.ingest.selected import take_selected, with_record
from mining.pipeline.analysing import Basis, checked_steps
from mining.pipeline.claiming import working
from mining.pipeline.graph import warm_up
from mining.pipeline.job import Job
from mining.steps import LASTING
from mining.store.commits import Snapshot, publish
from mining.store.damage import reusable
from mining.store.manifest import Manifest
from mining.store.pruning import tidy

# By what factor the distinct texts may grow before the models are fitted again. A small sample is outgrown sooner.
_GROWTH, _GROWTH_OF_A_SMALL_FIT, _SMALL_FIT = 10, 4, 500


class Outcome(NamedTuple):
    snapshot: Snapshot
    published: bool
    notices: list[str]


def carry_out(plan: Plan, *, models: Snapshot | None = None) -> Outcome:
    """`models` are used by a run in place of fitting new ones. An update uses the stored ones."""
    if plan.base and plan.command == "update" and not plan.has_new_input and not plan.changes_tables:
        tidy(plan.out)
        return Outcome(plan.base, published=False, notices=[])
    if plan.command == "run" and not plan.focus:
        refuse_to_drop_files(plan)
    checked_steps(plan.settings)
    with (
        connect(
            plan.settings, plan.input_bytes, partial(warm_up, plan.settings), uses_store=not plan.out.is_local
        ) as engine,
        working(plan, engine) as (storage, workspace),
    ):
        job = Job(plan, storage, workspace, reusable(plan.out, plan.run_folder))
        if plan.focus:
            made: Snapshot | Outcome = with_record(plan, _focus_on(plan.focus, job))
        elif plan.base:
            made = _build_on(plan.base, job)
        else:
            made = job.mine(Basis(models=models), partial(_first_rows, job))
        if isinstance(made, Outcome):
            return made
        if plan.settings.report:
            _add_report(made, plan, engine)
        made.manifest.timings = dict(engine.timings)
        snapshot = publish(made, plan.base)
    return Outcome(snapshot, published=True, notices=snapshot.manifest.notices)


def _first_rows(job: Job) -> Intake:
    arrivals = arrive(job.plan, job.storage, job.workspace)
    return take_in(job.plan, arrivals, Holdings(arrivals.rejects), job.storage, job.workspace)


def _build_on(base: Snapshot, job: Job) -> Snapshot | Outcome:
    """An update works on the new rows alone, unless all that the stored ones gave has to be made again first."""
    plan, again = job.plan, job.within("rebuilt")
    arrivals = arrive(plan, job.storage, job.workspace)
    stored = Intake(Holdings.of(base, arrivals.rejects))
    recalled = [field.name for field in job.recalled]
    if is_restated := plan.must_rebuild or bool(arrivals.finished):
        stored = restate(plan, stored.held, arrivals.finished, recalled, job.storage, again.workspace)
        # An analysis may look in its old ledgers for what it found in a stored row, but some of these are new to it.
        if plan.must_rebuild or stored.held.counts.passed_over != base.manifest.counts.passed_over:
            base = _with_lasting_ledgers(base)
    intake = take_in(plan, arrivals, stored.held, job.storage, job.workspace)
    intake = replace(intake, notices=stored.notices + intake.notices)

    is_news = intake.added.documents or intake.held.counts.rows_read - intake.copied != base.manifest.counts.rows_read
    if plan.command == "update" and not (is_news or arrivals.finished or plan.changes_tables):
        return Outcome(base, published=False, notices=intake.notices)
    outgrown = _outgrown(base.manifest, intake) if plan.command == "update" else []
    if plan.command == "refit" or outgrown:
        columns = [*row_schema(plan.settings).names, *recalled]
        rows = stored.rows if is_restated else [Lazy(base.out.read_table, p, columns) for p in base.files("documents")]
        return job.mine(Basis(base), lambda: replace(intake, notices=intake.notices + outgrown), stored=rows)
    if is_restated:
        base = again.mine(Basis(base, models=base), lambda: replace(stored, rows=[]), stored=stored.rows)
    return base if plan.command == "forget" else job.mine(Basis(base, is_update=True, models=base), lambda: intake)


def _focus_on(focus: Focus, job: Job) -> Snapshot:
    """The selected rows add to the stored ones, or take their place if the parent has done more than grow."""
    base = job.plan.base
    if base is None:
        return job.mine(Basis(lender=focus.parent), partial(take_selected, focus, None, job.storage, job.workspace))
    intake = take_selected(focus, base if focus.start else None, job.storage, job.workspace)
    outgrown = _outgrown(base.manifest, intake) if job.plan.command == "update" else []
    if not focus.start:
        intake = replace(intake, notices=[f"All the selected rows of {focus.parent.out} were taken again."])
        base = _with_lasting_ledgers(base)
    if job.plan.command == "refit" or outgrown:
        columns = [*row_schema(job.plan.settings).names, *(field.name for field in job.recalled)]
        rows = [Lazy(base.out.read_table, path, columns) for path in base.files("documents") if focus.start]
        return job.mine(Basis(base), lambda: replace(intake, notices=intake.notices + outgrown), stored=rows)
    return job.mine(Basis(base, is_update=bool(focus.start), models=base), lambda: intake)


def _with_lasting_ledgers(base: Snapshot) -> Snapshot:
    lasting = {name: files for name, files in base.manifest.ledgers.items() if name.startswith(LASTING)}
    return Snapshot(base.out, base.manifest.model_copy(update={"ledgers": lasting}))


def _outgrown(stored: Manifest, intake: Intake) -> list[str]:
    """The notice, if the models were fitted on too small a part of what OUT will hold."""
    fitted, counts = stored.fitted_rows, intake.held.counts
    distinct = counts.documents - counts.duplicates
    if not stored.models or distinct < fitted * (_GROWTH_OF_A_SMALL_FIT if fitted < _SMALL_FIT else _GROWTH):
        return []
    return [
        f"The models were fitted on {fitted:,} distinct texts and there are now {distinct:,}, so they were refitted."
    ]


def _add_report(snapshot: Snapshot, plan: Plan, engine: Engine) -> None:
    snapshot.manifest.timings, snapshot.manifest.report = dict(engine.timings), f"{plan.run_folder}/report.html"
    with engine.stage("report"):
        from mining.report import write_report

        write_report(snapshot, snapshot.manifest.report)
