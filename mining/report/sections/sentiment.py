"""VADER beside TextBlob: overall, over time, by cluster and by a kept column."""

from __future__ import annotations

from collections.abc import Iterator

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, Json, Key, Row, Section, Table
from mining.report.histograms import histogram
from mining.report.stored import Cluster, Stored
from mining.report.timeline import Timeline
from mining.report.tone import METHODS
from mining.text.sentiment_labels import LABELS

_COLOURS = dict(zip(LABELS, (palette.NEGATIVE, palette.PALE, palette.POSITIVE), strict=True))
_MEASURES = {"vader": "vader_compound", "textblob": "polarity"}
_LINES = {"vader": (palette.INK, "solid"), "textblob": ("#8b94a1", "dot")}
_MOST_CLUSTERS = 24
_MOST_KEPT_VALUES = 100
_CLEAR_LEAD = 1.2  # the ratio of negative to positive texts, or its inverse, at which the tone is said to lean


def build(stored: Stored) -> Section | None:
    if not stored.has("sentiment"):
        return None
    tones = stored.tones["vader"]
    ranked = sorted((each for each in stored.clusters.values() if each.size), key=lambda each: tones[each.id].mean)
    blocks: list[Block] = [_balance(stored), *_distributions(stored)]
    if stored.timeline:
        blocks.append(_over_time(stored, stored.timeline.steady))
    if len(ranked) > 1:
        blocks += [_by_cluster(stored, ranked, method) for method in METHODS]
    blocks += [*_extremes(stored), *_by_kept_column(stored)]
    return Section("sentiment", "Sentiment", list(_findings(stored, ranked)), blocks, "Mood")


def _findings(stored: Stored, ranked: list[Cluster]) -> Iterator[str]:
    vader, textblob = stored.tones["vader"], stored.tones["textblob"][None]
    negative, positive = vader[None].share("negative"), vader[None].share("positive")
    verdict, chance = "has no clear lean", 2 * ((negative + positive) / max(vader[None].counts.total(), 1)) ** 0.5
    if abs(negative - positive) > chance and max(negative, positive) > _CLEAR_LEAD * min(negative, positive):
        verdict = "leans negative" if negative > positive else "leans positive"
    yield (
        f"The wording {verdict}: VADER rates {wording.percent(negative)} of {stored.counted_noun} negative and "
        f"{wording.percent(positive)} positive."
    )
    yield (
        f"TextBlob, with a different word list, rates {wording.percent(textblob.share('negative'))} negative and "
        f"{wording.percent(textblob.share('positive'))} positive. Both judge the words, not whether the news is good."
    )
    if ranked and vader[ranked[0].id].mean < vader[ranked[-1].id].mean:
        lowest, highest = (
            f"{wording.quoted(each.label)} ({wording.signed(vader[each.id].mean)})" for each in (ranked[0], ranked[-1])
        )
        yield f"By VADER’s mean score, the lowest theme is {lowest} and the highest is {highest}."


def _balance(stored: Stored) -> Chart:
    def shares(label: str, cluster: int | None) -> Json:
        tones = [stored.tones[method][cluster] for method in METHODS]
        return {"x": charts.numbers([tone.share(label) for tone in tones], 6)}

    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label,
            "y": list(METHODS.values()),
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
        note=f"The share of {stored.counted_noun} that each method puts in each class.",
        data=data,
        layout=layout,
        height=110,
        legend=[Key(label.capitalize(), colour) for label, colour in _COLOURS.items()],
        follows="cluster",
        cases={cluster: [shares(label, cluster) for label in LABELS] for cluster in stored.clusters},
    )


def _distributions(stored: Stored) -> Iterator[Block]:
    bins = stored.rows_by("histograms", "measure")
    for method, measure in _MEASURES.items():
        if bins[measure]:
            colours = [palette.colour_of_sign(row["low"]) for row in bins[measure]]
            chart = histogram(
                bins[measure],
                "Score, from negative to positive",
                colours,
                name=f"histogram_{method}",
                title=f"{METHODS[method]} scores",
                note=f"How many {stored.noun} have each score. Scores of 0 are in the grey bar.",
                span=6,
            )
            chart.layout["xaxis"]["range"] = [-1.05, 1.1]
            yield chart


