"""Gathering what a run made into a manifest."""

from __future__ import annotations

import platform
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version

from mining import registry
from mining.corpus.corpus import Corpus
from mining.corpus.workspace import Workspace
from mining.ingest import passed_over
from mining.ingest.intake import Intake
from mining.ingest.plan import Plan
from mining.pipeline.analysing import Basis, Finished
from mining.store.commits import Snapshot
from mining.store.compaction import compact
from mining.store.ledger import FileRows
from mining.store.manifest import Manifest

_LIBRARIES = (
    "headline-mining dask distributed dask-ml pandas pyarrow nltk s3fs numpy scipy scikit-learn numba "
    "vaderSentiment textblob"
)
_FULL_LEDGER_FILE = 1_000_000

_REASONS_KEPT = 20


def record(
    plan: Plan, basis: Basis, intake: Intake, corpus: Corpus, documents: FileRows, *finished: Finished
) -> Snapshot:
    """Describe the state that publishing would make current."""
    held, history = intake.held, basis.previous if basis.is_update else None
    parts = {"documents": (history.parts("documents") if history else {}) | documents}
    parts |= {name: files for each in finished for name, files in each.parts.items()}
    parts["rejects"] = held.rejects.parts
    ledgers = {name: history.ledger(name) for name in history.manifest.ledgers} if history else {}
    ledgers |= held.ledgers | {name: files for each in finished for name, files in each.journal.ledgers.items()}
    notices = [notice for each in finished for notice in each.journal.notices]
    if basis.previous:
        parts, ledgers = _compacted(parts, ledgers, corpus.workspace)
    counts, command = held.counts, "refit" if plan.base and not basis.models else plan.command
    dates = [day.isoformat() for day in corpus.census.dates]
    if history and history.manifest.first_date and history.manifest.last_date:
        dates += [history.manifest.first_date, history.manifest.last_date]
    languages = Counter(history.manifest.findings.get("languages", {}) if history else {}) + corpus.census.languages
    manifest = Manifest(
        commit=plan.commit,
        run_id=plan.run_id,
        command=command,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=plan.lasting_settings,
        versions={"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES.split()},
        inputs=list(held.inputs.values()),
        date_orders=held.date_orders,
        timings=corpus.engine.timings,
        counts=counts,
        added=intake.added,
        reject_reasons=dict(held.rejects.reasons.most_common(_REASONS_KEPT)),
        first_date=min(dates, default=None),
        last_date=max(dates, default=None),
        habits=held.habits.to_json(),
        fitted_rows=basis.models.manifest.fitted_rows if basis.models else counts.documents - counts.duplicates,
        rewritten_at=history.manifest.rewritten_at if history else plan.commit,
        focus=plan.base.manifest.focus if plan.base else None,
        notices=intake.notices + notices,
        findings={name: found for each in finished for name, found in each.journal.findings.items()}
        | {"languages": dict(sorted(languages.items(), key=lambda entry: (-entry[1], entry[0])))},
        tables=_of_earlier_nights(plan, basis)
        | {name: list(files) for name, files in parts.items()}
        | {name: [path] for each in finished for name, path in each.tables.items()},
        models={each.name: each.model for each in finished if each.model},
        tallies={each.name: each.tally for each in finished if each.tally},
        ledgers={name: list(files) for name, files in ledgers.items()},
        file_rows={path: rows for files in [*parts.values(), *ledgers.values()] for path, rows in files.items()},
        seals=plan.base.manifest.seals if plan.base else {},
    )
    return Snapshot(plan.out, manifest)


def _compacted(
    tables: dict[str, FileRows], ledgers: dict[str, FileRows], workspace: Workspace
) -> tuple[dict[str, FileRows], dict[str, FileRows]]:
    def merged(name: str, parts: FileRows, full_size: int, sort_by: str | None = None) -> FileRows:
        # An update with no new rows writes empty files. One stays if it is all there is, for its columns.
        parts = {path: rows for path, rows in parts.items() if rows} or dict(list(parts.items())[:1])
        return compact(
            workspace.out, parts, f"{workspace.run_folder}/{name}/merged.parquet", full_size, sort_by=sort_by
        )

    size = workspace.settings.partition_size
    return {name: merged(name, parts, size) for name, parts in tables.items()}, {
        name: merged(name, parts, size if name == passed_over.LEDGER else _FULL_LEDGER_FILE, "key")
        for name, parts in ledgers.items()
    }


def _of_earlier_nights(plan: Plan, basis: Basis) -> dict[str, list[str]]:
    """A rebuild makes every table again but those that only updates write, such as `drift`."""
    if not (basis.previous and basis.models) or basis.is_update:
        return {}
    declared = {name for analysis in registry.with_needs(plan.settings.analyses) for name in analysis.tables}
    return {name: files for name, files in basis.previous.manifest.tables.items() if name in declared}
