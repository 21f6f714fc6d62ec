"""Tone, beside VADER and TextBlob: overall, over time, by cluster and by a kept column."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from mining.algorithms.tones import Tone
from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, Json, Key, Section, details, table_of
from mining.report.histograms import histogram
from mining.report.stored import ShownCluster, Stored
from mining.report.timeline import ShownTimeline
from mining.text.sentiment_labels import LABELS, METHODS

_COLOURS = dict(zip(LABELS, (palette.NEGATIVE, palette.PALE, palette.POSITIVE), strict=True))
_LINES = ((palette.INK, "solid"), ("#8b94a1", "dot"))
_MOST_CLUSTERS = 24
_MOST_KEPT_VALUES = 100
_CLEAR_LEAD = 1.2  # the ratio of negative to positive texts, or its inverse, at which the tone is said to lean


def build(stored: Stored) -> Section | None:
    if not stored.tones:
        return None
    tones = stored.tone
    ranked = sorted(
        (each for each in stored.clusters.values() if tones[each.id].counts.total()),
        key=lambda each: tones[each.id].mean,
    )
    blocks: list[Block] = [_balance(stored)]
    if stored.timeline:
        blocks.append(_over_time(stored, stored.timeline.steady))
    if len(ranked) > 1:
        blocks += [_by_cluster(stored, ranked, method) for method in _compared(stored)]
    blocks += details([*_extremes(stored), *_distributions(stored), *_by_kept_column(stored)])
    by_cluster = {each.id: _of_cluster(stored, each) for each in stored.clusters.values()}
    return Section("sentiment", "Sentiment", list(_findings(stored, ranked)), blocks, "Tone", by_cluster)


def _lean(stored: Stored, tone: Tone, where: str = "") -> str:
    if not tone.counts.total():
        return f"No text{where} could be scored."
    negative, positive = tone.share("negative"), tone.share("positive")
    verdict, chance = "has no clear lean", 2 * ((negative + positive) / tone.counts.total()) ** 0.5
    if abs(negative - positive) > chance and max(negative, positive) > _CLEAR_LEAD * min(negative, positive):
        verdict = "leans negative" if negative > positive else "leans positive"
    bad, good, base = wording.percent(negative), wording.percent(positive), stored.scored(tone)
    if "tone" in stored.tones:
        return f"The news{where} {verdict}: of {base}, {bad} read as bad news and {good} as good news."
    return f"The wording{where} {verdict}: of {base}, VADER rates {bad} negative and {good} positive."


def _of_cluster(stored: Stored, cluster: ShownCluster) -> list[str]:
    own, overall = stored.tone[cluster.id], wording.signed(stored.tone[None].mean)
    means = [f"Its mean score is {wording.signed(own.mean)}, against {overall} for all {stored.noun}."]
    return [_lean(stored, own, f" in {wording.quoted(cluster.label)}"), *(means if own.counts.total() else [])]


def _findings(stored: Stored, ranked: list[ShownCluster]) -> Iterator[str]:
    tone = stored.tone
    yield _lean(stored, tone[None])
    if ranked and tone[ranked[0].id].mean < tone[ranked[-1].id].mean:
        lowest, highest = (
            f"{wording.quoted(each.label)} ({wording.signed(tone[each.id].mean)})" for each in (ranked[0], ranked[-1])
        )
        yield f"By mean score, the lowest theme is {lowest} and the highest is {highest}."
    yield "VADER and TextBlob are general word lists. They judge the wording, not whether the news is good."


def _compared(stored: Stored) -> list[str]:
    """The leading method, and one to set beside it."""
    return list(stored.tones)[:2]


def _balance(stored: Stored) -> Chart:
    def shares(label: str, cluster: int | None) -> Json:
        tones = [by_cluster[cluster] for by_cluster in stored.tones.values()]
        return {"x": charts.numbers([tone.share(label) for tone in tones], 6)}

    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label,
            "y": [METHODS[method].title for method in stored.tones],
            "marker": {"color": colour},
            "texttemplate": "%{x:.1%}",
            "textposition": "inside",
            "textangle": 0,
            "insidetextanchor": "middle",
            "textfont": {"color": palette.INK if label == "neutral" else "white"},
            "hovertemplate": "%{y}: %{x:.1%} %{fullData.name}<extra></extra>",
        }
        | shares(label, None)
        for label, colour in _COLOURS.items()
    ]
    layout = {
        "barmode": "stack",
        "xaxis": {"visible": False, "range": [0, 1]},
        "yaxis": charts.rows_axis(),
        "uniformtext": {"mode": "hide", "minsize": 11},
    }
    return Chart(
        name="sentiment_balance",
        title="Negative, neutral or positive",
        note=f"The share of the {stored.counted_noun} scored that each method puts in each class.",
        data=data,
        layout=layout,
        height=30 + 40 * len(stored.tones),
        legend=[Key(label.capitalize(), colour) for label, colour in _COLOURS.items()],
        follows="cluster",
        cases={cluster: [shares(label, cluster) for label in LABELS] for cluster in stored.clusters},
    )


def _distributions(stored: Stored) -> Iterator[Block]:
    bins = stored.rows_by("histograms", "measure")
    for method in _compared(stored):
        if bins[measure := METHODS[method].column]:
            middles = np.array([(row["low"] + row["high"]) / 2 if row["low"] else 0 for row in bins[measure]])
            colours = list(map(palette.colour_of_sign, METHODS[method].signs(middles).tolist()))
            chart = histogram(
                bins[measure],
                "Score, from negative to positive",
                colours,
                name=f"histogram_{method}",
                title=f"{METHODS[method].title} scores",
                note=f"How many {stored.counted_noun} have each score. Grey bars are neutral.",
                span=6,
            )
            chart.layout["xaxis"]["range"] = [-1.05, 1.1]
            yield chart


def _over_time(stored: Stored, timeline: ShownTimeline) -> Chart:
    x, methods = charts.dates(timeline.calendar.starts), _compared(stored)
    first, second = (METHODS[method].title for method in methods)
    lines = [
        charts.line(METHODS[method].title, x, timeline.mean(method), colour, "+.3f", dash)
        for method, (colour, dash) in zip(methods, _LINES, strict=True)
    ]
    return charts.over_time(
        timeline.calendar,
        lines,
        ".3~f",
        name="sentiment_over_time",
        title="Tone over time",
        note=f"The mean score in each {timeline.calendar.each}, on a scale from −1 to +1.{timeline.caveat}",
        legend=[Key(first, _LINES[0][0]), Key(f"{second} (dotted)", _LINES[1][0])],
        follows="cluster",
        cases={
            cluster: [{"y": charts.numbers(timeline.mean(method, cluster), 3)} for method in methods]
            for cluster in stored.clusters
        },
    )


def _by_cluster(stored: Stored, ranked: list[ShownCluster], method: str) -> Chart:
    half = _MOST_CLUSTERS // 2
    shown = ranked if len(ranked) <= _MOST_CLUSTERS else ranked[:half] + ranked[-half:]
    means = [stored.tones[method][cluster.id].mean for cluster in shown]
    trace = charts.score_bars([each.name for each in shown], means, [each.colour for each in shown])
    which = "each cluster" if shown == ranked else f"the {half} lowest and {half} highest clusters"
    return charts.score_chart(
        trace | {"customdata": [cluster.id for cluster in shown]},
        [stored.tones[each][cluster.id].mean for each in _compared(stored) for cluster in shown],
        name=f"{method}_by_cluster",
        title=f"{METHODS[method].title} by cluster",
        note=f"The mean score of {which}."
        if method == _compared(stored)[0]
        else "The same clusters, on the same scale.",
        picks="cluster",
        span=6,
    )


def _extremes(stored: Stored) -> Iterator[Block]:
    extremes, columns = (
        stored.rows_by("extremes", "kind"),
        {"text": Column("Text"), "value": Column("Score", wording.signed)},
    )
    if stored.manifest.first_date:
        columns["date"] = Column("Date", wording.short_day, minor=True)
    note = "By tone." if "tone" in stored.tones else "By VADER’s score."
    for label in ("negative", "positive"):
        if rows := [row | {"text": wording.clipped(row["text"], 160)} for row in extremes[f"most_{label}"]]:
            yield table_of(rows, columns, name=f"most_{label}", title=f"Most {label} {stored.noun}", note=note, span=6)


def _by_kept_column(stored: Stored) -> Iterator[Block]:
    fine = partial(wording.signed, places=3)
    means = {METHODS[method].column: Column(METHODS[method].title, fine) for method in stored.tones}
    kept = stored.rows_by("kept_sentiment", "column")
    kept.pop("outlet", None)  # they have a section of their own
    for number, (column, values) in enumerate(kept.items()):
        name, is_cut = wording.clipped(column.rstrip("_"), 40), len(values) > _MOST_KEPT_VALUES
        yield table_of(
            [row | {"value": wording.clipped(row["value"] or "(none)", 80)} for row in values[:_MOST_KEPT_VALUES]],
            {"value": Column(name), "rows": stored.size_column} | means,
            name=f"kept_{number}",
            title=f"Tone by {name}",
            note=f"The mean score for {f'the {_MOST_KEPT_VALUES} commonest values' if is_cut else 'each value'}.",
            rest_in="kept_sentiment" if is_cut else "",
            span=6,
        )
