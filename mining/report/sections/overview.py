"""The corpus at a glance: its size and dates, each section's main finding, volume, themes and bursts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Highlights, Json, Piece, Quote, Quotes, Section, Totals
from mining.report.histograms import count_axis
from mining.report.sections import bursts, focus
from mining.report.stored import Stored
from mining.report.timeline import Timeline
from mining.store.filesystems import redact
from mining.text.language_codes import ENGLISH, describe_mix

_ALL_BUT_A_FEW = 0.99
_THEMES = 12
_BURSTS_LISTED = 6
_BURSTS_LABELLED = 12
_DAYS_NAMED = 120  # a longer span is named by its months
_FILES_NAMED = 2


def build(stored: Stored) -> Section:
    blocks: list[Block] = [Totals(totals=_totals(stored)), Highlights()]
    if stored.timeline:
        blocks.append(_volume(stored, stored.timeline))
    if stored.clusters:
        blocks.append(_themes(stored))
    if stories := bursts.biggest_stories(stored)[:_BURSTS_LISTED]:
        quotes = [
            Quote(
                [Piece(wording.clipped(text, 120)) for text in burst["examples"][:1]],
                note=f"{wording.short_period(burst['period'], stored.unit)} · "
                + wording.counted(burst["count"], stored.noun),
                heading=burst["phrase"],
            )
            for burst in stories
        ]
        note = "Phrases that were suddenly far more common, each with an example."
        blocks.append(Quotes(title="Biggest bursts", note=note, quotes=quotes, span=6))
    return Section("overview", "Overview", list(_caveats(stored)), blocks)


def title(stored: Stored) -> str:
    size = wording.counted(stored.manifest.counts.documents, stored.noun)
    if not stored.manifest.first_date or not stored.dates:
        return size
    first, last = stored.dates
    if first == last:
        return f"{size} of {wording.day(first)}"
    unit = "day" if (last - first).days < _DAYS_NAMED else "month"
    start = wording.period(first, unit).removesuffix(f" {last.year}")
    return f"{size}, {start} to {wording.period(last, unit)}"


def byline(stored: Stored) -> str:
    inputs = stored.manifest.inputs
    names = [wording.clipped(re.split(r"[/\\]", redact(each.source))[-1], 80) for each in inputs[:_FILES_NAMED]]
    source = wording.listed(names) if 0 < len(inputs) <= _FILES_NAMED else wording.counted(len(inputs), "files")
    source = focus.selected(stored) if stored.manifest.focus else source
    return f"From {source}. Analysed on {wording.day(datetime.fromisoformat(stored.manifest.created))}."


def highlights(sections: list[Section]) -> list[Section]:
    return [section for section in sections if section.headline and section.findings]


def _totals(stored: Stored) -> dict[str, str]:
    counts = stored.manifest.counts
    totals = {stored.noun: wording.count(counts.documents)}
    totals["distinct texts"] = wording.count(counts.documents - counts.duplicates)
    if stored.clusters:
        totals["clusters by theme"] = wording.count(len(stored.clusters))
    if stored.tones:
        tone = stored.tone[None]
        totals |= {f"{label} in tone": wording.percent(tone.share(label)) for label in ("negative", "positive")}
    return totals


def _caveats(stored: Stored) -> Iterator[str]:
    counts = stored.manifest.counts
    if counts.undated == counts.documents:
        yield f"The {stored.noun} have no dates, so nothing is shown over time."
    elif not stored.timeline and (stored.has("trends") or stored.has("sentiment")):
        yield f"The dates fall within one {stored.unit}, so nothing is shown over time."
    elif counts.undated:
        yield f"Charts over time leave out {wording.counted(counts.undated, stored.noun)} without a date."
    languages = stored.manifest.findings.get("languages", {})
    if set(languages) - {ENGLISH} and languages.get(ENGLISH, 0) < _ALL_BUT_A_FEW * counts.documents:
        yield f"Languages: {describe_mix(languages)}. Tone and reading ease cover only the English {stored.noun}."


def _themes(stored: Stored) -> Chart:
    shown = list(stored.clusters.values())[:_THEMES]
    trace = charts.bars(
        [each.name for each in shown], [each.share for each in shown], [each.colour for each in shown], ".1%"
    )
    which = (
        f"The {_THEMES} largest of {len(stored.clusters)} clusters" if len(stored.clusters) > _THEMES else "Clusters"
    )
    chart = charts.bar_chart(
        trace | {"customdata": [each.id for each in shown]},
        name="themes",
        title="Main themes",
        note=f"{which}, by share of all {stored.noun}, repeats included.",
        picks="cluster",
        span=6,
    )
    chart.height += 6 * len(shown)
    return chart


def _volume(stored: Stored, timeline: Timeline) -> Chart:
    calendar, rows = timeline.calendar, timeline.total("rows")
    trace = {
        "type": "bar",
        "x": charts.dates(calendar.starts),
        "y": charts.numbers(rows),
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


def _burst_labels(stored: Stored, timeline: Timeline) -> Iterator[Json]:
    calendar, rows = timeline.calendar, timeline.total("rows")
    for burst in bursts.biggest_stories(stored)[:_BURSTS_LABELLED]:
        period = np.datetime64(burst["period"])
        if calendar.periods[0] <= period <= calendar.periods[-1]:
            place = int(calendar.periods.searchsorted(period)) // calendar.step
            reach = len(rows) // 25 + 1  # about half the label's width, so that it clears the bars beside its own
            height = float(rows[max(place - reach, 0) : place + reach + 1].max() + 0.08 * rows.max())
            pointer = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": palette.MUTED, "yshift": 0}
            start = calendar.starts[place].isoformat()
            tail = {"ax": 0, "ay": height, "ayref": "y"}
            yield charts.label(burst["phrase"], start, float(rows[place]), place / len(rows), **pointer, **tail)
