"""After an update or a refit: what is new since the last run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from mining.report import charts, wording
from mining.report.blocks import Block, Column, Piece, Quote, Quotes, Row, Section, Table
from mining.report.stored import Stored
from mining.store.commits import commit_path, read_commit

_CLUSTERS = 8
_BURSTS = 4


def build(stored: Stored) -> Section | None:
    manifest = stored.manifest
    if manifest.command in ("run", "forget"):
        return None
    findings, blocks = [_added(stored), *_fit(stored)], list(_bursts(stored))
    if manifest.command == "refit":
        blocks += _lineage(stored)
    elif gains := _gains(stored):
        top = [(stored.clusters[cluster], gain) for cluster, gain in gains.most_common(_CLUSTERS)]
        findings.insert(1, f"The theme that gained most is {wording.quoted(top[0][0].label)}, with {top[0][1]:,}.")
        trace = charts.bars([each.name for each, _ in top], [gain for _, gain in top], [each.colour for each, _ in top])
        trace["customdata"] = [each.id for each, _ in top]
        note = f"New {stored.noun} in the clusters that gained most."
        blocks.insert(
            0, charts.bar_chart(trace, name="gains", title="Where they went", note=note, picks="cluster", span=6)
        )
    return Section("new", "What is new", findings, blocks)


def _added(stored: Stored) -> str:
    added = stored.manifest.added
    if not added.documents:
        return f"This {stored.manifest.command} added no {stored.noun}."
    repeats = f", of which {added.duplicates:,} had been seen before" if added.duplicates else ""
    return f"This {stored.manifest.command} added {wording.counted(added.documents, stored.noun)}{repeats}."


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


def _gains(stored: Stored) -> Counter[int]:
    """Empty once the commit before has been pruned."""
    out, number = stored.snapshot.out, stored.manifest.commit - 1
    if not stored.clusters or not out.exists(commit_path(number)):
        return Counter()
    earlier = read_commit(out, number).table("clusters", ["cluster", "size"]).to_pydict()
    sizes = Counter({cluster.id: cluster.size for cluster in stored.clusters.values()})
    return sizes - Counter(dict(zip(earlier["cluster"], earlier["size"], strict=True)))


def _bursts(stored: Stored) -> Iterator[Block]:
    quotes = [
        Quote(
            [Piece(wording.clipped(text, 120)) for text in burst["examples"][:1]],
            note=wording.counted(burst["count"], stored.noun),
            heading=burst["phrase"],
        )
        for burst in stored.manifest.findings.get("bursts", [])[:_BURSTS]
    ]
    if quotes:
        note = "Phrases that are far more common than before, each with an example."
        yield Quotes(title=f"Bursts in the new {stored.noun}", note=note, quotes=quotes, span=6)


def _lineage(stored: Stored) -> Iterator[Block]:
    if refits := stored.rows_by("lineage", "refit"):
        events = sorted(refits[max(refits)], key=lambda event: event["event"] == "continued")
        yield Table(
            name="lineage",
            title="What became of the clusters",
            note="A cluster that continues keeps its number and colour.",
            columns=[Column("Event"), Column("Was", str), Column("Is now"), Column("Rows", wording.count)],
            rows=[
                Row([each["event"], each["previous_cluster"], stored.clusters.get(each["cluster"]), each["rows"]])
                for each in events
            ],
            span=6,
        )
