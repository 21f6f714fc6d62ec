"""The headlines with the most copies and near copies."""

from __future__ import annotations

from mining.report import wording
from mining.report.blocks import Column, Section, table_of
from mining.report.stored import Stored

_LISTED = 100
_LONGEST = 160


def build(stored: Stored) -> Section:
    groups = stored.rows("near_duplicates")[:_LISTED]
    if not groups:
        return Section("repeats", "Repeats", ["No headline occurs twice, even in slightly different words."], [])
    columns = {"text": Column("Headline"), "copies": Column("Copies", wording.count)}
    if stored.manifest.first_date:
        columns |= {f"{end}_date": Column(end.capitalize(), wording.short_day, minor=True) for end in ("first", "last")}
    columns["variant"] = Column("A variant", minor=True)
    rows = [
        group
        | {"text": wording.clipped(group["text"], _LONGEST)}
        | {"variant": wording.clipped(group["variants"][0], _LONGEST) if group["variants"] else None}
        for group in groups
    ]
    note = "Copies include those that differ by a prefix, an outlet’s name or a word."
    rest = stored.more_in("near_duplicates", len(rows))
    table = table_of(rows, columns, name="repeats", title="The most repeated headlines", note=note, rest_in=rest)
    finding = (
        f"The most repeated headline, with {groups[0]['copies']:,} copies, is {wording.quoted(groups[0]['text'])}."
    )
    return Section("repeats", "Repeats", [finding], [table])
