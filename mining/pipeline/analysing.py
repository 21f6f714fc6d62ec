"""Taking the analyses through their steps."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from mining.analyses.base import Analysis
from mining.engine.corpus import Corpus
from mining.engine.partition import Partition
from mining.errors import InputError
from mining.store.commits import Tables, read_tables, write_tables
from mining.store.ledger import Parts
from mining.store.manifest import Files


@dataclass(frozen=True)
class Mined:
    """What some partitions came to."""

    tallies: dict[str, Tables]  # by analysis
    parts: dict[str, Parts]  # by table


def fit(analysis: Analysis, corpus: Corpus) -> Files:
    """Give the analysis its model: the stored one in an update, else that of an interrupted run, else a new one."""
    out, folder = corpus.workspace.out, f"{corpus.workspace.run_folder}/models/{analysis.name}"
    if corpus.previous and corpus.is_update:
        files = corpus.previous.manifest.models.get(analysis.name, {})
        analysis.model = read_tables(out, files)
    elif type(analysis).fit is Analysis.fit:
        files = {}
    elif out.exists(f"{folder}/fitted.json"):
        record = json.loads(out.read_bytes(f"{folder}/fitted.json"))
        files, corpus.notices, corpus.findings, corpus.ledgers = (
            record["files"],
            record["notices"],
            record["findings"],
            record["ledgers"],
        )
        analysis.model = read_tables(out, files)
    else:
        with corpus.engine.stage(f"fit {analysis.name}"):
            analysis.model = analysis.fit(corpus)
            files = write_tables(out, folder, analysis.model)
            record = {"files": files, "notices": corpus.notices, "findings": corpus.findings, "ledgers": corpus.ledgers}
            out.write_bytes(f"{folder}/fitted.json", json.dumps(record).encode())
    corpus.workspace.models[analysis.name] = analysis.model
    return files


def mine_partitions(analyses: list[Analysis], corpus: Corpus) -> Mined:
    """Annotate, store and tally every partition. In an update the tallies take in the stored ones."""
    folder = corpus.workspace.run_folder
    finished = {f"{folder}/{name}" for name in (corpus.workspace.out / folder).names()}
    merge = partial(_merge, analyses)
    mined: Mined = corpus.fold_frame(_mine_partition, merge, analyses, finished, label="annotate")
    if corpus.previous and corpus.is_update:
        stored = {analysis.name: corpus.previous.tally(analysis.name) for analysis in analyses}
        mined = merge([Mined(stored, {name: corpus.previous.parts(name) for name in mined.parts}), mined])
    return mined


def _mine_partition(partition: Partition, analyses: list[Analysis], finished: set[str]) -> Mined:
    workspace = partition.workspace
    path = workspace.path("documents", partition.index)
    if path in finished:
        partition.rows = workspace.out.read_table(path).combine_chunks()
    else:
        for analysis in analyses:
            for name, column in analysis.annotate(partition).items():
                # DuckDB and Spark do not tell names apart by their case.
                if kept := {kept.lower(): kept for kept in workspace.settings.keep}.get(name):
                    raise InputError(f"--keep {kept}: {analysis.name} adds a column of that name. Use --keep {kept}_.")
                partition.rows = partition.rows.append_column(name, pa.array(column))
        workspace.out.write_table(path, partition.rows)
    parts = {"documents": {path: len(partition.rows)}}
    for analysis in analyses:
        for name, table in analysis.itemise(partition).items():
            if (path := workspace.path(name, partition.index)) not in finished:
                workspace.out.write_table(path, table)
            parts[name] = {path: len(table)}
    return Mined({analysis.name: analysis.tally(partition) for analysis in analyses}, parts)


def _merge(analyses: list[Analysis], results: list[Mined]) -> Mined:
    if len(results) == 1:
        return results[0]
    tallies = {
        analysis.name: analysis.merge([mined.tallies[analysis.name] for mined in results]) for analysis in analyses
    }
    parts = {
        name: {path: rows for mined in results for path, rows in mined.parts[name].items()} for name in results[0].parts
    }
    return Mined(tallies, parts)
