"""Taking one analysis through its steps."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import partial

from mining import registry
from mining.corpus.corpus import Columns, Corpus
from mining.corpus.partition import Partition
from mining.errors import InputError, MiningError
from mining.registry import Analysis
from mining.settings import Settings, own_fields
from mining.steps import Journal, Steps, all_parts
from mining.store.commits import Snapshot, Tables, read_tables, write_tables
from mining.store.ledger import FileRows
from mining.store.manifest import Files

_JOURNAL = ("notices", "findings", "ledgers")


@dataclass(frozen=True)
class Basis:
    """What a run builds on."""

    previous: Snapshot | None = None
    is_update: bool = False  # whether the corpus adds to the rows of `previous`, and so to its tallies and ledgers
    models: Snapshot | None = None  # whose models are used, in place of fitting new ones
    lender: Snapshot | None = None  # the parent of a new focus


@dataclass(frozen=True)
class Prepared:
    """An analysis whose model and columns are there."""

    analysis: Analysis
    steps: Steps
    journal: Journal
    corpus: Corpus
    model: Files


@dataclass(frozen=True)
class Finished:
    """All that an analysis adds to a commit."""

    name: str
    journal: Journal
    model: Files
    tally: Files
    tables: Files
    parts: dict[str, FileRows]  # of the tables that grow with the corpus


@dataclass(frozen=True)
class _Tallied:
    tally: Tables
    parts: dict[str, FileRows] = field(default_factory=dict)


def checked_steps(settings: Settings) -> dict[str, Steps]:
    """The steps of the chosen analyses and of the features that they need, in order."""
    chosen = registry.with_needs(settings.analyses)
    # DuckDB and Spark do not tell names apart by their case.
    added = {column.lower(): analysis.name for analysis in chosen for column in analysis.columns}
    for kept in settings.keep:
        if kept.lower() in added:
            raise InputError(f"--keep {kept}: {added[kept.lower()]} adds a column of that name. Use --keep {kept}_.")
    steps: dict[str, Steps] = {analysis.name: registry.load(analysis.steps)(settings) for analysis in chosen}
    for each in steps.values():
        each.check()
    return steps


def prepare(analysis: Analysis, steps: Steps, basis: Basis, corpus: Corpus, *needed: Prepared) -> Prepared:
    models = {name: model for need in needed for name, model in need.journal.models.items()}
    journal = Journal(corpus.workspace.out, basis.previous, basis.is_update, models)
    with corpus.engine.stage(analysis.name):
        corpus = steps.survey(corpus.joined(need.corpus for need in needed), journal)
        files = _find_model(analysis.name, steps, _borrowing(analysis, steps.settings, basis), corpus, journal)
        models[analysis.name] = steps.model
        corpus = steps.prepare(corpus, journal)
        if analysis.columns:
            corpus = corpus.annotate(_annotate, analysis.columns, steps, label=f"annotate {analysis.name}")
    return Prepared(analysis, steps, journal, corpus, files)


def finish(done: set[str], prepared: Prepared, *used: Prepared) -> Finished:
    """`done` has the files that an interrupted run wrote."""
    name, steps, journal = prepared.analysis.name, prepared.steps, prepared.journal
    corpus = prepared.corpus.joined(other.corpus for other in used)
    out, folder, merge = journal.out, corpus.workspace.run_folder, partial(_merge, steps)
    with corpus.engine.stage(f"finish {name}"):
        tallied = _Tallied({})
        if (type(steps).tally, type(steps).itemise) != (Steps.tally, Steps.itemise):
            tallied = corpus.fold(_tally, merge, steps, done, label=f"tally {name}")
        if history := journal.history:
            tallied = merge(
                [_Tallied(history.tally(name), {each: history.parts(each) for each in tallied.parts}), tallied]
            )
        tables = steps.finish(tallied.tally, corpus, journal)
        parts = tallied.parts | journal.tables
        if undeclared := {*tables, *parts} - set(prepared.analysis.tables):
            raise MiningError(f'The analysis {name} made the table "{min(undeclared)}". Declare it in its `tables`.')
        tally = write_tables(out, f"{folder}/tallies/{name}", tallied.tally)
        return Finished(name, journal, prepared.model, tally, write_tables(out, folder, tables), parts)


def write_documents(done: set[str], corpus: Corpus, *prepared: Prepared) -> FileRows:
    corpus = corpus.joined(each.corpus for each in prepared)
    with corpus.engine.stage("documents"):
        return all_parts(corpus.map(_write_documents, done, label="write documents"))


def _borrowing(analysis: Analysis, settings: Settings, basis: Basis) -> Basis:
    """A focus uses its parent's model where the analysis allows it, unless it was given other settings for it."""
    if not (analysis.lends_model and basis.lender and analysis.name in basis.lender.manifest.models):
        return basis
    theirs, names = Settings.for_reading(basis.lender.manifest.settings), own_fields(analysis.settings or Settings)
    is_same = all(getattr(settings, name) == getattr(theirs, name) for name in names)
    return replace(basis, models=basis.lender) if is_same else basis


def _find_model(name: str, steps: Steps, basis: Basis, corpus: Corpus, journal: Journal) -> Files:
    """The stored model in an update, else that of an interrupted run, else a new one."""
    out, folder = journal.out, f"{corpus.workspace.run_folder}/models/{name}"
    if basis.models:
        steps.model, files = basis.models.model(name), basis.models.manifest.models.get(name, {})
        return files if basis.models.out == out else write_tables(out, folder, steps.model)
    if type(steps).fit is Steps.fit:
        return {}
    if out.exists(f"{folder}/fitted.json"):
        record = json.loads(out.read_bytes(f"{folder}/fitted.json"))
        files, journal.notices, journal.findings, journal.ledgers = (record[key] for key in ("files", *_JOURNAL))
        steps.model = read_tables(out, files)
        return dict(files)
    with corpus.engine.stage(f"fit {name}"):
        steps.model = steps.fit(corpus, journal)
    files = write_tables(out, folder, steps.model)
    record = {"files": files} | {key: getattr(journal, key) for key in _JOURNAL}
    out.write_bytes(f"{folder}/fitted.json", json.dumps(record).encode())
    return files


def _annotate(partition: Partition, declared: tuple[str, ...], steps: Steps) -> Columns:
    columns = steps.annotate(partition)
    if undeclared := columns.keys() - declared:
        raise MiningError(f'{type(steps).__name__} made the column "{min(undeclared)}". Declare it in its `columns`.')
    return columns


def _write_documents(partition: Partition, done: set[str]) -> FileRows:
    return _write(partition, {"documents": partition.rows}, done)["documents"]


def _tally(partition: Partition, steps: Steps, done: set[str]) -> _Tallied:
    return _Tallied(steps.tally(partition), _write(partition, steps.itemise(partition), done))


def _write(partition: Partition, tables: Tables, done: set[str]) -> dict[str, FileRows]:
    workspace, parts = partition.workspace, {}
    for name, table in tables.items():
        if (path := workspace.path(name, partition.index)) not in done:
            workspace.out.write_table(path, table)
        parts[name] = {path: len(table)}
    return parts


def _merge(steps: Steps, results: list[_Tallied]) -> _Tallied:
    if len(results) == 1:
        return results[0]
    parts = {name: all_parts(result.parts[name] for result in results) for name in results[0].parts}
    return _Tallied(steps.merge([result.tally for result in results]), parts)
