"""How each number of clusters fared, when a range was tried."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, Record, table_of
from mining.report.stored import Stored

_CURVES = {
    "wcss": ("Elbow curve", "The sum of squares within clusters. Past the bend, more clusters add little."),
    "silhouette": ("Silhouette", "How well the clusters are set apart from each other. Higher is better."),
    "npmi": ("Coherence", "How often a cluster’s top terms occur together (NPMI). Higher is better."),
}


def finding(stored: Stored) -> Iterator[str]:
    if len(tried := stored.rows("cluster_sweep")) > 1:
        chosen = _chosen(tried)
        score = "" if chosen["silhouette"] is None else f", with a silhouette of {_precise(chosen['silhouette'])}"
        yield f"From {tried[0]['k']} to {tried[-1]['k']} clusters were tried, and {chosen['k']} were chosen{score}."


def curves(stored: Stored) -> Iterator[Block]:
    tried = stored.rows("cluster_sweep")
    if len(tried) < 2:
        return
    ks, chosen = [row["k"] for row in tried], _chosen(tried)
    marker = {"type": "line", "x0": chosen["k"], "x1": chosen["k"], "yref": "paper", "y0": 0, "y1": 1}
    layout = {
        "xaxis": {"title": {"text": "Number of clusters, k"}, "showgrid": False, "dtick": -(-len(ks) // 8)},
        "shapes": [marker | {"line": {"color": palette.NEGATIVE, "width": 1, "dash": "dot"}}],
        "annotations": [
            charts.label(f"chosen: {chosen['k']}", chosen["k"], 1, ks.index(chosen["k"]) / (len(ks) - 1), yref="paper")
            | {"yshift": 0}
        ],
        "margin": {"t": 24},
    }
    for measure, (title, note) in _CURVES.items():
        curve = charts.line(title, ks, [row[measure] for row in tried], palette.ACCENT, ",.5~f", places=6)
        yield Chart(name=f"sweep_{measure}", title=title, note=note, data=[curve], layout=layout, height=240, span=4)


def choice(stored: Stored) -> Iterator[Block]:
    tried = stored.rows("cluster_sweep")
    if len(tried) < 2:
        return
    fine = partial(wording.decimal, places=3)
    columns = {
        "k": Column("k", wording.count),
        "wcss": Column("Sum of squares", wording.decimal, minor=True),
        "silhouette": Column("Silhouette", _precise),
        "ratio": Column("Distance ratio", fine, minor=True),
        "npmi": Column("Coherence", fine),
        "largest_share": Column("Largest, of clustered", wording.percent),
    }
    rows = [row | {"is_marked": row["chosen"]} for row in tried]
    yield table_of(
        rows, columns, name="sweep", title="Choosing k", note=f"{_chosen(tried)['reason']} Its row is in bold."
    )


def _chosen(tried: list[Record]) -> Record:
    return next(row for row in tried if row["chosen"])


def _precise(silhouette: float) -> str:
    """Real headlines score about 0.01, and the choice turns on 3% of that."""
    return wording.decimal(silhouette, 5)
