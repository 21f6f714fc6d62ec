"""The job, from a plan to a published state."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from mining import registry
from mining.corpus.building import build_corpus
from mining.corpus.corpus import Corpus
from mining.corpus.workspace import Workspace
from mining.engine.connecting import connect
from mining.engine.lazy import Lazy
from mining.engine.storage import Storage
from mining.engine.tasks import Engine
from mining.ingest.intake import Intake, row_schema, take_in
from mining.ingest.plan import Plan
from mining.pipeline.analysing import Basis, checked_steps
from mining.pipeline.claiming import working
from mining.pipeline.graph import analysing, loading_dataframes, run_stages, stage, warm_up
from mining.pipeline.recording import record
from mining.store.commits import Snapshot, publish
from mining.store.pruning import tidy


class Outcome(NamedTuple):
    snapshot: Snapshot
    published: bool
    notices: list[str]


class _NothingNew(Exception):
    """An update whose sources, once read, add no row. Its argument is what reading them had to say."""


def carry_out(plan: Plan, *, models: Snapshot | None = None) -> Outcome:
    """`models` are used in place of fitting new ones. An update uses the stored ones."""
    history = plan.base if plan.command == "update" else None
    if history and not plan.sources:
        tidy(plan.out)
        return Outcome(history, published=False, notices=[])
    chosen, basis = checked_steps(plan.settings), Basis(plan.base, bool(history), models or history)
    size = sum(source.size for source in plan.sources)
    with (
        connect(plan.settings, size, partial(warm_up, plan.settings)) as engine,
        working(plan, engine) as (storage, workspace),
    ):
        done = {f"{plan.run_folder}/{name}" for name in (plan.out / plan.run_folder).names()}
        loaded = loading_dataframes()
        intake = stage("take in", partial(take_in, plan, storage, workspace))
        corpus = stage("tokenise", partial(_tokenise, plan, storage, workspace), intake, after=loaded)
        documents, finished = analysing(chosen, basis, corpus, loaded, engine, done)
        try:
            snapshot = run_stages(stage("record", partial(record, plan), intake, corpus, documents, *finished), engine)
        except _NothingNew as nothing:
            assert history
            return Outcome(history, published=False, notices=nothing.args[0])
        if plan.settings.report:
            _add_report(snapshot, plan, engine)
        snapshot.manifest.timings = dict(engine.timings)
        snapshot = publish(snapshot)
    return Outcome(snapshot, published=True, notices=snapshot.manifest.notices)


def _tokenise(plan: Plan, storage: Storage, workspace: Workspace, intake: Intake) -> Corpus:
    """The corpus of an update is its new rows. That of a refit starts with the stored ones."""
    if plan.command == "update" and not intake.rows:
        raise _NothingNew(intake.notices)
    schema, stored, recalled = row_schema(plan.settings), [], []
    if plan.command == "refit" and plan.base:
        wanted = {name for analysis in registry.with_needs(plan.settings.analyses) for name in analysis.recalls}
        recalled = [field for field in plan.base.schema("documents") if field.name in wanted]
        columns = [*schema.names, *(field.name for field in recalled)]
        stored = [Lazy(plan.out.read_table, path, columns) for path in plan.base.files("documents")]
    with storage.engine.stage("tokenise"):
        return build_corpus(storage, workspace, schema, stored=stored, new=intake.rows, recalled=recalled)


def _add_report(snapshot: Snapshot, plan: Plan, engine: Engine) -> None:
    snapshot.manifest.timings, snapshot.manifest.report = dict(engine.timings), f"{plan.run_folder}/report.html"
    with engine.stage("report"):
        from mining.report import write_report

        write_report(snapshot, snapshot.manifest.report)
