"""Bursts, for the sections that show them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Column, Panel, Panels, Row, Table
from mining.report.stored import Record, Stored
from mining.report.timeline import Calendar

_MOST_SHOWN = 200
_LABELLED = 14
_RELATED = 4


def strongest(stored: Stored) -> list[Record]:
    if not stored.has("bursts"):
        return []
    return list(stored.table("bursts").sort_by([("score", "descending")]).slice(0, _MOST_SHOWN).to_pylist())


def biggest_stories(stored: Stored) -> list[Record]:
    """Each phrase once, at its strongest."""
    stories: dict[str, Record] = {}
    for burst in strongest(stored):
        stories.setdefault(burst["phrase"], burst)
    return list(stories.values())


def against_expected(burst: Record, noun: str) -> str:
    expected = "almost none" if burst["expected"] < 0.5 else f"about {wording.count(burst['expected'])}"
    return f"{wording.counted(burst['count'], noun)}, where earlier periods would suggest {expected}"


def blocks(stored: Stored, calendar: Calendar) -> list[Block]:
    shown, unit = strongest(stored), stored.unit
    if not shown:
        return []
    found = len(stored.table("bursts"))
    panels = [
        Panel(
            number,
            f"{wording.clipped(burst['phrase'], 40)} · {wording.short_period(burst['period'], unit)}",
            f"In {against_expected(burst, stored.noun)}.{_also(burst)}",
            [wording.clipped(text) for text in burst["examples"]],
        )
        for number, burst in enumerate(shown)
    ]
    columns = [
        Column("Phrase"),
        Column(unit.capitalize(), lambda start: wording.short_period(start, unit)),
        Column(stored.noun.capitalize(), wording.count),
        Column("Expected", wording.decimal, minor=True),
        Column("Strength", wording.count, minor=True),
        Column("Example", minor=True),
    ]
    rows = [
        Row(
            [*(burst[name] for name in ("phrase", "period", "count", "expected", "score")), "".join(panel.texts[:1])],
            picks=("burst", panel.value),
        )
        for burst, panel in zip(shown, panels, strict=True)
    ]
    which = f"The {len(shown)} strongest of {found:,}." if found > len(shown) else "The strongest first."
    return [
        _timeline(shown, calendar, stored),
        Panels(title="Behind the burst", follows="burst", panels=panels, span=4),
        Table(name="bursts", title="Bursts", note=which, columns=columns, rows=rows),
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
            wording.counted(burst["count"], stored.noun),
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
        title="When stories broke",
        note=f"Each dot is a phrase that was unusually common, sized by its {stored.noun}. Choose one to read some.",
        data=[trace],
        layout=layout,
        height=360 if len(shown) > _LABELLED else 260,
        picks="burst",
        span=8,
    )
