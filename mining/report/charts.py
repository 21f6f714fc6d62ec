"""Plotly figures as plain dictionaries, which are far quicker to make than its checked objects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

import numpy as np

from mining.report import palette, wording
from mining.report.blocks import Chart, Json
from mining.report.timeline import Calendar

_FONT = '-apple-system, "Segoe UI", Roboto, "Helvetica Neue", "Liberation Sans", Arial, sans-serif'
_AXIS = {
    "automargin": True,
    "fixedrange": True,
    "gridcolor": palette.RULE,
    "zerolinecolor": palette.PALE,
    "tickfont": {"color": palette.MUTED},
    "ticklabelstandoff": 5,
    "title": {"font": {"size": 12, "color": palette.MUTED}, "standoff": 8},
}
THEME: Json = {
    "layout": {
        "font": {"family": _FONT, "size": 12, "color": palette.INK},
        "margin": {"l": 4, "r": 12, "t": 8, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "colorway": [palette.ACCENT],
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "white",
            "bordercolor": palette.PALE,
            "font": {"color": palette.INK},
            "align": "left",
        },
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "dragmode": False,
    }
}

# Plotly reads tags, entities and %{templates} in any text, and in a notebook MathJax reads what is between dollars.
_SPECIAL = re.compile("[&<>%$]")
_TOOLTIP_LINE = re.compile(r"\S.{0,43}(?= |$)|\S{44}")
_LONGEST_TICK = 34
_FEW_PERIODS = 6
_ROW_HEIGHT = 22
_DIGIT_WIDTH = 7
_DATE_FORMATS = {"day": "%-d %b %Y", "week": "%-d %b %Y", "month": "%b %Y", "year": "%Y"}


def plain(text: str) -> str:
    """Text that Plotly shows as it is."""
    return _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", text)


def tick(text: str) -> str:
    return plain(wording.clipped(text, _LONGEST_TICK))


def tooltip(*paragraphs: str) -> str:
    """Wrapped to fit on a phone."""
    return "<br>".join(plain(line) for text in paragraphs for line in _TOOLTIP_LINE.findall(wording.clipped(text)))


def hovering(tooltips: Iterable[str]) -> Json:
    return {"hovertext": list(tooltips), "hoverinfo": "text"}


def numbers(values: Any, places: int = 4) -> list[Any]:
    """Short in JSON, which has no NaN."""
    rounded = np.asarray(values, np.float64).round(places).tolist()
    return [None if value != value else int(value) if value.is_integer() else value for value in rounded]


def ticks(texts: Iterable[str]) -> list[str]:
    """Names for the rows of a chart. Plotly merges equal ones, so a repeat gains a space of no width."""
    names: dict[str, None] = {}
    for text in texts:
        name = tick(text)
        while name in names:
            name += "\u200b"
        names[name] = None
    return list(names)


def bars(names: Sequence[str], values: Sequence[float], colour: Any = palette.ACCENT, form: str = ",") -> Json:
    """Horizontal bars, the first at the top, each with its value in the d3 format `form`."""
    return {
        "type": "bar",
        "orientation": "h",
        "y": ticks(names),
        "x": numbers(values, 6),
        "marker": {"color": colour},
        "texttemplate": f"%{{x:{form}}}",
        "textposition": "outside",
        "textfont": {"color": palette.MUTED, "size": 11},
        "constraintext": "none",
        "cliponaxis": False,
        "hovertext": [tooltip(name) for name in names],
        "hovertemplate": f"%{{hovertext}}<br>%{{x:{form}}}<extra></extra>",
    }


def rows_axis() -> Json:
    return {
        "type": "category",
        "autorange": "reversed",
        "dtick": 1,
        "showgrid": False,
        "tickfont": {"color": palette.INK},
    }


def bar_chart(trace: Json, **fields: Any) -> Chart:
    traces = [trace, *(case[0] for case in fields.get("cases", {}).values())]
    highest = max((value for each in traces for value in each["x"]), default=0)
    room = {"r": _DIGIT_WIDTH * max(len(wording.count(highest)), 5)}  # for the figure at the longest bar's end
    layout = {"xaxis": {"visible": False}, "yaxis": rows_axis(), "bargap": 0.32, "margin": room}
    rows = max(2, *(len(each["y"]) for each in traces))
    return Chart(data=[trace], layout=layout, height=_ROW_HEIGHT * rows + 20, **fields)


def score_bars(names: Sequence[str], means: Sequence[float], colour: Any) -> Json:
    return bars(names, means, colour, "+.2f") | {"text": list(map(wording.signed, means)), "texttemplate": "%{text}"}


def score_chart(trace: Json, scores: Sequence[float], **fields: Any) -> Chart:
    """Of `score_bars`, on an axis that takes in the `scores`, with room for the figure at a negative bar's end."""
    chart, low, high = bar_chart(trace, **fields), min(0, *scores), max(0, *scores)
    width = high - low or 1
    for layout, spare in ((chart.layout, 0.2), (chart.narrow, 0.6)):
        extent = [low - spare * width * (low < 0), high + 0.1 * width]
        layout["xaxis"] = {"range": extent, "showticklabels": False, "showgrid": False}
    return chart


