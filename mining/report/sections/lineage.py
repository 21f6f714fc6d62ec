"""What a refit did to each cluster."""

from __future__ import annotations

from collections.abc import Iterator

from mining.report import wording
from mining.report.blocks import Block, Column, Record, Row, Table
from mining.report.stored import Stored
from mining.store.commits import commit_path, read_commit

_EVENTS = {  # each in words, with the rows that it counts
    "retired": ("Retired", "it held"),
    "merged": ("Merged", "moved"),
    "new": ("New", "it holds"),
    "split": ("Split off", "moved"),
    "renamed": ("Renamed", "in both"),
    "continued": ("Continued", "in both"),
}


def blocks(stored: Stored) -> Iterator[Block]:
    if not (refits := stored.rows_by("lineage", "refit")):
        return
    labels = _earlier_labels(stored)
    events = [(_kind(event, labels, stored), event) for event in refits[max(refits)]]
    rows = []
    for kind, event in sorted(events, key=lambda pair: list(_EVENTS).index(pair[0])):
        was, (words, which) = event["previous_cluster"], _EVENTS[kind]
        name = None if was is None else f"{was} · {labels.get(was, 'name not stored')}"
        rows.append(Row([words, name, stored.clusters.get(event["cluster"]), event["rows"], which]))
    note = "A cluster that continues, or is renamed, keeps its number and colour."
    if not labels:
        note += " The results from before the refit were pruned, so the old names cannot be shown or compared."
    columns = [Column("Event"), Column("Was"), Column("Is now")]
    columns += [Column(stored.noun.capitalize(), wording.count, minor=True), Column("Which", minor=True)]
    yield Table(name="lineage", title="What became of the clusters", note=note, columns=columns, rows=rows)


def _kind(event: Record, labels: dict[int, str], stored: Stored) -> str:
    now = stored.clusters.get(event["cluster"])
    is_renamed = event["event"] == "continued" and now and labels.get(now.id, now.label) != now.label
    return "renamed" if is_renamed else str(event["event"])


def _earlier_labels(stored: Stored) -> dict[int, str]:
    """Empty once the commit before has been pruned."""
    out, number = stored.snapshot.out, stored.manifest.commit - 1
    if not out.exists(commit_path(number)):
        return {}
    return {each.id: each.label for each in Stored(read_commit(out, number)).clusters.values()}