def _over_time(stored: Stored, timeline: Timeline) -> Chart:
    x = charts.dates(timeline.solid_starts)
    return Chart(
        name="sentiment_over_time",
        title="Tone over time",
        note=f"The mean score in each {timeline.calendar.each}, on a scale from −1 to +1.{timeline.caveat}",
        data=[
            charts.line(METHODS[method], x, timeline.mean(method), colour, "+.3f", dash)
            for method, (colour, dash) in _LINES.items()
        ],
        layout={"xaxis": charts.time_axis(timeline.calendar), "yaxis": {"rangemode": "tozero", "tickformat": ".3~f"}},
        legend=[Key("VADER", _LINES["vader"][0]), Key("TextBlob (dotted)", _LINES["textblob"][0])],
        follows="cluster",
        cases={
            cluster: [{"y": charts.numbers(timeline.mean(method, cluster), 3)} for method in METHODS]
            for cluster in stored.clusters
        },
    )


def _by_cluster(stored: Stored, ranked: list[Cluster], method: str) -> Chart:
    half = _MOST_CLUSTERS // 2
    shown = ranked if len(ranked) <= _MOST_CLUSTERS else ranked[:half] + ranked[-half:]
    means = [stored.tones[method][cluster.id].mean for cluster in shown]
    trace = charts.bars([each.name for each in shown], means, [each.colour for each in shown], "+.2f")
    figures = {"text": list(map(wording.signed, means)), "texttemplate": "%{text}"}
    which = "each cluster" if shown == ranked else f"the {half} lowest and {half} highest clusters"
    chart = charts.bar_chart(
        trace | figures | {"customdata": [cluster.id for cluster in shown]},
        name=f"{method}_by_cluster",
        title=f"{METHODS[method]} by cluster",
        note=f"The mean score of {which}." if method == "vader" else "The same clusters, on the same scale.",
        picks="cluster",
        span=6,
    )
    every = [0, *(tones[cluster.id].mean for tones in stored.tones.values() for cluster in shown)]
    chart.layout["xaxis"], chart.narrow["xaxis"] = _score_axis(every, 0.2), _score_axis(every, 0.6)
    return chart


def _score_axis(scores: list[float], spare: float) -> Json:
    """`spare` is the room for the figure at the end of a negative bar, as a part of the scores' range."""
    low, high = min(scores), max(scores)
    width = high - low or 1
    extent = [low - spare * width * (low < 0), high + 0.1 * width]
    return {"range": extent, "showticklabels": False, "showgrid": False}


def _extremes(stored: Stored) -> Iterator[Block]:
    extremes, is_dated = stored.rows_by("extremes", "kind"), stored.manifest.first_date is not None
    columns = [Column("Text"), Column("Score", wording.signed), Column("Date", wording.short_day, minor=True)]
    for label in ("negative", "positive"):
        if rows := extremes[f"most_{label}"]:
            yield Table(
                name=f"most_{label}",
                title=f"Most {label} {stored.noun}",
                note="By VADER’s score.",
                columns=columns[: 2 + is_dated],
                rows=[
                    Row([wording.clipped(row["text"], 160), row["value"], row["date"]][: 2 + is_dated]) for row in rows
                ],
                span=6,
            )


def _by_kept_column(stored: Stored) -> Iterator[Block]:
    for number, (column, values) in enumerate(stored.rows_by("kept_sentiment", "column").items()):
        name = wording.clipped(column, 40)
        which = f"the {_MOST_KEPT_VALUES} commonest values" if len(values) > _MOST_KEPT_VALUES else "each value"
        yield Table(
            name=f"kept_{number}",
            title=f"Tone by {name}",
            note=f"The mean score for {which}.",
            columns=[
                Column(name),
                Column(stored.noun.capitalize(), wording.count),
                *(Column(method, lambda mean: wording.signed(mean, 3)) for method in METHODS.values()),
            ],
            rows=[
                Row(
                    [wording.clipped(row["value"] or "(none)", 80), row["rows"], row["vader_compound"], row["polarity"]]
                )
                for row in values[:_MOST_KEPT_VALUES]
            ],
            span=6,
        )
