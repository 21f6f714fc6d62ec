"""Gathering what a run made into a manifest."""

from __future__ import annotations

import platform
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version

from mining.engine.corpus import Corpus
from mining.pipeline.analysing import Mined
from mining.pipeline.intake import Intake
from mining.pipeline.plan import Plan
from mining.store.commits import Snapshot, Tables, write_tables
from mining.store.compaction import compact
from mining.store.manifest import Counts, Files, Manifest

_LIBRARIES = (
    "headline-mining dask distributed dask-ml pandas pyarrow nltk s3fs numpy scipy scikit-learn numba "
    "vaderSentiment textblob"
)
_FULL_LEDGER_FILE = 1_000_000

_REASONS_KEPT = 20
_NOT_ENGLISH = "Most of this text does not look like English. Stop words, stems and sentiment are English only."


def record(
    plan: Plan, intake: Intake, corpus: Corpus, models: dict[str, Files], mined: Mined, tables: Tables
) -> Snapshot:
    """Write the tables and tallies, and describe the state that publishing would make current."""
    out, folder, base = plan.out, plan.run_folder, plan.base
    parts = mined.parts | {"rejects": (base.parts("rejects") if base else {}) | intake.rejects}
    ledgers = corpus.ledgers
    if base:
        size = plan.settings.partition_size
        parts = {name: compact(out, files, f"{folder}/{name}/merged.parquet", size) for name, files in parts.items()}
        ledgers = {
            name: compact(out, files, f"{folder}/{name}/merged.parquet", _FULL_LEDGER_FILE, sort_by="key")
            for name, files in ledgers.items()
        }
    dates = [day.isoformat() for day in corpus.census.dates]
    if base and base.manifest.first_date and base.manifest.last_date:
        dates += [base.manifest.first_date, base.manifest.last_date]
    reasons = Counter(base.manifest.reject_reasons if base else {}) + intake.reject_reasons
    manifest = Manifest(
        commit=plan.commit,
        run_id=plan.run_id,
        command=plan.command,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=plan.settings.stored(),
        versions={"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES.split()},
        inputs=list((plan.stored_inputs | intake.inputs).values()),
        date_orders=intake.date_orders,
        timings=corpus.engine.timings,
        counts=(base.manifest.counts if base else Counts()) + intake.added,
        added=intake.added,
        reject_reasons=dict(reasons.most_common(_REASONS_KEPT)),
        first_date=min(dates, default=None),
        last_date=max(dates, default=None),
        notices=intake.notices + [_NOT_ENGLISH] * corpus.census.language.is_mostly_foreign + corpus.notices,
        findings=corpus.findings,
        tables={name: list(files) for name, files in parts.items()}
        | {name: [path] for name, path in write_tables(out, folder, tables).items()},
        models={name: files for name, files in models.items() if files},
        tallies={
            name: write_tables(out, f"{folder}/tallies/{name}", tally) for name, tally in mined.tallies.items() if tally
        },
        ledgers={name: list(files) for name, files in ledgers.items()},
        file_rows={path: rows for files in [*parts.values(), *ledgers.values()] for path, rows in files.items()},
    )
    return Snapshot(out, manifest)
