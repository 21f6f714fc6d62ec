"""How the clusters' shares moved, what burst, and the phrases that the user tracks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, Key, Row, Section, Table
from mining.report.sections import bursts
from mining.report.stored import ShownCluster, Stored
from mining.report.timeline import ShownTimeline

_MOST_LINES = len(palette.SERIES)
_PHRASE_COLOURS = (palette.INK, palette.NEGATIVE, *palette.SERIES[::2])
_STACKED_PERIODS = 80  # more than this, and the bands are too ragged to follow
_STANDARD_ERRORS = 3  # that a change must reach to be put into words


class Shift(NamedTuple):
    cluster: ShownCluster
    early: float
    late: float
    is_clear: bool


def build(stored: Stored) -> Section | None:
    if not stored.has("trends") or not stored.timeline:
        return None
    timeline = stored.timeline.steady
    shifts, halves = _shifts(stored, timeline)
    blocks: list[Block] = []
    if stored.clusters:
        blocks.append(_shares(stored, timeline.within(_STACKED_PERIODS)))
    if shifts:
        blocks.append(_shifts_table(shifts, halves, stored))
    blocks += bursts.blocks(stored, stored.timeline.calendar)
    if len(stored.table("tracked")):
        blocks.append(_tracked(stored, timeline))
    findings = [_biggest_burst(stored), *_movers(shifts, halves, stored.counted_noun)]
    return Section("trends", "Trends", findings, blocks, "Biggest burst" if stored.table("bursts") else "")


def _biggest_burst(stored: Stored) -> str:
    found = bursts.biggest_bursts(stored)
    if not found:
        return f"No phrase was unusually common in any {stored.unit}, against those before it."
    best = found[0]
    return (
        f"The sharpest burst was {wording.quoted(best['phrase'])} {wording.during(best['period'], stored.unit)}: "
        f"{bursts.against_expected(best, stored.counted_noun)}."
    )


def _shifts(stored: Stored, timeline: ShownTimeline) -> tuple[list[Shift], str]:
    """Each cluster's share of the earlier and the later half of the texts, the greatest rise first; and the divide."""
    texts = timeline.total("counted")
    middle = 1 + int(np.abs(texts.cumsum()[:-1] - texts.sum() / 2).argmin())
    before, after = texts[:middle].sum(), texts[middle:].sum()
    shifts = []
    for cluster in stored.clusters.values() if before and after else ():
        own = timeline.total("counted", cluster.id)
        early, late, overall = own[:middle].sum() / before, own[middle:].sum() / after, own.sum() / texts.sum()
        error = (overall * (1 - overall) * (1 / before + 1 / after)) ** 0.5
        shifts.append(Shift(cluster, early, late, abs(late - early) > _STANDARD_ERRORS * error))
    divide = wording.period(timeline.calendar.starts[middle], timeline.calendar.unit)
    return sorted(shifts, key=lambda shift: shift.early - shift.late), divide


def _movers(shifts: list[Shift], divide: str, noun: str) -> Iterator[str]:
    clear = [shift for shift in shifts if shift.is_clear]
    moves = [("rose", shift) for shift in clear[:1] if shift.late > shift.early]
    moves += [("fell", shift) for shift in clear[-1:] if shift.late < shift.early]
    if moves:
        told = [
            f"{wording.quoted(shift.cluster.label)} {verb} most, from {wording.percent(shift.early)} to "
            f"{wording.percent(shift.late)}"
            for verb, shift in moves
        ]
        yield f"Comparing shares of all {noun} before {divide} and since, {', and '.join(told)}."
    elif shifts:
        yield f"No cluster’s share differs clearly between the time before {divide} and the time since."


def _shifts_table(shifts: list[Shift], divide: str, stored: Stored) -> Table:
    columns = [
        Column("Cluster"),
        Column("Before", wording.percent),
        Column("Since", wording.percent),
        Column("Points", lambda change: wording.signed(100 * change, 1)),
    ]
    rows = [
        Row([shift.cluster, shift.early, shift.late, shift.late - shift.early], shift.cluster.id)
        for shift in sorted(shifts, key=lambda shift: -abs(shift.late - shift.early))
    ]
    note = f"Share of all {stored.counted_noun} before {divide} and since."
    return Table(
        name="shifts", title="Risers and fallers", note=note, columns=columns, rows=rows, follows="cluster", span=5
    )


def _shares(stored: Stored, timeline: ShownTimeline) -> Chart:
    clusters, x = list(stored.clusters.values()), charts.dates(timeline.calendar.starts)
    shown = clusters[:_MOST_LINES] if len(clusters) <= _MOST_LINES else clusters[: _MOST_LINES // 2]
    which = "Each cluster’s share" if shown == clusters else f"The {len(shown)} largest clusters’ shares"
    return Chart(
        name="cluster_shares",
        title="Cluster shares over time",
        note=f"{which} of all {stored.counted_noun} in each {timeline.calendar.each}, stacked.{timeline.caveat}",
        data=[charts.layer(cluster.name, timeline.share(cluster.id), cluster.colour) | {"x": x} for cluster in shown],
        layout={
            "xaxis": charts.time_axis(timeline.calendar),
            "yaxis": {"tickformat": ".1~%"},
            "barmode": "stack",
            "bargap": 0.04,
        },
        height=380,
        legend=[Key(cluster.name, cluster.colour, cluster.id) for cluster in shown],
        follows="cluster",
        cases={each.id: [charts.layer(each.name, timeline.share(each.id), each.colour)] for each in clusters},
        span=7,
    )


def _tracked(stored: Stored, timeline: ShownTimeline) -> Chart:
    tracked, x = stored.table("tracked"), charts.dates(timeline.calendar.starts)
    texts = timeline.calendar.sums(tracked, tracked[stored.counted], "phrase")
    phrases = sorted((phrase for phrase in texts if phrase is not None), key=lambda phrase: -texts[phrase].sum())
    keys = [Key(phrase, colour) for phrase, colour in zip(phrases, _PHRASE_COLOURS, strict=False)]
    which = "phrase" if len(keys) == len(phrases) else f"of the {len(keys)} commonest phrases"
    note = (
        f"The share of {stored.counted_noun} that hold each {which}, in each {timeline.calendar.each}.{timeline.caveat}"
    )
    shares = [timeline.ratio(texts[key.label], timeline.total("counted")) for key in keys]
    lines = [charts.line(key.label, x, own, key.colour, ".2%", places=6) for key, own in zip(keys, shares, strict=True)]
    return charts.over_time(
        timeline.calendar, lines, ".2~%", name="tracked", title="Tracked phrases", note=note, legend=keys
    )
