"""After an update or a refit: what is new since the last run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from mining.report import charts, wording
from mining.report.blocks import Block, MarkedPiece, Quote, Quotes, Section
from mining.report.sections import lineage
from mining.report.stored import Stored

_CLUSTERS = 8
_BURSTS = 4


def build(stored: Stored) -> Section | None:
    manifest = stored.manifest
    if manifest.command in ("run", "forget"):
        return None
    rows = _added_rows(stored)
    findings, blocks = list(_added(stored, rows)), list(_bursts(stored))
    gains = Counter(rows["cluster"].to_pylist() if stored.clusters and len(rows) else [])
    if top := [(stored.clusters[each], gain) for each, gain in gains.most_common() if each in stored.clusters]:
        findings.append(f"The theme that gained most is {wording.quoted(top[0][0].label)}, with {top[0][1]:,}.")
        top = top[:_CLUSTERS]
        trace = charts.bars([each.name for each, _ in top], [gain for _, gain in top], [each.colour for each, _ in top])
        trace["customdata"] = [each.id for each, _ in top]
        note = f"New {stored.noun} in the clusters that gained most, repeats included."
        blocks.insert(
            0, charts.bar_chart(trace, name="gains", title="Where they went", note=note, picks="cluster", span=6)
        )
    if manifest.command == "refit":
        blocks += lineage.blocks(stored)
    return Section("new", "What is new", [*findings, *_fit(stored)], blocks)


def _added_rows(stored: Stored) -> pa.Table:
    """They end `documents`, so no earlier commit is needed, and only the last files are read."""
    columns = ["date", "cluster"] if stored.clusters else ["date"]
    tails, wanted = [], stored.manifest.added.documents
    for path in reversed(stored.snapshot.files("documents")):
        if wanted:
            rows = stored.snapshot.out.read_table(path, columns)
            tails.append(rows.slice(max(len(rows) - wanted, 0)))
            wanted -= len(tails[-1])
    return pa.concat_tables(tails) if tails else pa.table({})


def _added(stored: Stored, rows: pa.Table) -> Iterator[str]:
    added, command = stored.manifest.added, stored.manifest.command
    if not added.documents:
        yield f"This {command} added no {stored.noun}."
        return
    days = dict.fromkeys(filter(None, pc.min_max(rows["date"]).as_py().values()))
    dated = f", dated {' to '.join(map(wording.day, days))}" if days else ""
    yield f"This {command} added {wording.counted(added.documents, stored.noun)}{dated}."
    if added.duplicates:
        yield f"Repeats, of a stored text or of another new one, make up {added.duplicates:,} of them."


def _fit(stored: Stored) -> Iterator[str]:
    if stored.manifest.command == "refit":
        yield "The models were fitted again on everything stored."
    elif drift := stored.manifest.findings.get("drift"):
        if drift["refit_due"]:
            yield f"{drift['reason']} A refit is due."
        elif drift["rows"] and drift.get("judged", True):
            yield (
                f"The clusters still fit: {wording.percent(drift['unknown_share'])} of the new terms are unknown to "
                f"them, against {wording.percent(drift['fitted_unknown_share'])} when they were fitted."
            )


def _bursts(stored: Stored) -> Iterator[Block]:
    quotes = [
        Quote(
            [MarkedPiece(wording.clipped(text, 120)) for text in burst["examples"][:1]],
            note=f"{wording.counted(burst['count'], f'new {stored.counted_noun}')} "
            + wording.during(date.fromisoformat(burst["period"]), stored.unit),
            heading=burst["phrase"],
        )
        for burst in stored.manifest.findings.get("bursts", [])[:_BURSTS]
    ]
    if quotes:
        note = f"Phrases that are far more common than before. Each count is for the one {stored.unit} named."
        yield Quotes(title=f"Bursts in the new {stored.noun}", note=note, quotes=quotes, span=6)
