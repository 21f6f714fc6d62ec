"""Outlets side by side: how much each ran, and in what tone."""

from __future__ import annotations

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Column, Record, Section, Table, table_of
from mining.report.stored import Stored

_BARS = 12
_LISTED = 200
_FEWEST_SCORED = 30  # texts, for an outlet's mean to be compared


def build(stored: Stored) -> Section | None:
    outlets = [row for row in stored.rows_by("kept_sentiment", "column")["outlet"] if row["value"]]
    if len(outlets) < 2:
        return None
    everything, shown = stored.manifest.counts.documents, outlets[:_BARS]
    findings = [
        f"The largest of {len(outlets):,} outlets is {wording.quoted(shown[0]['value'])}, with "
        f"{wording.percent(shown[0]['rows'] / everything)} of all {stored.noun}."
    ]
    which = f"the {len(shown)} largest outlets" if len(outlets) > len(shown) else "each outlet"
    trace = charts.bars([row["value"] for row in shown], [row["rows"] for row in shown])
    note = f"{stored.noun.capitalize()} from {which}, repeats included."
    blocks: list[Block] = [charts.bar_chart(trace, name="outlets", title="Volume by outlet", note=note, span=6)]

    column = stored.method.column if stored.method else ""
    scored = [row for row in shown if column and row["scored" if "scored" in row else stored.counted] >= _FEWEST_SCORED]
    if len(scored) > 1:
        scored.sort(key=lambda row: row[column])
        names, means = [row["value"] for row in scored], [row[column] for row in scored]
        lowest, highest = (f"{wording.quoted(names[end])} ({wording.signed(means[end])})" for end in (0, -1))
        among = f"Among the {len(scored)} compared" if len(scored) < len(outlets) else "Among them"
        findings[0] += f" {among}, the mean tone is lowest in {lowest} and highest in {highest}."
        trace = charts.score_bars(names, means, list(map(palette.colour_of_sign, means)))
        note = f"The mean score, from −1 to +1, of those with {_FEWEST_SCORED} or more {stored.noun} scored."
        blocks.append(charts.score_chart(trace, means, name="outlet_tone", title="Tone by outlet", note=note, span=6))
        findings.append("Outlets cover different events, so a gap in tone need not be a slant.")
    if unnamed := everything - sum(row["rows"] for row in outlets):
        findings.append(f"No outlet is named for {wording.counted(unnamed, stored.noun)}.")
    return Section("outlets", "Outlets", findings, [*blocks, _table(stored, outlets)], "Outlets")


def _table(stored: Stored, outlets: list[Record]) -> Table:
    columns = {
        "value": Column("Outlet"),
        "rows": stored.size_column,
        "share": Column("Share of all", wording.percent),
        "distinct": Column("Distinct", wording.count, minor=True),
    }
    everything = stored.manifest.counts.documents
    shown = [
        row | {"value": wording.clipped(row["value"], 80), "share": row["rows"] / everything}
        for row in outlets[:_LISTED]
    ]
    note = "A text that two outlets ran counts for both. The command “headlines contrast” compares their wording."
    rest = "kept_sentiment" if len(outlets) > _LISTED else ""
    return table_of(
        shown, columns | stored.tone_column, name="outlets", title="The outlets side by side", note=note, rest_in=rest
    )
