"""Gathering what a run made into a manifest."""

from __future__ import annotations

import platform
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version

from mining.corpus.corpus import Corpus
from mining.ingest import duplicates
from mining.ingest.intake import Intake
from mining.ingest.plan import Plan
from mining.pipeline.analysing import Finished
from mining.store.commits import Snapshot
from mining.store.compaction import compact
from mining.store.ledger import Parts
from mining.store.manifest import Counts, Manifest

_LIBRARIES = (
    "headline-mining dask distributed dask-ml pandas pyarrow nltk s3fs numpy scipy scikit-learn numba "
    "vaderSentiment textblob"
)
_FULL_LEDGER_FILE = 1_000_000

_REASONS_KEPT = 20


def record(plan: Plan, intake: Intake, corpus: Corpus, documents: Parts, *finished: Finished) -> Snapshot:
    """Describe the state that publishing would make current."""
    out, folder, base = plan.out, plan.run_folder, plan.base
    history = base if plan.command == "update" else None
    parts = {"documents": (history.parts("documents") if history else {}) | documents}
    parts |= {name: files for each in finished for name, files in each.parts.items()}
    parts["rejects"] = (base.parts("rejects") if base else {}) | intake.rejects
    ledgers = {name: history.ledger(name) for name in history.manifest.ledgers} if history else {}
    ledgers[duplicates.LEDGER] = (base.ledger(duplicates.LEDGER) if base else {}) | intake.row_ledger
    ledgers |= {name: files for each in finished for name, files in each.journal.ledgers.items()}
    notices = [notice for each in finished for notice in each.journal.notices]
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
    languages = Counter(history.manifest.findings.get("languages", {}) if history else {}) + corpus.census.languages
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
        notices=intake.notices + notices,
        findings={name: found for each in finished for name, found in each.journal.findings.items()}
        | {"languages": dict(sorted(languages.items(), key=lambda entry: (-entry[1], entry[0])))},
        tables={name: list(files) for name, files in parts.items()}
        | {name: [path] for each in finished for name, path in each.tables.items()},
        models={each.name: each.model for each in finished if each.model},
        tallies={each.name: each.tally for each in finished if each.tally},
        ledgers={name: list(files) for name, files in ledgers.items()},
        file_rows={path: rows for files in [*parts.values(), *ledgers.values()] for path, rows in files.items()},
    )
    return Snapshot(out, manifest)
