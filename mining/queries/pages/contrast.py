"""A contrast as a report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mining.queries.pages import byline, grouped_bars
from mining.report import charts, palette, wording
from mining.report.blocks import (
    Block,
    Chart,
    Column,
    Key,
    MarkedPiece,
    Quote,
    Quotes,
    Record,
    Row,
    Section,
    Table,
    table_of,
)
from mining.report.page import page_of

if TYPE_CHECKING:
    from mining.queries.contrast import Contrast, Findings

_MOST_THEMES = 8


def contrast_page(contrast: Contrast) -> str:
    sections = [_overview(contrast)]
    for number, name in enumerate(contrast.names):
        sections.append(_group(number, name, contrast.about(name)))
    method = [
        "Each group is compared with the others together.",
        "Shares are compared by the G-test with Yates's correction, and tones by Welch's t-test.",
        "A difference is listed if its p is under 0.01 after Benjamini and Hochberg's correction for many tests.",
    ]
    sections.append(Section("method", "Method", method + contrast.notices, []))
    names = wording.listed(wording.clipped(name, 40) for name in contrast.names)
    title = f"{names} compared" if len(contrast.names) <= 3 else f"A contrast by {contrast.by}"
    return page_of(title, byline(contrast.snapshot, contrast.selection), sections)


def _overview(contrast: Contrast) -> Section:
    groups, findings = contrast.tables["groups"].to_pylist(), []
    for row in groups:
        found = contrast.about(row["group"])
        claims = list(map(_coverage, found.themes[:1]))
        if terms := [wording.quoted(word["term"]) for word in (found.words + found.phrases)[:3]]:
            claims.append(f"says {wording.listed(terms)} more")
        if row["is_significant"]:
            claims.append(f"is more {'positive' if row['difference'] > 0 else 'negative'} in tone")
        if claims and len(groups) <= 4:
            findings.append(f"{row['group']} {'; '.join(claims)}.")
    if not any(row["is_significant"] or contrast.about(row["group"]).has_differences for row in groups):
        findings.append("The groups show no significant difference.")
    columns = [Column(contrast.by.capitalize()), Column("Rows", wording.count), Column("Counted", wording.count)]
    cells = [Row([row["group"], row["rows"], row["counted"]]) for row in groups]
    note = "Shares and tones go by the counted rows."
    blocks: list[Block] = [Table(name="groups", title="The groups", note=note, columns=columns, rows=cells, span=5)]
    if scored := [row for row in groups if row["low"] is not None]:
        blocks.append(_tone_chart(scored))
    return Section("overview", "Overview", findings, blocks)


def _coverage(theme: Record) -> str:
    """Where the others have no row, the ratio is only a stand-in."""
    name = wording.quoted(theme["theme"])
    return f"covers {name} {wording.times(theme['ratio'])} as much" if theme["other_rows"] else f"alone covers {name}"


def _tone_chart(groups: list[Record]) -> Chart:
    trace = {
        "type": "scatter",
        "mode": "markers",
        "y": charts.ticks(row["group"] for row in groups),
        "x": charts.numbers([row["tone"] for row in groups]),
        "error_x": {"array": charts.numbers([row["high"] - row["tone"] for row in groups]), "color": palette.MUTED},
        "marker": {"size": 9, "color": [palette.colour_of(number) for number in range(len(groups))]},
        **charts.hovering(charts.tooltip(row["group"], _interval(row["low"], row["high"])) for row in groups),
    }
    layout = {"xaxis": {"rangemode": "tozero"}, "yaxis": charts.rows_axis()}
    note = "Mean tone, from −1 to 1, with its 95% interval."
    return Chart(
        name="tone", title="Tone", note=note, data=[trace], layout=layout, height=30 * len(groups) + 50, span=7
    )


def _group(number: int, name: str, found: Findings) -> Section:
    blocks: list[Block] = []
    if themes := found.themes[:_MOST_THEMES]:
        sides = [(name, "share", palette.colour_of(number)), ("The others", "other_share", palette.PALE)]
        labels = [row["theme"] for row in themes]
        traces = [charts.bars(labels, [row[share] for row in themes], colour, ".1%") for _, share, colour in sides]
        legend = [Key(label, colour) for label, _, colour in sides]
        note = "Each theme's share of the rows, the largest ratio first."
        blocks.append(grouped_bars(traces, name=f"themes-{number}", title="Covers more", note=note, legend=legend))
    blocks += [_word_table(number, rows) for rows in (found.words, found.phrases) if rows]
    if found.tones:
        blocks.append(_tone_table(number, found.tones))
    quotes = [
        Quote([MarkedPiece(wording.clipped(row["text"]))], str(row["date"] or ""), row["term"] or "")
        for row in found.examples
    ]
    blocks.append(Quotes(title="Example headlines", quotes=quotes))
    findings = [] if found.has_differences else ["No significant difference in themes, words or their tone."]
    return Section(f"group-{number}", wording.clipped(name, 40), findings, blocks)


def _word_table(number: int, words: list[Record]) -> Table:
    kind = words[0]["kind"]
    columns = {
        "term": Column(kind.capitalize()),
        "rows": Column("Rows", wording.count, minor=True),
        "share": Column("Share", wording.fine_percent),
        "other_share": Column("Others' share", wording.fine_percent),
        "ratio": Column("Ratio", wording.times),
        "p_adjusted": Column("Adjusted p", wording.p_value, minor=True),
    }
    rows = [row if row["other_rows"] else row | {"ratio": None} for row in words]
    note = "The share of rows that have it, here and in the others. The surest differences come first."
    return table_of(rows, columns, name=f"{kind}s-{number}", title=f"Distinctive {kind}s", note=note, span=6)


def _tone_table(number: int, tones: list[Record]) -> Table:
    columns = {
        "theme": Column("Theme"),
        "rows": Column("Rows", wording.count, minor=True),
        "tone": Column("Tone", wording.signed),
        "difference": Column("Less the others'", wording.signed),
        "interval": Column("95% interval"),
        "p_adjusted": Column("Adjusted p", wording.p_value, minor=True),
    }
    rows = [row | {"interval": _interval(row["difference_low"], row["difference_high"])} for row in tones]
    note = "Themes in which this group's tone differs from the others' tone in the same theme."
    return table_of(rows, columns, name=f"tone-{number}", title="Tone within a theme", note=note)


def _interval(low: float, high: float) -> str:
    return f"{wording.signed(low, 3)} to {wording.signed(high, 3)}"
