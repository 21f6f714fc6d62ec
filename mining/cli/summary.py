"""The summary that closes a run, and that `headlines show` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mining.cli.terminal import Answer, table_of

if TYPE_CHECKING:
    from rich.console import RenderableType

    from mining.algorithms.tones import Tone
    from mining.results import Results
    from mining.store.manifest import Counts

_CLUSTERS_SHOWN = 25


def summarise(results: Results) -> Answer:
    from mining.sources.names import columns_used

    snapshot = results.snapshot
    manifest, out = snapshot.manifest, snapshot.out
    report = f"{out}/report.html" if manifest.report else None
    shown: list[RenderableType] = []
    if manifest.focus:
        shown.append(f"Focus: the rows of {manifest.focus['parent']} {manifest.focus['description']}".strip())
    if manifest.command in ("update", "refit"):
        shown.append(f"Added: {_counted(manifest.added)}")
    shown.append(f"{'' if manifest.command == 'run' else 'In all: '}{_counted(manifest.counts)}")
    if columns := columns_used(manifest.inputs):
        shown.append(f"Columns: {columns}")
    if manifest.first_date:
        shown.append(f"Dates: {manifest.first_date} to {manifest.last_date}")
    if set(languages := manifest.findings.get("languages", {})) - {"en"}:
        from mining.text.language_codes import describe_mix

        shown.append(f"Languages: {describe_mix(languages)}. Only English rows have a tone.")
    tones, clusters, found = _tones(results), [], dict(manifest.findings)
    shares = {label: tones[None].share(label) for label in ("negative", "neutral", "positive")} if tones else {}
    if shares:
        shown.append("Tone: " + ", ".join(f"{share:.0%} {label}" for label, share in shares.items()))
    if "clusters" in manifest.tables:
        clusters = snapshot.table("clusters", ["cluster", "label", "size", "share"]).to_pylist()
        for cluster in clusters if tones else ():
            cluster["tone"] = round(tone.mean, 2) if (tone := tones[cluster["cluster"]]).counts else None
        shown += ["", table_of(clusters[:_CLUSTERS_SHOWN])]
        if len(clusters) > _CLUSTERS_SHOWN:
            shown.append(f"and {len(clusters) - _CLUSTERS_SHOWN} more: headlines show {out} clusters")
        if unassigned := manifest.counts.documents - sum(cluster["size"] for cluster in clusters):
            shown.append(f"Unassigned: {unassigned:,} ({unassigned / manifest.counts.documents:.1%}) are in no cluster")
        found["unassigned"] = unassigned
    if results.notices:
        shown += ["", *results.notices]
    shown += ["", f"Tables: {', '.join(results.tables)}", f"Results: {out} (commit {manifest.commit})"]
    if report:
        shown.append(f"Report: {report}")
    fields = manifest.model_dump(include={"commit", "run_id", "counts", "added", "first_date", "last_date", "timings"})
    data = {"out": str(out), "published": results.published, **fields, **found, "tone": shares, "focus": manifest.focus}
    data["columns"] = columns
    return Answer(
        data | {"clusters": clusters, "notices": results.notices, "tables": results.tables, "report": report}, shown
    )


def _tones(results: Results) -> dict[int | None, Tone]:
    """By cluster; none if sentiment did not run, or ran before there was tone."""
    from mining.algorithms.tones import tones_by_cluster

    has_sentiment = "sentiment" in results.snapshot.manifest.tables
    return tones_by_cluster(results.snapshot.table("sentiment")).get("tone", {}) if has_sentiment else {}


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
