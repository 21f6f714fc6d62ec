"""Bursts, for the sections that show them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, MarkedPiece, Panel, Panels, Quote, Record, table_of
from mining.report.stored import Stored
from mining.report.timeline import Calendar

_MOST_SHOWN = 200
_LISTED_BY_PERIOD = 800  # in all, beside the strongest, or one for each period if that is more
_LABELLED = 14
_RELATED = 4


def strongest(stored: Stored) -> list[Record]:
    if not stored.has("bursts"):
        return []
    return list(stored.table("bursts").sort_by([("score", "descending")]).slice(0, _MOST_SHOWN).to_pylist())


def biggest_bursts(stored: Stored) -> list[Record]:
    """Each phrase once, at its strongest."""
    found: dict[str, Record] = {}
    for burst in strongest(stored):
        found.setdefault(burst["phrase"], burst)
    return list(found.values())


def by_period(stored: Stored, calendar: Calendar, most: int) -> dict[int, list[Record]]:
    """The strongest in each of the calendar's periods that has any, by its place there."""
    if not stored.has("bursts"):
        return {}
    table = stored.table("bursts").sort_by([("score", "descending")])
    places = calendar.places(np.asarray(table["period"], "datetime64[D]"))
    return {
        place: table.take(np.flatnonzero(places == place)[:most]).to_pylist()
        for place in np.unique(places[places >= 0]).tolist()
    }


def quote(burst: Record, stored: Stored, *, is_dated: bool = True) -> Quote:
    when = f" {wording.during(burst['period'], stored.unit)}" if is_dated else ""
    example = [MarkedPiece(wording.clipped(text, 120)) for text in burst["examples"][:1]]
    return Quote(example, wording.counted(burst["count"], stored.counted_noun) + when, burst["phrase"])


def against_expected(burst: Record, noun: str) -> str:
    expected = "almost none" if burst["expected"] < 0.5 else f"about {wording.count(burst['expected'])}"
    return f"{wording.counted(burst['count'], noun)}, where earlier periods would suggest {expected}"


def _listed(stored: Stored, calendar: Calendar) -> list[Record]:
    """The strongest of all, and those of each period, so that quiet times have some too."""
    each = by_period(stored, calendar, max(_LISTED_BY_PERIOD // len(calendar.starts), 1))
    found = [*strongest(stored), *(burst for own in each.values() for burst in own)]
    once = {(burst["period"], burst["phrase"]): burst for burst in found}
    return sorted(once.values(), key=lambda burst: -burst["score"])


def blocks(stored: Stored, calendar: Calendar) -> list[Block]:
    shown, unit = _listed(stored, calendar), stored.unit
    if not shown:
        return []
    found = len(stored.table("bursts"))
    panels = [
        Panel(
            number,
            f"{wording.clipped(burst['phrase'], 40)} · {wording.short_period(burst['period'], unit)}",
            f"In {against_expected(burst, stored.counted_noun)}.{_also(burst)}",
            [wording.clipped(text, 200) for text in burst["examples"]],
        )
        for number, burst in enumerate(shown)
    ]
    columns = {
        "phrase": Column("Phrase"),
        "period": Column(unit.capitalize(), lambda start: wording.short_period(start, unit)),
        "count": Column(stored.counted_noun.capitalize(), wording.count),
        "expected": Column("Expected", wording.decimal, minor=True),
        "score": Column("Strength", wording.count, minor=True),
        "example": Column("Example", minor=True),
    }
    rows = [
        burst | {"example": "".join(panel.texts[:1]), "picks": ("burst", panel.value)}
        for burst, panel in zip(shown, panels, strict=True)
    ]
    which = (
        f"{len(shown):,} of {found:,}: the strongest of all and of each {calendar.each}." if found > len(shown) else ""
    )
    note = f"{which} Type a phrase or a date to find some.".strip()
    return [
        _timeline(shown, calendar, stored),
        Panels(title="Behind the burst", follows="burst", panels=panels, span=4),
        table_of(rows, columns, name="bursts", title="Bursts", note=note, rest_in=stored.more_in("bursts", len(rows))),
    ]


def _also(burst: Record) -> str:
    others = [phrase for phrase in burst["related"] if phrase not in burst["phrase"].split()]
    return f" With it: {', '.join(others[:_RELATED])}." if others else ""


def _timeline(shown: Sequence[Record], calendar: Calendar, stored: Stored) -> Chart:
    periods = [burst["period"] for burst in shown]
    first, last = (function([*periods, *calendar.starts]) for function in (min, max))
    most, days = max(burst["count"] for burst in shown), max((last - first).days, 1)
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": charts.dates(periods),
        "y": charts.numbers([burst["score"] for burst in shown], 1),
        "customdata": list(range(len(shown))),
        "cliponaxis": False,
        "marker": {
            "color": palette.ACCENT,
            "opacity": 0.65,
            "size": charts.numbers([6 + 12 * (burst["count"] / most) ** 0.5 for burst in shown], 1),
            "line": {"color": "white", "width": 1},
        },
        "selected": {"marker": {"color": palette.NEGATIVE, "opacity": 1}},
        "unselected": {"marker": {"opacity": 0.55}},
    } | charts.hovering(
        charts.tooltip(
            burst["phrase"],
            wording.short_period(burst["period"], stored.unit),
            wording.counted(burst["count"], stored.counted_noun),
        )
        for burst in shown
    )
    labels = [
        charts.label(
            burst["phrase"],
            burst["period"].isoformat(),
            burst["score"],
            (burst["period"] - first).days / days,
            yshift=8,
            bgcolor=palette.CLEAR,
        )
        for burst in shown[:_LABELLED]
    ]
    margin = timedelta(days=days // 25 + 1)
    layout = {
        "xaxis": charts.time_axis(calendar) | {"range": charts.dates([first - margin, last + margin])},
        "yaxis": {"title": {"text": "Strength"}, "range": [0, 1.2 * shown[0]["score"]]},
        "annotations": labels,
    }
    return Chart(
        name="bursts",
        title="When phrases burst",
        note=f"Each dot is a phrase that was unusually common, sized by its {stored.noun}. Choose one to read some.",
        data=[trace],
        layout=layout,
        height=360 if len(shown) > _LABELLED else 260,
        picks="burst",
        span=8,
    )
