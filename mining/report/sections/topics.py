"""The intertopic map, with each topic's terms ranked by relevance, as in Sievert and Shirley's LDAvis."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.relevance import RANKED_TERMS, USUAL_WEIGHT, WEIGHTS, relevance
from mining.algorithms.top import highest
from mining.report import charts, palette, wording
from mining.report.blocks import (
    Block,
    Chart,
    Column,
    Json,
    Key,
    Panel,
    Panels,
    Record,
    Section,
    Slider,
    Table,
    details,
    table_of,
)
from mining.report.stored import Stored
from mining.report.timeline import timeline_of_topics

_EXAMPLES = 3
_WIDEST_CIRCLE = 48  # pixels
_CLOSEST_CENTRES = 0.085  # of the map's width
_NUDGES = 40
_PER_WORDS = 10_000
_SMALLEST = 1e-12


def build(stored: Stored) -> Section:
    topics = sorted(stored.rows("topics"), key=lambda topic: -topic["share"])
    if not any(topic["share"] for topic in topics):
        return Section("topics", "Topics", ["No text has a usable term, so there are no topics."], [])
    panels = [
        Panel(
            topic["topic"],
            _name(topic),
            f"{wording.percent(topic['share'])} of the average text, and the main topic of "
            f"{wording.counted(topic['size'], stored.noun)}.",
            [wording.clipped(text) for text in topic["examples"][:_EXAMPLES]],
        )
        for topic in topics
    ]
    blocks: list[Block] = [
        Slider(control="relevance", label="Relevance, λ =", value=USUAL_WEIGHT, ends=("Exclusive", "Frequent")),
        _map(stored, topics),
        _terms(stored, topics),
        Panels(title="Chosen topic", follows="topic", panels=panels, span=3),
        *_over_time(stored, topics),
        *details([_table(topics)]),
    ]
    findings = [
        f"The largest of {wording.counted(len(topics), 'topics')} is {wording.quoted(topics[0]['label'])}, with "
        f"{wording.percent(topics[0]['share'])} of the average text that has a usable term.",
        f"A {stored.noun.removesuffix('s')} belongs to one cluster, but can mix several topics.",
    ]
    return Section("topics", "Topics", findings, blocks)


def _name(topic: Record) -> str:
    return f"{topic['topic']} · {wording.clipped(topic['label'], 120)}"


def _nudged_apart(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Alike topics often fall on one spot, where only one could be seen or chosen."""
    least = min(_CLOSEST_CENTRES, 0.5 / len(points) ** 0.5) * (np.ptp(points, axis=0).max() or 1)
    turns = np.arange(len(points))
    points = points + least / 1000 * np.column_stack([np.cos(turns), np.sin(turns)])  # gives equal ones a direction
    for _ in range(_NUDGES):
        offsets = points[:, None] - points
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        points += (offsets / (distances + _SMALLEST) * np.maximum(least - distances, 0)).sum(axis=1) / 3
    return np.asarray(points)


def _map(stored: Stored, topics: list[Record]) -> Chart:
    places = {row["topic"]: row for row in stored.rows("topic_map")}
    points = np.array([[places[topic["topic"]][axis] for axis in "xy"] for topic in topics])
    x, y = map(charts.numbers, _nudged_apart(points).T)
    widest = min(_WIDEST_CIRCLE, 180 * topics[0]["share"] ** 0.5)
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "customdata": [topic["topic"] for topic in topics],
        "marker": {
            "color": palette.ACCENT,
            "opacity": 0.3,
            "size": [round(widest * (topic["share"] / (topics[0]["share"] or 1)) ** 0.5, 1) for topic in topics],
            "line": {"color": palette.INK, "width": 1},
        },
        "selected": {"marker": {"color": palette.NEGATIVE, "opacity": 0.75}},
        "unselected": {"marker": {"opacity": 0.3}},
    } | charts.hovering(charts.tooltip(_name(topic), wording.percent(topic["share"])) for topic in topics)
    centred: Json = {"yanchor": "middle", "yshift": 0, "bgcolor": palette.CLEAR, "borderpad": 0}
    labels = [charts.label(str(topic["topic"]), *at, **centred) for topic, *at in zip(topics, x, y, strict=True)]
    axis = {"showticklabels": False, "showgrid": False, "zerolinecolor": palette.RULE}
    return Chart(
        name="topic_map",
        title="Intertopic map",
        note="Area is share. Alike topics lie near, nudged apart if they coincide.",
        data=[trace],
        layout={"xaxis": axis, "yaxis": axis | {"scaleanchor": "x"}, "annotations": labels},
        height=480,
        picks="topic",
        span=5,
    )


