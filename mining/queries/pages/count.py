"""A count as charts and a table."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from mining.queries.pages import byline, grouped_bars
from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, Key, Record, Row, Section, Table
from mining.report.page import page_of

if TYPE_CHECKING:
    from mining.queries.counting import QueryCounts

_MOST_LINES = 8
_MOST_BARS = 18
_MOST_TABLE_ROWS = 5_000
_MEASURES = {  # a title, a d3 format and a note
    "share": ("Share of all rows", ".2%", "The matching rows as a share of all the rows there."),
    "rows": ("Rows", ",", "The matching rows, repeats included."),
    "tone": ("Tone", "+.2f", "The mean tone of the matching rows, from −1 to 1."),
}


def count_page(counts: QueryCounts) -> str:
    rows = counts.table.to_pylist()
    measures = ["share"] * counts.has_shares + ["rows"] + ["tone"] * bool(counts.tone)
    draw = _lines if counts.period else _bars
    blocks: list[Block] = [draw(counts, rows, measure) for measure in measures] if counts.keys and rows else []
    texts = [name for name in counts.table.column_names if name in (*counts.keys, "label", "query")]
    numbers = {"rows": wording.count, "total": wording.count, "share": wording.fine_percent, "tone": wording.signed}
    columns = {name: Column(name.capitalize(), numbers.get(name)) for name in [*texts, *numbers]}
    cells = [Row([row[name] for name in columns]) for row in rows[:_MOST_TABLE_ROWS]]
    cut = f"These are the first {len(cells):,} of {len(rows):,} lines." * (len(cells) < len(rows))
    blocks.append(Table(name="counts", title="The figures", note=cut, columns=list(columns.values()), rows=cells))
    findings = [
        f"{series.reading or 'The selection'} matches {series.rows:,} of {counts.total:,} rows, "
        f"or {wording.fine_percent(series.rows / max(counts.total, 1))}."
        for series in counts.series
    ]
    title = wording.clipped(" · ".join(series.reading for series in counts.series) or "Rows", 120)
    by = f"By {wording.listed(counts.keys)}" if counts.keys else "In all"
    notes = ["A hollow point is a period that is counted only in part."] * counts.has_partial_period + counts.notes
    return page_of(title, byline(counts.snapshot, counts.selection), [Section("count", by, findings + notes, blocks)])


def _name(row: Record, keys: list[str]) -> str:
    return " · ".join("(none)" if row[key] is None else str(row[key]) for key in keys if key in row)


def _lines(counts: QueryCounts, rows: list[Record], measure: str) -> Chart:
    title, form, note = _MEASURES[measure]
    keys = [key for key in counts.keys if key != counts.period] + ["label", "query"]
    series = defaultdict(list)
    for row in rows:
        if row[counts.period] is not None:
            series[_name(row, keys) or title].append(row)
    largest = sorted(series, key=lambda name: -sum(row["rows"] for row in series[name]))[:_MOST_LINES]
    traces, legend = [], []
    for number, name in enumerate(name for name in series if name in largest):
        points, colour = series[name], palette.colour_of(number)
        values = [float("nan") if row[measure] is None else row[measure] for row in points]
        trace = charts.line(name, [row[counts.period] for row in points], values, colour, form, places=7)
        marker = {
            "symbol": ["circle" if row["is_complete"] else "circle-open" for row in points],
            "size": [5 if row["is_complete"] else 9 for row in points],
            "opacity": 1,
        }
        traces.append(trace | {"marker": marker})
        legend.append(Key(name, colour))
    is_yearly = counts.groupings[counts.period].unit == "year"
    layout = {
        "xaxis": {
            "type": "category" if is_yearly else "date",
            "categoryorder": "category ascending",
            "showgrid": False,
        },
        "yaxis": {"tickformat": ".2~%" if measure == "share" else form, "rangemode": "tozero"},
        "showlegend": False,
    }
    note += f" These are the {len(largest)} largest of {len(series):,} series." * (len(largest) < len(series))
    return Chart(name=measure, title=title, note=note, data=traces, layout=layout, legend=legend * (len(legend) > 1))


def _bars(counts: QueryCounts, rows: list[Record], measure: str) -> Chart:
    title, form, note = _MEASURES[measure]
    width = len(counts.series)
    groups = [rows[start : start + width] for start in range(0, len(rows), width)]
    filled = [group for group in groups if any(row["rows"] for row in group)] or groups
    shown = [row for group in filled[:_MOST_BARS] for row in group]
    names = [_name(row, [*counts.keys, "label"]) for row in shown[::width]]
    traces = [
        charts.bars(names, [row[measure] or 0 for row in shown[number::width]], palette.colour_of(number), form)
        for number in range(width)
    ]
    legend = [Key(series.reading, palette.colour_of(number)) for number, series in enumerate(counts.series)]
    note += f" These are {len(names)} of {len(groups):,} groups, the largest first." * (len(names) < len(groups))
    return grouped_bars(traces, name=measure, title=title, note=note, legend=legend * (width > 1))
