"""Reading sources into blocks of bounded size: small files together, and a large one in pieces."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from dask.delayed import Delayed

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.errors import InputError, MiningError
from mining.ingest.packing import Kept, Packer
from mining.interpreter import in_turn
from mining.sources import (
    Batch,
    DateEvidence,
    Piece,
    Source,
    collecting,
    has_changed,
    may_split,
    read,
    read_piece,
    split,
)

log = logging.getLogger(__name__)

_TINY_BYTES = 2**16
_MOST_SPLIT_FILES = 1_000  # so many files keep the workers busy as they are


@dataclass(frozen=True)
class StagedBlock:
    """Records that wait in storage. Their `source` column is an index into the run's sources."""

    table: Lazy
    size: int
    sources: range


@dataclass
class Reading:
    """What came of reading one source."""

    rows: int = 0
    rejected: int = 0
    blank: int = 0
    dates: DateEvidence = field(default_factory=DateEvidence)
    notices: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    placeholders: int = 0
    unterminated: int | None = None
    changed: bool = False  # while it was read

    @property
    def size(self) -> int:
        return self.rows + self.rejected + self.blank

    def count(self, batch: Batch) -> None:
        counts = len(batch.rows), len(batch.rejects), batch.blank
        self.add(Reading(*counts, batch.dates, [], batch.columns, batch.placeholders))
        self.unterminated = batch.unterminated

    def add(self, later: Reading) -> None:
        """Take in the next records of the same source, which were numbered from 1."""
        if later.unterminated:
            self.unterminated = self.size + later.unterminated
        self.rows += later.rows
        self.rejected += later.rejected
        self.blank += later.blank
        self.placeholders += later.placeholders
        self.dates += later.dates
        self.notices += later.notices
        self.changed |= later.changed
        for role, names in later.columns.items():
            self.columns[role] = list(dict.fromkeys([*self.columns.get(role, ()), *names]))


@dataclass(frozen=True)
class Staged:
    readings: list[Reading]  # one for each source
    rows: list[StagedBlock]
    rejects: list[StagedBlock]


@dataclass(frozen=True)
class _Read:
    """What one task read: some whole sources, or a piece of one."""

    readings: dict[int, Reading]
    rows: list[Kept]
    rejects: list[Kept]
    has_failed: bool = False  # a piece that did, perhaps only because it was cut within a record


_Work = tuple[int, Source | Piece]  # with the source's number


def stage(sources: list[Source], storage: Storage, workspace: Workspace) -> Staged:
    pieces, notices = _split_large(sources, storage, workspace)
    done = storage.keep(_stage_group, list(_groups(sources, pieces, workspace)), workspace, label="read")
    if failed := {number for result, _ in done if result.has_failed for number in result.readings}:
        log.info("Reading %d file(s) again, each in one pass", len(failed))
        again = storage.keep(_stage_group, [[(at, sources[at])] for at in sorted(failed)], workspace, label="read")
        done = [each for each in done if failed.isdisjoint(each[0].readings)] + again
        done.sort(key=lambda each: min(each[0].readings))

    staged = Staged([Reading() for _ in sources], [], [])
    for number in pieces.keys() - failed:
        staged.readings[number] = Reading(notices=notices[number], changed=has_changed(sources[number]))
    for result, tables in done:
        before = staged.readings[min(result.readings)].size  # the records of the source's earlier pieces
        for blocks, kept in ((staged.rows, result.rows), (staged.rejects, result.rejects)):
            for each in kept:
                table = Lazy(_renumbered, tables[each.number], before) if before else tables[each.number]
                blocks.append(StagedBlock(table, each.size, each.sources))
        for number, reading in result.readings.items():
            staged.readings[number].add(reading)
    staged.readings[:] = [Reading(changed=True) if reading.changed else reading for reading in staged.readings]
    return staged


def _split_large(
    sources: list[Source], storage: Storage, workspace: Workspace
) -> tuple[dict[int, list[Piece]], dict[int, list[str]]]:
    """The pieces of the files that can be read in parallel, and the notices about their first lines."""
    least = max(workspace.partition_bytes // 2, sum(source.size for source in sources) // _MOST_SPLIT_FILES)
    large = {number: source for number, source in enumerate(sources) if source.size > least and may_split(source)}
    results = storage.engine.map(_split, list(large.values()), workspace, label="split") if large else []
    found = {number: result for number, result in zip(large, results, strict=True) if len(result[0]) > 1}
    return {at: pieces for at, (pieces, _) in found.items()}, {at: notices for at, (_, notices) in found.items()}


def _split(source: Source, workspace: Workspace) -> tuple[list[Piece], list[str]]:
    notices: list[str] = []
    with collecting(notices), suppress(InputError, FileNotFoundError):  # reading it in one pass will say why
        return split(source, workspace.settings.model_copy(update=source.options), workspace.partition_rows), notices
    return [], []


def _groups(sources: list[Source], pieces: dict[int, list[Piece]], workspace: Workspace) -> Iterator[Any]:
    """A task's work each. Small files share a task, and so a partition."""
    group: list[_Work] = []
    size = 0
    for number, source in enumerate(sources):
        is_lazy = isinstance(source.frame, Delayed)
        if group and (is_lazy or number in pieces or size + source.size > workspace.partition_bytes):
            yield group
            group, size = [], 0
        if is_lazy:
            yield Lazy(_with_frame, number, replace(source, frame=None), source.frame)
        elif number in pieces:
            yield from ([(number, piece)] for piece in pieces[number])
        else:
            group.append((number, source))
            size += source.size
    if group:
        yield group


def _with_frame(number: int, source: Source, frame: Any) -> list[_Work]:
    return [(number, replace(source, frame=frame))]


def _stage_group(group: list[_Work], keep: Keep, workspace: Workspace) -> _Read:
    rows, rejects = Packer(keep, workspace, "text"), Packer(keep, workspace, "raw")
    readings = {}
    for number, work in group:
        source = work.source if isinstance(work, Piece) else work
        settings = workspace.settings.model_copy(update=source.options)
        reading = readings[number] = Reading()
        try:
            with collecting(reading.notices), in_turn if _is_tiny(source) else nullcontext():
                for batch in read_piece(work, settings) if isinstance(work, Piece) else read(source, settings):
                    rows.add(number, batch.rows)
                    rejects.add(number, batch.rejects)
                    reading.count(batch)
        except (MiningError, OSError) as error:
            if isinstance(work, Piece) and isinstance(error, InputError | OSError):
                return _Read(readings, [], [], has_failed=True)
            # A file that is still being written looks broken.
            if not has_changed(source):
                raise
        reading.changed = not isinstance(work, Piece) and has_changed(source)
    return _Read(readings, rows.close(), rejects.close())


def _is_tiny(source: Source) -> bool:
    """Whether reading it is all plain Python, with no long call or wait that another thread could use."""
    return source.size < _TINY_BYTES and os.path.isabs(source.url)


def _renumbered(table: pa.Table, before: int) -> pa.Table:
    return table.set_column(table.column_names.index("row"), "row", pc.add(table["row"], before))
