"""Last lines that were half written.

A last line without a line ending is stored, since many finished files end so. It is taken back if the file grows and
then has a longer or different line in its place.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.engine.lazy import Lazy
from mining.engine.tasks import Engine
from mining.ingest.blocks import RowBlock
from mining.ingest.plan import Plan
from mining.ingest.rows import DETAILS
from mining.store.manifest import Input, Unfinished
from mining.text.hashing import chain_each, hash_64
from mining.text.strings import Mask

START = 200
"""How many characters of such a line are kept in the manifest."""


@dataclass(frozen=True)
class _Suspect:
    """A source that may hold the whole of a stored line."""

    line: Unfinished
    source: int


def described(block: RowBlock, at: int, source: str) -> Unfinished:
    [row] = block.rows.select(["row", "text", "date"]).slice(at, 1).to_pylist()
    day, mark = row["date"] and row["date"].isoformat(), _marks(block, np.array([at]))[0]
    return Unfinished(source=source, row=row["row"], start=row["text"][:START], date=day, mark=mark)


def waiting(plan: Plan) -> list[Input]:
    """The stored files whose last row may have been finished since."""
    return [known for known in plan.missed_inputs if known.unfinished and known.unfinished.mark]


def anchor_of(known: Input) -> int | None:
    """The hash of the headline before the unfinished one. It shows that a file is the same one, under any name."""
    return int(known.landmarks[-1], 16) if known.landmarks else None


def finished_since(
    plan: Plan, anchors: set[tuple[int, int]], blocks: list[Lazy], waits: Mask, engine: Engine
) -> list[Unfinished]:
    """The stored rows that are now whole. `anchors` pairs sources with the anchors that they hold."""
    holders: dict[int | str, list[int]] = {source.name: [at] for at, source in enumerate(plan.sources)}
    for source, anchor in anchors:
        holders.setdefault(anchor, []).append(source)
    suspects = [
        _Suspect(known.unfinished, source)
        for known in waiting(plan)
        for source in holders.get(anchor_of(known) or known.source, [])
        if known.unfinished and plan.sources[source].size > known.size and not waits[source]
    ]
    if not suspects or not blocks:
        return []
    signs = np.any(engine.map(_look, blocks, suspects, label="check last lines"), axis=0)
    found = zip(suspects, signs, strict=True)
    return [each.line for each, (is_there, in_place, moved) in found if in_place or (moved and not is_there)]


def is_among(rows: pa.Table, lines: list[Unfinished], column: str = "text") -> Mask:
    """Which of some stored rows or rejects are these lines."""
    found = np.zeros(len(rows), np.bool_)
    for line in lines:
        for at in np.flatnonzero(np.asarray(rows["row"]) == line.row):
            [row] = rows.slice(at, 1).to_pylist()
            day = row.get("date") and row["date"].isoformat()
            found[at] |= (row["source"], row[column][:START], day) == (line.source, line.start, line.date)
    return found


def _look(block: RowBlock, suspects: list[_Suspect]) -> list[list[bool]]:
    """For each, whether the line is there as it was, whole in its place, or whole anywhere, as after a sort."""
    signs = []
    for suspect in suspects:
        line, own = suspect.line, np.flatnonzero(np.asarray(block.rows["source"]) == suspect.source)
        alike = own[np.asarray(pc.starts_with(block.rows["text"].take(own), line.start))]
        rows, marks = block.rows.select(["row", "text", "date"]).take(alike).to_pylist(), _marks(block, alike)
        others = [row for row, mark in zip(rows, marks, strict=True) if mark != line.mark]
        fitting = [row for row in others if _may_be_cut(line, row["date"], row["text"] == line.start)]
        in_place = any(row["row"] == line.row and (row["text"] == line.start or row in fitting) for row in others)
        signs.append([line.mark in marks, in_place, bool(fitting)])
    return signs


def _may_be_cut(line: Unfinished, day: date | None, has_same_text: bool) -> bool:
    """Whether the stored date fits a whole line of this day. The 2nd may be what is left of the 25th."""
    if line.date is None or day is None:
        return line.date is None
    stored = date.fromisoformat(line.date)
    return stored == day or (has_same_text and day.day >= 10 and stored == day.replace(day=day.day // 10))


def _marks(block: RowBlock, at: np.typing.NDArray[np.intp]) -> list[str]:
    marks = block.mark("content")[at]
    for name in ("text", *DETAILS):
        marks = chain_each(marks, hash_64(block.rows[name].take(at).combine_chunks()))
    return [f"{mark:016x}" for mark in marks.tolist()]
