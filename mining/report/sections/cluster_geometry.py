"""The map of documents, the similarity of clusters and the two dendrograms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Json, Record
from mining.report.stored import Stored

_MOST_IN_HEATMAP = 24
_MOST_WITH_FIGURES = 8
_MOST_LABELS = 24
_LONGEST_ON_MAP = 160
_HIDDEN_AXIS = {"visible": False}


def likenesses(stored: Stored) -> Iterator[Block]:
    if len(stored.clusters) > 1:
        yield _heatmap(stored)
        leaves = [stored.clusters[row["cluster"]].name for row in stored.rows("cluster_tree") if row["left"] is None]
        note = "Clusters that join further to the left are more alike."
        yield _tree(
            stored.rows("cluster_tree"), leaves, name="cluster_tree", title="Family tree of clusters", note=note
        )
    nodes = stored.rows("term_tree")
    if len(stored.clusters) > 1 and len(nodes) > 1:
        note = "Terms that spread alike over the clusters join first. A dot is a term’s main cluster."
        leaves = [row["label"] for row in nodes if row["left"] is None]
        yield _tree(nodes, leaves, name="term_tree", title="Family tree of terms", note=note)


def closest_pair(stored: Stored) -> Iterator[str]:
    ids = list(stored.clusters)
    similarity = np.triu(_similarity(stored, ids), 1)
    if len(ids) > 2 and similarity.any():
        pair = [stored.clusters[ids[place]].label for place in np.unravel_index(similarity.argmax(), similarity.shape)]
        yield f"The two most alike are {wording.listed(map(wording.quoted, pair))}."


def document_map(stored: Stored) -> Chart:
    points, clusters = stored.rows_by("cluster_map", "kind"), stored.clusters
    texts = points["document"]
    names = {each.id: charts.tooltip(f"Cluster {each.name}") for each in clusters.values()}
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": charts.numbers([row["x"] for row in texts]),
        "y": charts.numbers([row["y"] for row in texts]),
        "customdata": [row["cluster"] for row in texts],
        "marker": {
            "color": [clusters[row["cluster"]].colour for row in texts],
            "size": 6 if len(texts) > 300 else 9,
            "opacity": 0.75,
        },
        "unselected": {"marker": {"color": palette.PALE, "opacity": 0.3}},
    } | charts.hovering(
        f"{charts.tooltip(wording.clipped(row['text'], _LONGEST_ON_MAP))}<br>{names[row['cluster']]}" for row in texts
    )
    left, right = min(trace["x"], default=0), max(trace["x"], default=0)
    named = sorted(points["centre"], key=lambda row: -clusters[row["cluster"]].size)[:_MOST_LABELS]
    labels = [
        charts.label(clusters[row["cluster"]].name, row["x"], row["y"], (row["x"] - left) / (right - left or 1))
        | {"name": str(row["cluster"])}
        for row in named
    ]
    layout: Json = {"xaxis": _HIDDEN_AXIS, "yaxis": _HIDDEN_AXIS, "annotations": labels}
    note = f"{wording.counted(len(texts), 'dots')}, each a text in its cluster’s colour."
    if stored.manifest.settings.get("projection") == "islands":
        note += " The gaps between clusters are drawn on purpose, and do not show how distinct they are."
    note += " Point at one to read it, or choose it to show its cluster."
    if "z" in stored.table("cluster_map").column_names:
        depths = {"depths": texts, "label_depths": named}
        layout["meta"] = {name: charts.numbers([row["z"] for row in rows]) for name, rows in depths.items()}
        note += " Drag the map, or use the arrow keys, to turn it in three dimensions."
    return Chart(
        name="cluster_map",
        title=f"Map of {stored.noun}",
        note=note,
        data=[trace],
        layout=layout,
        height=480 if len(texts) > 50 else 280,
        picks="cluster",
    )


def _similarity(stored: Stored, ids: list[int]) -> NDArray[np.float64]:
    table = stored.table("cluster_similarity")
    known = np.array(sorted(stored.clusters))
    matrix = np.zeros((len(known), len(known)))
    matrix[known.searchsorted(table["cluster"]), known.searchsorted(table["other"])] = table["similarity"]
    return matrix[np.ix_(known.searchsorted(ids), known.searchsorted(ids))]


def _heatmap(stored: Stored) -> Chart:
    largest = list(stored.clusters)[:_MOST_IN_HEATMAP]
    leaves = sorted(
        (row for row in stored.rows("cluster_tree") if row["left"] is None), key=lambda row: row["position"]
    )
    ids = [row["cluster"] for row in leaves if row["cluster"] in largest]
    similarity = _similarity(stored, ids)
    np.fill_diagonal(similarity, np.nan)
    names = charts.ticks(stored.clusters[cluster].name for cluster in ids)
    trace: Json = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": [charts.numbers(row, 3) for row in similarity],
        "zmin": 0,
        "zmax": max(float(np.nanmax(similarity)), 0.1),
        "colorscale": [[0, "#f1f4f8"], [1, "#1f4468"]],
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "textfont": {"size": 11},
        "colorbar": {"thickness": 8, "len": 0.6, "outlinewidth": 0, "xpad": 4, "nticks": 5, "tickfont": {"size": 10}},
        "hovertemplate": "%{y}<br>%{x}<br>Similarity %{z:.3f}<extra></extra>",
    }
    if len(ids) <= _MOST_WITH_FIGURES:
        trace |= {"texttemplate": "%{text}", "text": [[_figure(value) for value in row] for row in trace["z"]]}
    numbered = {"type": "category", "tickvals": names, "ticktext": list(map(str, ids)), "showgrid": False}
    numbered |= {"tickfont": {"size": 9}, "ticks": ""}
    which = f"the {len(ids)} largest clusters" if len(ids) < len(stored.clusters) else "clusters"
    return Chart(
        name="cluster_similarity",
        title="How alike the clusters are",
        note=f"The cosine similarity of {which}, from 0 to 1. Darker pairs are more alike. Columns are in the "
        "order of the rows.",
        data=[trace],
        layout={"xaxis": numbered | {"autotickangles": [0, -90]}, "yaxis": charts.rows_axis() | {"ticks": ""}},
        narrow={"yaxis": numbered | {"autorange": "reversed"}},
        height=min(480, 60 * len(ids) + 60),
        span=6,
    )


def _figure(similarity: float | None) -> str:
    return "" if similarity is None else f"{similarity:.2f}"


def _tree(nodes: list[Record], names: list[str], **fields: Any) -> Chart:
    leaves = nodes[: len(names)]
    heights: list[float | None] = []
    positions: list[float | None] = []
    for join in nodes[len(names) :]:
        left, right = nodes[join["left"]], nodes[join["right"]]
        heights += [left["height"], join["height"], join["height"], right["height"], None]
        positions += [left["position"], left["position"], right["position"], right["position"], None]
    branches = {
        "type": "scatter",
        "mode": "lines",
        "x": charts.numbers(heights),
        "y": charts.numbers(positions),
        "line": {"color": "#8b94a1", "width": 1},
        "hoverinfo": "skip",
    }
    dots: Json = {
        "type": "scatter",
        "mode": "markers",
        "x": [0] * len(leaves),
        "y": [leaf["position"] for leaf in leaves],
        "customdata": [leaf["cluster"] for leaf in leaves],
        "marker": {"color": [palette.colour_of(leaf["cluster"]) for leaf in leaves], "size": 9},
    } | charts.hovering(map(charts.tooltip, names))
    rows = {
        "tickvals": dots["y"],
        "ticktext": list(map(charts.tick, names)),
        "range": [len(leaves) - 0.4, -0.6],
        "showgrid": False,
        "zeroline": False,
        "tickfont": {"color": palette.INK, "size": 11},
    }
    distance: Json = {"title": {"text": "Ward distance"}, "showgrid": False, "zeroline": False}
    root = nodes[-1]["height"] or 1
    distance |= {"range": [-0.06 * root, 1.02 * root]}  # Plotly would end the axis on the last join, and halve its line
    height = max(15 * len(leaves), min(30 * len(leaves), 600)) + 60
    layout = {"xaxis": distance, "yaxis": rows}
    return Chart(data=[branches, dots], layout=layout, height=height, picks="cluster", span=6, **fields)