def _shares_of_terms(stored: Stored) -> NDArray[np.float64]:
    """Each topic's part of all uses of terms: the weights by which its probabilities add up to the overall ones.

    Its share of the average text is another figure, since texts differ in length.
    """
    ranked, model = stored.table("topic_terms"), stored.table("term_topics")
    lists = model["probabilities"].take(pc.index_in(ranked["term"], model["term"]))
    within = np.asarray(pc.list_flatten(lists), np.float64).reshape(len(ranked), -1)
    overall = np.asarray(ranked["overall_probability"], np.float64)
    return np.asarray(np.linalg.lstsq(within / overall[:, None], np.ones(len(ranked)))[0])


def _terms(stored: Stored, topics: list[Record]) -> Chart:
    terms, shares = stored.rows_by("topic_terms", "topic"), _shares_of_terms(stored)
    cases, orders = {}, {}
    for topic in topics:
        rows = terms[topic["topic"]]
        within, overall = (np.array([row[name] for row in rows]) for name in ("probability", "overall_probability"))
        names = charts.ticks(row["term"] for row in rows)
        own = np.minimum(within * shares[topic["topic"]], overall)  # but for rounding, it is never more
        cases[topic["topic"]] = [{"y": names, "x": charts.numbers(uses * _PER_WORDS, 2)} for uses in (overall, own)]
        orders[topic["topic"]] = {
            f"{weight:g}": highest(relevance(within, overall, weight), RANKED_TERMS).tolist() for weight in WEIGHTS
        }
    keys = [Key("In all texts", palette.PALE), Key("In this topic", palette.NEGATIVE)]
    first = topics[0]["topic"]
    order = orders[first][f"{USUAL_WEIGHT:g}"]
    return Chart(
        name="topic_terms",
        title="Most relevant terms",
        note=f"Estimated uses in every {_PER_WORDS:,} terms of the whole corpus.",
        data=[
            _bars(key) | {axis: [values[place] for place in order] for axis, values in case.items()}
            for key, case in zip(keys, cases[first], strict=True)
        ],
        layout={"barmode": "overlay", "bargap": 0.25, "yaxis": charts.rows_axis()},
        height=520,
        legend=keys,
        follows="topic",
        cases=cases,
        rankings={"control": "relevance", "orders": orders},
        span=4,
    )


def _bars(key: Key) -> Json:
    hover = "%{y}<br>%{fullData.name}: %{x:,.2~f}<extra></extra>"
    return {
        "type": "bar",
        "orientation": "h",
        "name": key.label,
        "marker": {"color": key.colour},
        "hovertemplate": hover,
    }


def _over_time(stored: Stored, topics: list[Record]) -> Iterator[Block]:
    if not (timeline := timeline_of_topics(stored.table("topic_trends"), stored.counted)):
        return
    timeline, x = timeline.steady, charts.dates(timeline.steady.calendar.starts)
    yield charts.over_time(
        timeline.calendar,
        [charts.line("Share", x, timeline.share(topics[0]["topic"]), palette.NEGATIVE, ".1%")],
        ".1~%",
        name="topic_share",
        title="The chosen topic over time",
        note=f"Its share of the average text in each {timeline.calendar.each}.{timeline.caveat}",
        height=200,
        follows="topic",
        cases={topic["topic"]: [{"y": charts.numbers(timeline.share(topic["topic"]))}] for topic in topics},
    )


def _table(topics: list[Record]) -> Table:
    columns = {
        "name": Column("Topic"),
        "share": Column("Share", wording.percent),
        "coherence": Column("Coherence", lambda npmi: wording.decimal(npmi, 3)),
        "terms": Column("Likeliest terms", minor=True),
    }
    rows = [
        row | {"name": _name(row), "terms": ", ".join(row["terms"]), "picks": ("topic", row["topic"])} for row in topics
    ]
    note = "Coherence (NPMI, from −1 to 1) is higher when a topic’s terms tend to occur together."
    return table_of(rows, columns, name="topics", title="The topics side by side", note=note)
