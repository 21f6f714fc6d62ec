"""The biggest stories: when each ran, and how it unfolded."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
import pyarrow.compute as pc

from mining.report import charts, palette, wording
from mining.report.blocks import (
    Block,
    Chart,
    Column,
    Json,
    MarkedPiece,
    Panel,
    Panels,
    Quote,
    Quotes,
    Record,
    Section,
    Table,
    table_of,
)
from mining.report.stored import Stored

_IN_OVERVIEW = 6
_TOLD = 20
_LISTED = 200
_HEADLINES = 8
_LANE = 32  # pixels
_HIGHEST = 0.5  # of a lane, whose upper part holds the title


def _biggest(stored: Stored, count: int) -> list[Record]:
    return list(stored.table("stories")[:count].to_pylist()) if stored.has("stories") else []


def _when(story: Record) -> str:
    """Empty for an undated story."""
    first, last = story["first_date"], story["last_date"]
    if first == last:
        return wording.short_day(first) if first else ""
    return f"{wording.short_day(first).removesuffix(f' {last.year}')} to {wording.short_day(last)}"


def opening(stored: Stored) -> list[Block]:
    """For the overview."""
    quotes = [
        Quote([MarkedPiece(wording.clipped(story["title"], 120))], note=size_and_dates(story, stored))
        for story in _biggest(stored, _IN_OVERVIEW)
    ]
    return (
        [Quotes(title="Biggest stories", note="Each is one event, under a typical headline.", quotes=quotes, span=6)]
        if quotes
        else []
    )


def build(stored: Stored) -> Section:
    stories, total = _biggest(stored, _LISTED), len(stored.table("stories"))
    if not stories:
        return Section("stories", "Stories", [f"No event drew enough {stored.noun} to make a story."], [])
    told, best = stories[:_TOLD], stories[0]
    dated = sorted((story for story in told if story["first_date"]), key=lambda story: story["first_date"])
    blocks: list[Block] = [_timeline(dated, stored)] if dated else []
    blocks.append(
        Panels(title="How it unfolded", follows="story", panels=_panels(told, stored), span=5 if dated else 12)
    )
    blocks.append(_table(stories, stored))
    share = pc.sum(stored.table("stories")["rows"]).as_py() / stored.manifest.counts.documents
    findings = [
        f"“{wording.clipped(best['title'], 120)}” is the biggest story: {size_and_dates(best, stored)}.",
        f"{wording.percent(share)} of all {stored.noun} are in "
        + ("this one story." if total == 1 else f"one of {wording.count(total)} stories."),
    ]
    return Section("stories", "Stories", findings, blocks)


def size_and_dates(story: Record, stored: Stored) -> str:
    return ", ".join(filter(None, [wording.counted(story["rows"], stored.noun), _when(story)]))


def _timeline(stories: Sequence[Record], stored: Stored) -> Chart:
    """A lane for each story, in the order in which they began."""
    first, last = stories[0]["first_date"], max(story["last_date"] for story in stories)
    days, most = max((last - first).days, 1), max(max(story["daily_rows"]) for story in stories)
    traces: list[Json] = []
    labels = []
    for lane, story in enumerate(stories):
        rows = np.array(story["daily_rows"])
        offsets = np.flatnonzero(rows)
        starts = [story["first_date"] + timedelta(days=day) for day in offsets.tolist()]
        tips = (
            charts.tooltip(story["title"], f"{wording.short_day(start)}: {wording.counted(count, stored.noun)}")
            for start, count in zip(starts, rows[offsets].tolist(), strict=True)
        )
        traces.append(
            {
                "type": "bar",
                "x": charts.dates(starts),
                "y": charts.numbers(_HIGHEST * np.sqrt(rows[offsets] / most), 3),
                "base": -lane - 1,
                "width": 86_400_000 * max(0.9, days / 400),
                "customdata": [story["story"]] * len(starts),
                "marker": {"color": palette.ACCENT},
                "selected": {"marker": {"color": palette.NEGATIVE}},
            }
            | charts.hovering(tips)
        )
        is_late = (story["first_date"] - first).days > days / 2
        labels.append(
            {
                "text": charts.plain(wording.clipped(story["title"], 44)),
                "x": story["last_date" if is_late else "first_date"].isoformat(),
                "y": -lane - 1 + _HIGHEST,
                "xanchor": "right" if is_late else "left",
                "yanchor": "bottom",
                "showarrow": False,
                "borderpad": 0,
                "font": {"size": 11},
            }
        )
    margin = timedelta(days=days // 50 + 1)
    layout = {
        "barmode": "overlay",
        "xaxis": {"type": "date", "side": "top", "range": charts.dates([first - margin, last + margin])},
        "yaxis": {"range": [-len(stories) - 0.05, 0], "dtick": 1, "showticklabels": False, "zeroline": False},
        "annotations": labels,
    }
    note = f"Each bar is a day, and taller for more {stored.noun}. Choose a story to read it."
    height = 60 + _LANE * len(stories)
    return Chart(
        name="stories",
        title="When they ran",
        note=note,
        data=traces,
        layout=layout,
        narrow={"annotations": [label | {"x": 0, "xref": "paper", "xanchor": "left"} for label in labels]},
        height=height,
        picks="story",
        span=7,
    )


def _panels(stories: Sequence[Record], stored: Stored) -> list[Panel]:
    # Every report uses this module for its overview, and few have stories.
    from mining.algorithms.developments import developments
    from mining.selection import Selection
    from mining.selection.stories import rows_of_stories

    rows = rows_of_stories(stored.snapshot, [story["story"] for story in stories], Selection())
    panels = []
    for story in stories:
        own = developments(rows.filter(pc.equal(rows["story"], story["story"])), stored.settings, _HEADLINES)
        texts = [
            (f"{wording.short_day(row['date'])} · " if row["date"] else "") + wording.clipped(row["text"])
            for row in own.to_pylist()
        ]
        facts = f"Story {story['story']}: {size_and_dates(story, stored)}. Terms: {', '.join(story['terms'])}."
        panels.append(Panel(story["story"], wording.clipped(story["title"], 60), facts, texts))
    return panels


def _table(stories: Sequence[Record], stored: Stored) -> Table:
    offered = {
        "first_date": Column("Began", wording.short_day),
        "peak_date": Column("Peak", wording.short_day, minor=True),
        "last_date": Column("Last", wording.short_day, minor=True),
        "rows": stored.size_column,
        "outlets": Column("Outlets", wording.count, minor=True),
        "tone": Column("Tone", wording.signed, minor=True),
    }
    filled = {name: column for name, column in offered.items() if any(story[name] for story in stories)}
    columns = {"title": Column("Story"), **filled, "story": Column("Id", str, minor=True)}
    rows = [story | {"title": wording.clipped(story["title"], 120)} for story in stories]
    for row in rows[:_TOLD]:
        row["picks"] = "story", row["story"]
    rest = stored.more_in("stories", len(rows))
    note = f"The {len(rows)} biggest of {len(stored.table('stories')):,}." if rest else "The biggest first."
    return table_of(rows, columns, name="stories", title="Stories", note=note, rest_in=rest)
