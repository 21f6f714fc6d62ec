"""The stories with the most copies and near copies."""

from __future__ import annotations

from mining.report import wording
from mining.report.blocks import Column, Row, Section, Table
from mining.report.stored import Stored

_LISTED = 100
_LONGEST = 160


def build(stored: Stored) -> Section | None:
    if not stored.has("near_duplicates"):
        return None
    stories = stored.rows("near_duplicates")[:_LISTED]
    if not stories:
        return Section("repeats", "Repeats", ["No story occurs twice, even in slightly different words."], [])
    columns = {"copies": Column("Copies", wording.count)}
    if stored.manifest.first_date:
        columns |= {f"{end}_date": Column(end.capitalize(), wording.short_day, minor=True) for end in ("first", "last")}
    rows = [
        Row(
            [
                wording.clipped(story["text"], _LONGEST),
                *(story[name] for name in columns),
                wording.clipped(story["variants"][0], _LONGEST) if story["variants"] else None,
            ]
        )
        for story in stories
    ]
    table = Table(
        name="repeats",
        title="The most repeated stories",
        note="Copies include those that differ by a prefix, an outlet’s name or a word.",
        columns=[Column("Story"), *columns.values(), Column("A variant", minor=True)],
        rows=rows,
    )
    finding = f"The most repeated story, with {stories[0]['copies']:,} copies, is {wording.quoted(stories[0]['text'])}."
    return Section("repeats", "Repeats", [finding], [table])
