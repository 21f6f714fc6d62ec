"""Charts of the `histograms` table."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median_low
from typing import Any

from mining.report import charts, palette, wording
from mining.report.blocks import Chart, Record

_WHOLE_MEASURES = ("words", "characters")


def histogram(bins: Sequence[Record], axis: str, colour: Any = palette.ACCENT, **fields: Any) -> Chart:
    """The outer bins, which stretch to take in outliers, are drawn as wide as the rest."""
    is_whole, total = bins[0]["measure"] in _WHOLE_MEASURES, sum(row["count"] for row in bins)
    width = median_low(row["high"] - row["low"] for row in bins)
    first = bins[0]["high"] - width / 2 - (0.5 if is_whole else 0)
    trace = {
        "type": "bar",
        "x": charts.numbers([first + place * width for place in range(len(bins))]),
        "y": [row["count"] for row in bins],
        "width": width * 0.88,
        "marker": {"color": colour},
    } | charts.hovering(
        charts.tooltip(_extent(row, is_whole), f"{row['count']:,} ({wording.percent(row['count'] / total)})")
        for row in bins
    )
    layout = {"xaxis": {"title": {"text": axis}, "zeroline": False}, "yaxis": count_axis(max(trace["y"]))}
    if is_whole and len(bins) * width < 8:
        layout["xaxis"]["dtick"] = 1
    return Chart(data=[trace], layout=layout, height=220, **fields)


def count_axis(highest: float) -> dict[str, Any]:
    """Without ticks at halves."""
    return {"rangemode": "tozero"} | ({"dtick": 1} if highest < 6 else {"nticks": 6})


def _extent(row: Record, is_whole: bool) -> str:
    if not is_whole:
        return f"{row['low']:g} to under {row['high']:g}"
    low, high = wording.count(row["low"]), wording.count(row["high"] - 1)
    return low if low == high else f"{low} to {high}"
