"""The summary that closes a run, and that `headlines show` prints."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mining.cli.suggestions import as_typed, command_line, suggestions
from mining.cli.terminal import Answer, table_of

if TYPE_CHECKING:
    from mining.algorithms.tones import Tone
    from mining.results import Results
    from mining.store.commits import Snapshot
    from mining.store.manifest import Counts

_CLUSTERS_SHOWN = 25
_IN_JSON = {"commit", "run_id", "counts", "added", "first_date", "last_date", "timings", "focus"}


def summarise(results: Results, *, lists_tables: bool = False) -> Answer:
    """It ends with what to try next, or else with the names of the tables."""
    snapshot = results.snapshot
    manifest, out, found = snapshot.manifest, snapshot.out, _findings(results)
    shown: list[Any] = [*_corpus_lines(snapshot, found), *_cluster_lines(snapshot, found)]
    if results.notices:
        shown += ["", *results.notices]
    shown += ["", f"Results: {out} (commit {manifest.commit})"]
    if found["report"]:
        shown.append(f"Report: {found['report']}")
    if lists_tables:
        shown += ["", textwrap.fill(f"Tables: {', '.join(results.tables)}", 110, subsequent_indent="  ")]
        return Answer(found, shown)
    commands = suggestions(snapshot)
    width = max(map(len, commands))
    shown += ["", "Try next:", *(f"  {purpose:{width}}   {command}" for purpose, command in commands.items())]
    return Answer(found | {"next": list(commands.values())}, shown)


def _findings(results: Results) -> dict[str, Any]:
    """What `--json` prints."""
    from mining.sources.column_names import columns_used
    from mining.text.sentiment_labels import LABELS

    snapshot = results.snapshot
    manifest, tones, clusters = snapshot.manifest, _tones(snapshot), []
    found = {"out": str(snapshot.out), "published": results.published}
    found |= manifest.model_dump(include=_IN_JSON) | manifest.findings
    if "clusters" in manifest.tables:
        clusters = snapshot.table("clusters", ["cluster", "label", "size", "share"]).to_pylist()
        for cluster in clusters if tones else ():
            cluster["tone"] = round(tone.mean, 3) if (tone := tones[cluster["cluster"]]).counts else None
        found["unassigned"] = manifest.counts.documents - sum(cluster["size"] for cluster in clusters)
    return found | {
        "tone": {label: tones[None].share(label) for label in LABELS} if tones else {},
        "columns": columns_used(results.snapshot.inputs.values()),
        "clusters": clusters,
        "notices": results.notices,
        "tables": results.tables,
        "report": f"{snapshot.out}/report.html" if manifest.report else None,
    }


def _corpus_lines(snapshot: Snapshot, found: dict[str, Any]) -> Iterator[str]:
    manifest = snapshot.manifest
    if manifest.focus:
        yield f"Focus: the rows of {manifest.focus['parent']} {manifest.focus['description']}".strip()
    if manifest.command in ("update", "refit"):
        yield f"Added: {_counted(manifest.added)}"
    yield f"{'' if manifest.command == 'run' else 'In all: '}{_counted(manifest.counts)}"
    if found["columns"]:
        yield f"Columns: {found['columns']}"
    if manifest.first_date:
        yield f"Dates: {manifest.first_date} to {manifest.last_date}"
    if set(languages := found.get("languages", {})) - {"en"}:
        from mining.text.language_codes import describe_mix

        yield f"Languages: {describe_mix(languages)}. Only English rows have a tone."
    if found["tone"]:
        yield "Tone: " + ", ".join(f"{percent}% {label}" for label, percent in _tones(snapshot)[None].percents.items())


def _cluster_lines(snapshot: Snapshot, found: dict[str, Any]) -> Iterator[Any]:
    if clusters := found["clusters"]:
        yield from ("", table_of(clusters[:_CLUSTERS_SHOWN]))
    if len(clusters) > _CLUSTERS_SHOWN:
        command = command_line("show", as_typed(snapshot.out), "clusters", "--limit", 0)
        yield f"and {len(clusters) - _CLUSTERS_SHOWN} more: {command}"
    if unassigned := found.get("unassigned"):
        yield f"Unassigned: {unassigned:,} ({unassigned / snapshot.manifest.counts.documents:.1%}) are in no cluster"


def _tones(snapshot: Snapshot) -> dict[int | None, Tone]:
    """By cluster; none if sentiment did not run, or ran before there was tone."""
    from mining.algorithms.tones import tones_by_cluster

    has_sentiment = "sentiment" in snapshot.manifest.tables
    return tones_by_cluster(snapshot.table("sentiment")).get("tone", {}) if has_sentiment else {}


def _counted(counts: Counts) -> str:
    details = {
        "repeated": counts.duplicates,
        "undated": counts.undated,
        "with unreadable dates": counts.unreadable_dates,
    }
    passed_over = f"{counts.passed_over:,} passed over as known articles, " if counts.passed_over else ""
    among = ", ".join(f"{count:,} {name}" for name, count in details.items() if count)
    return (
        f"{counts.rows_read:,} rows read: {counts.documents:,} documents{f' ({among})' if among else ''}, "
        f"{passed_over}{counts.rejected:,} rejected, {counts.blank:,} blank"
    )
