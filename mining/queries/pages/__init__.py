"""Answers as pages, made of the report's blocks."""

from __future__ import annotations

from typing import Any

from mining.report import charts, wording
from mining.report.blocks import Chart, Json
from mining.selection import Selection
from mining.store.commits import Snapshot

_ROW_HEIGHT = 22


def byline(snapshot: Snapshot, selection: Selection) -> str:
    manifest = snapshot.manifest
    dates = f", {manifest.first_date} to {manifest.last_date}" if manifest.first_date else ""
    corpus = f"a corpus of {wording.counted(manifest.counts.documents, 'rows')}{dates}"
    return f"Rows {selection}, in {corpus}" if selection else f"From {corpus}"


def grouped_bars(traces: list[Json], **fields: Any) -> Chart:
    layout = {"xaxis": {"visible": False}, "yaxis": charts.rows_axis(), "bargap": 0.3, "margin": {"r": 56}}
    height = max(_ROW_HEIGHT, 15 * len(traces) + 6) * max(len(traces[0]["y"]), 2) + 20
    return Chart(data=traces, layout=layout | {"showlegend": False}, height=height, **fields)
