"""Reading sources once, front to back, into blocks of bounded size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dask.delayed import Delayed

from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.errors import MiningError
from mining.sources import DateEvidence, Source, collecting, has_changed, read


@dataclass(frozen=True)
class Block:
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


@dataclass(frozen=True)
class Staged:
    readings: list[Reading]  # one for each source
    rows: list[Block]
    rejects: list[Block]


@dataclass(frozen=True)
class _Kept:
    """A block, as the task that keeps it knows it."""

    number: int
    size: int
    sources: range


def stage(sources: list[Source], storage: Storage, workspace: Workspace) -> Staged:
    staged = Staged([], [], [])
    groups = list(_groups(sources, workspace.partition_bytes))
    for (readings, rows, rejects), tables in storage.keep(_stage_group, groups, workspace, label="read"):
        staged.readings.extend(readings)
        for blocks, kept in ((staged.rows, rows), (staged.rejects, rejects)):
            blocks.extend(Block(tables[each.number], each.size, each.sources) for each in kept)
    return staged


def _groups(sources: list[Source], most_bytes: int) -> Iterator[Any]:
    """Runs of numbered sources, a task each: small files share a task, and so a partition."""
    group: list[tuple[int, Source]] = []
    size = 0
    for number, source in enumerate(sources):
        is_lazy = isinstance(source.frame, Delayed)
        if group and (is_lazy or size + source.size > most_bytes):
            yield group
            group, size = [], 0
        if is_lazy:
            yield Lazy(_with_frame, number, replace(source, frame=None), source.frame)
        else:
            group.append((number, source))
            size += source.size
    if group:
        yield group


def _with_frame(number: int, source: Source, frame: Any) -> list[tuple[int, Source]]:
    return [(number, replace(source, frame=frame))]


def _stage_group(
    group: list[tuple[int, Source]], keep: Keep, workspace: Workspace
) -> tuple[list[Reading], list[_Kept], list[_Kept]]:
    rows, rejects = _Packer(keep, workspace, "text"), _Packer(keep, workspace, "raw")
    readings = []
    for number, source in group:
        reading = Reading()
        try:
            with collecting(reading.notices):
                for batch in read(source, workspace.settings.model_copy(update=source.options)):
                    rows.add(number, batch.rows)
                    rejects.add(number, batch.rejects)
                    reading.rows += len(batch.rows)
                    reading.rejected += len(batch.rejects)
                    reading.blank += batch.blank
                    reading.dates += batch.dates
                    reading.columns = batch.columns or reading.columns
                    reading.placeholders += batch.placeholders
                    reading.unterminated = batch.unterminated
        except (MiningError, OSError):
            # A file that is still being written looks broken.
            if not has_changed(source):
                raise
        readings.append(Reading(changed=True) if has_changed(source) else reading)
    return readings, rows.close(), rejects.close()


@dataclass
class _Packer:
    """Cuts a stream of tables into blocks that each fit a partition."""

    keep: Keep
    workspace: Workspace
    bulky_column: str
    _blocks: list[_Kept] = field(default_factory=list)
    _pending: list[pa.Table] = field(default_factory=list)
    _rows: int = 0
    _bytes: int = 0

    def add(self, source: int, table: pa.Table) -> None:
        table = table.add_column(0, "source", pa.array(np.full(len(table), source, np.int32)))
        ends = np.cumsum(np.asarray(pc.binary_length(table[self.bulky_column])), dtype=np.int64)
        start = used = 0
        while start < len(table):
            stop = int(ends.searchsorted(used + self.workspace.partition_bytes - self._bytes, "right"))
            stop = min(max(stop, start + (self._rows == 0)), start + self.workspace.partition_rows - self._rows)
            if stop > start:
                self._pending.append(table.slice(start, stop - start))
                self._rows, self._bytes = self._rows + stop - start, self._bytes + int(ends[stop - 1]) - used
                start, used = stop, int(ends[stop - 1])
            if start < len(table):
                self._flush()

    def close(self) -> list[_Kept]:
        if self._pending:
            self._flush()
        return self._blocks

    def _flush(self) -> None:
        table = pa.concat_tables(self._pending)
        sources = range(table["source"][0].as_py(), table["source"][-1].as_py() + 1)
        self._blocks.append(_Kept(self.keep(table), len(table), sources))
        self._pending, self._rows, self._bytes = [], 0, 0
