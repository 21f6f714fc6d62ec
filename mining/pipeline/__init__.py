"""The job, from a plan to a published state."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from mining import analyses
from mining.analyses.base import Analysis
from mining.engine.connecting import connect
from mining.engine.corpus import Corpus
from mining.engine.partition import Part
from mining.engine.tasks import Engine
from mining.engine.workspace import Workspace
from mining.pipeline import duplicates
from mining.pipeline.analysing import fit, mine_partitions
from mining.pipeline.anticipating import anticipating
from mining.pipeline.intake import Intake, row_schema, take_in
from mining.pipeline.plan import Plan
from mining.pipeline.preloading import Preloading, preloading, warm_up
from mining.pipeline.recording import record
from mining.pipeline.workplace import working
from mining.store.commits import Snapshot, Tables, publish
from mining.store.pruning import tidy


class Outcome(NamedTuple):
    snapshot: Snapshot
    published: bool
    notices: list[str]


def carry_out(plan: Plan) -> Outcome:
    if plan.command == "update" and plan.base and not plan.sources:
        tidy(plan.out)
        return Outcome(plan.base, published=False, notices=[])
    chosen = analyses.chosen(plan.settings)
    for analysis in chosen:
        analysis.check()
    size = sum(source.size for source in plan.sources)
    with (
        connect(plan.settings, size, partial(warm_up, plan.settings)) as engine,
        working(plan, engine) as workspace,
        preloading([] if plan.command == "update" else chosen) as loaded,
    ):
        intake = take_in(plan, engine, workspace)
        if plan.command == "update" and plan.base and not intake.parts:
            return Outcome(plan.base, published=False, notices=intake.notices)
        corpus = _assemble(plan, intake, engine, workspace)
        snapshot = _mine(plan, chosen, intake, corpus, loaded)
        if plan.settings.report:
            _add_report(snapshot, plan, engine)
        snapshot.manifest.timings = dict(engine.timings)
        snapshot = publish(snapshot)
    return Outcome(snapshot, published=True, notices=snapshot.manifest.notices)


def _mine(plan: Plan, chosen: list[Analysis], intake: Intake, corpus: Corpus, loaded: Preloading) -> Snapshot:
    stage = corpus.engine.stage
    with stage("tokenise"):
        loaded.dataframes.result()
        corpus.tokenise()
    with anticipating(chosen, corpus, loaded.analyses):
        loaded.analyses.result()
        models = {analysis.name: fit(analysis, corpus) for analysis in chosen}
    for analysis in chosen:
        analysis.prepare(corpus)
    with stage("annotate"):
        mined = mine_partitions(chosen, corpus)
    tables: Tables = {}
    with stage("finish"):
        for analysis in chosen:
            tables |= analysis.finish(mined.tallies[analysis.name], corpus)
        return record(plan, intake, corpus, models, mined, tables)


def _add_report(snapshot: Snapshot, plan: Plan, engine: Engine) -> None:
    snapshot.manifest.timings, snapshot.manifest.report = dict(engine.timings), f"{plan.run_folder}/report.html"
    with engine.stage("report"):
        from mining.report import write_report

        write_report(snapshot, snapshot.manifest.report)


def _assemble(plan: Plan, intake: Intake, engine: Engine, workspace: Workspace) -> Corpus:
    """The rows to work on, and the ledgers that they add to."""
    base, schema = plan.base, row_schema(plan.settings)
    corpus = Corpus(engine, workspace, intake.parts, schema, base, is_update=plan.command == "update")
    if base and corpus.is_update:
        corpus.ledgers = {name: base.ledger(name) for name in base.manifest.ledgers}
    elif base:
        stored = [Part(partial(plan.out.read_table, path, schema.names), path) for path in base.files("documents")]
        corpus.parts = stored + intake.parts
    corpus.ledgers[duplicates.LEDGER] = (base.ledger(duplicates.LEDGER) if base else {}) | intake.row_ledger
    return corpus
