"""The user's own categories: their sizes, tone and examples, and their shares over time."""

from __future__ import annotations

from collections.abc import Iterator

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Column, Key, Record, Section, Table, table_of
from mining.report.stored import Stored
from mining.report.timeline import timeline_of_categories

_BARS = 12
_LINES = 6


def build(stored: Stored) -> Section:
    categories = sorted(stored.rows("categories"), key=lambda row: -row["size"])
    shown = [row for row in categories if row["size"]][:_BARS]
    if not shown:
        return Section("categories", "Categories", ["No text fits any of the categories."], [])
    largest = [f"{wording.quoted(row['category'])} ({wording.percent(row['share'])})" for row in shown[:3]]
    findings = [f"By share of all {stored.noun}, the categories are led by {wording.listed(largest)}."]
    everything = stored.manifest.counts.documents
    if left := everything - sum(row["size"] for row in categories):
        findings.append(f"The share that fits none of the categories is {wording.percent(left / everything)}.")
    colours = [palette.colour_of(place) if place < _LINES else palette.PALE for place in range(len(shown))]
    sizes = charts.bar_chart(
        charts.bars([row["category"] for row in shown], [row["share"] for row in shown], colours, ".1%"),
        name="categories",
        title="Largest categories",
        note=f"The share of all {stored.noun}, repeats included.",
        span=5,
    )
    blocks = [sizes, *_over_time(stored, shown[:_LINES]), _table(stored, categories)]
    return Section("categories", "Categories", findings, blocks, "Categories")


def _over_time(stored: Stored, shown: list[Record]) -> Iterator[Block]:
    daily = stored.snapshot.tally("categories")["daily"]
    if not (timeline := timeline_of_categories(daily, stored.settings, stored.counted)):
        return
    timeline = timeline.steady
    keys = [Key(row["category"], palette.colour_of(place)) for place, row in enumerate(shown)]
    x = charts.dates(timeline.calendar.starts)
    lines = [charts.line(key.label, x, timeline.share(key.label), key.colour, ".1%") for key in keys]
    note = f"The share of all {stored.counted_noun} in each {timeline.calendar.each}.{timeline.caveat}"
    yield charts.over_time(
        timeline.calendar,
        lines,
        ".1~%",
        name="category_shares",
        title="Categories over time",
        note=note,
        legend=keys,
        span=7,
    )


def _table(stored: Stored, categories: list[Record]) -> Table:
    columns = {
        "category": Column("Category"),
        "size": stored.size_column,
        "share": Column("Share of all", wording.percent),
    }
    columns |= stored.tone_column | {"example": Column("Example", minor=True)}
    rows = [row | {"example": wording.clipped("".join(row["examples"][:1]), 160)} for row in categories]
    return table_of(rows, columns, name="categories", title="The categories side by side")