def dates(starts: Iterable[date]) -> list[str]:
    return [start.isoformat() for start in starts]


def time_axis(calendar: Calendar) -> Json:
    form = _DATE_FORMATS[calendar.unit]
    is_span = calendar.step > 1 or calendar.unit == "week"
    axis = {"type": "date", "showgrid": False, "hoverformat": f"From {form}" if is_span else form}
    axis |= {"ticks": "outside", "tickcolor": palette.PALE, "ticklabelstandoff": 2}
    if len(calendar.starts) <= _FEW_PERIODS:  # Plotly would mark hours
        axis |= {"tickvals": dates(calendar.starts), "tickformat": form}
    return axis


def line(name: str, x: Sequence[Any], y: Any, colour: str, form: str, dash: str = "solid", places: int = 4) -> Json:
    return {
        "type": "scatter",
        "mode": "lines+markers",  # a point between two gaps has no line
        "name": tick(name),
        "x": list(x),
        "y": numbers(y, places),
        "connectgaps": False,
        "line": {"color": colour, "width": 1.8, "dash": dash},
        "marker": {"size": 5 if len(x) <= 5 * _FEW_PERIODS else 2.5},
        "hovertemplate": f"%{{x}}<br>%{{fullData.name}}: %{{y:{form}}}<extra></extra>",
    }


def over_time(calendar: Calendar, lines: list[Json], tick_format: str, **fields: Any) -> Chart:
    layout = {"xaxis": time_axis(calendar), "yaxis": {"tickformat": tick_format, "rangemode": "tozero"}}
    return Chart(data=lines, layout=layout, **fields)


def layer(name: str, shares: Any, colour: str) -> Json:
    """Of stacked columns, which unlike stacked areas stay empty where there are no texts."""
    return {
        "type": "bar",
        "name": tick(name),
        "y": numbers(shares),
        "marker": {"color": colour, "line": {"width": 0}},
        "hovertemplate": "%{x}<br>%{fullData.name}: %{y:.1%}<extra></extra>",
    }


def label(text: str, x: Any, y: float, place: float = 0.5, **more: Any) -> Json:
    """A label above a point, whose `place` runs from 0 at the left edge to 1 at the right.

    The page drops a label that would cover an earlier one, so give the most important first. While
    something is picked, it also drops the labels whose `name` is another value.
    """
    anchor = "left" if place < 0.1 else "right" if place > 0.9 else "center"
    return {
        "text": tick(text),
        "x": x,
        "y": y,
        "xanchor": anchor,
        "yanchor": "bottom",
        "yshift": 5,
        "showarrow": False,
        "font": {"size": 11},
        "bgcolor": "rgba(255,255,255,0.8)",
    } | more


def standalone(chart: Chart) -> Json:
    """The figure with the title and legend that the page would put around it."""
    title = {"title": {"text": plain(chart.title), "x": 0, "xref": "paper"}, "showlegend": bool(chart.legend)}
    frame = {"template": THEME, "height": chart.height + 60, "margin": chart.layout.get("margin", {}) | {"t": 60}}
    return {"data": chart.data, "layout": chart.layout | title | frame}
