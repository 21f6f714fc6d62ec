"""Volume over time, and what happened in whichever period the reader picks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Json, MarkedPiece, Panel, Panels, Quote
from mining.report.histograms import count_axis
from mining.report.sections import bursts, stories
from mining.report.stored import Stored
from mining.report.timeline import Calendar, ShownTimeline

_BURSTS_LABELLED = 12
_STORIES = 3
_IN_A_PANEL = 9
_IN_ALL_PANELS = 2_400


def blocks(stored: Stored, timeline: ShownTimeline) -> Iterator[Block]:
    volume = _volume(stored, timeline)
    yield volume
    if stored.has("bursts") or stored.has("stories"):
        volume.picks, volume.marks = "period", True
        volume.note += " Choose a bar to see below what happened then; the chosen one is dark."
        yield _happenings(stored, timeline)


def _happenings(stored: Stored, timeline: ShownTimeline) -> Panels:
    calendar, rows = timeline.calendar, timeline.total("rows")
    most = min(_IN_A_PANEL, _IN_ALL_PANELS // len(rows))
    quotes = _stories(stored, calendar, min(_STORIES, most // 2))
    for place, found in bursts.by_period(stored, calendar, most).items():
        quotes[place] += [bursts.quote(burst, stored, is_dated=calendar.step > 1) for burst in found]
    panels = [
        Panel(
            start.isoformat(),
            calendar.name(place).replace("the", "The", 1),
            f"{wording.counted(int(rows[place]), stored.noun)}, repeats included."
            + ("" if quotes[place] or not rows[place] else " Nothing stood out from earlier periods."),
            [],
            quotes[place][:most],
        )
        for place, start in enumerate(calendar.starts)
    ]
    strongest = calendar.places(np.array([each["period"] for each in bursts.strongest(stored)], "datetime64[D]"))
    first = next((int(place) for place in strongest if place >= 0), int(rows.argmax()))
    note = "Stories that peaked then, and phrases" if stored.has("stories") else "Phrases"
    note += " that were suddenly far more common, each with an example."
    return Panels(title="What happened when", note=note, follows="period", panels=panels, first=first)


def _stories(stored: Stored, calendar: Calendar, most: int) -> defaultdict[int, list[Quote]]:
    quotes: defaultdict[int, list[Quote]] = defaultdict(list)
    if stored.has("stories"):
        table = stored.table("stories")
        table = table.filter(table["peak_date"].is_valid())
        places = calendar.places(np.asarray(table["peak_date"], "datetime64[D]"))
        for place in np.unique(places).tolist():
            for story in table.take(np.flatnonzero(places == place)[:most]).to_pylist():
                title = MarkedPiece(wording.clipped(story["title"], 120))
                quotes[place].append(Quote([title], stories.size_and_dates(story, stored), "Story"))
    return quotes


def _volume(stored: Stored, timeline: ShownTimeline) -> Chart:
    calendar, rows = timeline.calendar, timeline.total("rows")
    trace = {
        "type": "bar",
        "x": charts.dates(calendar.starts),
        "y": charts.numbers(rows),
        "customdata": charts.dates(calendar.starts),
        "marker": {"color": palette.ACCENT, "opacity": np.where(calendar.is_complete, 0.85, 0.35).tolist()},
        "hovertemplate": f"%{{x}}<br>%{{y:,}} {stored.noun}<extra></extra>",
    }
    cases = {
        cluster.id: [{"y": charts.numbers(timeline.total("rows", cluster.id)), "marker": {"color": cluster.colour}}]
        for cluster in stored.clusters.values()
    }
    labels = list(_burst_labels(stored, timeline))
    notes = {
        f"{stored.noun.capitalize()} in each {calendar.each}, repeats included.": True,
        "Labels mark the biggest bursts.": labels,
        "A pale bar is an incomplete period.": not calendar.is_complete.all(),
        "A few dates far from the rest are left out.": calendar.has_strays,
    }
    layout = {
        "xaxis": charts.time_axis(calendar),
        "yaxis": count_axis(rows.max()),
        "bargap": 0.15 if len(rows) < 100 else 0,
        "annotations": labels,
    }
    return Chart(
        name="volume",
        title="Volume over time",
        note=" ".join(note for note, applies in notes.items() if applies),
        data=[trace],
        layout=layout,
        narrow={"annotations": [label | {"ay": 1.08 * float(rows.max())} for label in labels]},
        height=250,
        follows="cluster",
        cases=cases,
    )


def _burst_labels(stored: Stored, timeline: ShownTimeline) -> Iterator[Json]:
    calendar, rows = timeline.calendar, timeline.total("rows")
    for burst in bursts.biggest_bursts(stored)[:_BURSTS_LABELLED]:
        if (place := int(calendar.places(np.array([burst["period"]], "datetime64[D]"))[0])) >= 0:
            reach = len(rows) // 25 + 1  # about half the label's width, so that it clears the bars beside its own
            height = float(rows[max(place - reach, 0) : place + reach + 1].max() + 0.08 * rows.max())
            pointer = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": palette.MUTED, "yshift": 0}
            start = calendar.starts[place].isoformat()
            tail = {"ax": 0, "ay": height, "ayref": "y"}
            yield charts.label(burst["phrase"], start, float(rows[place]), place / len(rows), **pointer, **tail)
