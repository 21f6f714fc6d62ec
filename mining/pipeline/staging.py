"""Reading sources once, front to back, into blocks of bounded size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dask.delayed import Delayed, delayed

from mining.engine.scratch import Scratch
from mining.engine.tasks import Engine
from mining.engine.workspace import Workspace
from mining.errors import MiningError
from mining.settings import Settings
from mining.sources import DateEvidence, Source, collecting, has_changed, read


@dataclass(frozen=True)
class Block:
    """Records in scratch. Their `source` column is an index into the run's sources."""

    name: str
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
    changed: bool = False  # while it was read


@dataclass(frozen=True)
class Staged:
    readings: list[Reading]  # one for each source
    rows: list[Block]
    rejects: list[Block]


def stage(sources: list[Source], engine: Engine, workspace: Workspace) -> Staged:
    results = engine.map(_stage_group, list(_groups(sources, workspace.settings)), workspace, label="read")
    return Staged(
        [reading for result in results for reading in result.readings],
        [block for result in results for block in result.rows],
        [block for result in results for block in result.rejects],
    )


def _groups(sources: list[Source], settings: Settings) -> Iterator[Any]:
    """Runs of numbered sources, a task each: small files share a task, and so a partition."""
    group: list[tuple[int, Source]] = []
    size = 0
    for number, source in enumerate(sources):
        is_lazy = isinstance(source.frame, Delayed)
        if group and (is_lazy or size + source.size > settings.partition_bytes):
            yield group
            group, size = [], 0
        if is_lazy:
            yield delayed(_with_frame)(number, delayed(replace(source, frame=None), traverse=False), source.frame)
        else:
            group.append((number, source))
            size += source.size
    if group:
        yield group


def _with_frame(number: int, source: Source, frame: Any) -> list[tuple[int, Source]]:
    return [(number, replace(source, frame=frame))]


def _stage_group(group: list[tuple[int, Source]], workspace: Workspace) -> Staged:
    first = group[0][0]
    rows = _Packer(workspace.scratch, workspace.settings, f"rows/{first}", "text")
    rejects = _Packer(workspace.scratch, workspace.settings, f"rejects/{first}", "raw")
    readings = []
    for number, source in group:
        reading = Reading()
        try:
            with collecting(reading.notices):
                for batch in read(source, workspace.settings):
                    rows.add(number, batch.rows)
                    rejects.add(number, batch.rejects)
                    reading.rows += len(batch.rows)
                    reading.rejected += len(batch.rejects)
                    reading.blank += batch.blank
                    reading.dates += batch.dates
        except (MiningError, OSError):
            # A file that is still being written looks broken.
            if not has_changed(source):
                raise
        readings.append(Reading(changed=True) if has_changed(source) else reading)
    return Staged(readings, rows.close(), rejects.close())


@dataclass
class _Packer:
    """Cuts a stream of tables into blocks that each fit a partition."""

    scratch: Scratch
    settings: Settings
    prefix: str
    bulky_column: str
    _blocks: list[Block] = field(default_factory=list)
    _pending: list[pa.Table] = field(default_factory=list)
    _rows: int = 0
    _bytes: int = 0

    def add(self, source: int, table: pa.Table) -> None:
        table = table.add_column(0, "source", pa.array(np.full(len(table), source, np.int32)))
        ends = np.cumsum(np.asarray(pc.binary_length(table[self.bulky_column])), dtype=np.int64)
        start = used = 0
        while start < len(table):
            stop = int(ends.searchsorted(used + self.settings.partition_bytes - self._bytes, "right"))
            stop = min(max(stop, start + (self._rows == 0)), start + self.settings.partition_size - self._rows)
            if stop > start:
                self._pending.append(table.slice(start, stop - start))
                self._rows, self._bytes = self._rows + stop - start, self._bytes + int(ends[stop - 1]) - used
                start, used = stop, int(ends[stop - 1])
            if start < len(table):
                self._flush()

    def close(self) -> list[Block]:
        if self._pending:
            self._flush()
        return self._blocks

    def _flush(self) -> None:
        table = pa.concat_tables(self._pending)
        sources = range(table["source"][0].as_py(), table["source"][-1].as_py() + 1)
        block = Block(f"{self.prefix}-{len(self._blocks)}", len(table), sources)
        self.scratch.put(block.name, table)
        self._blocks.append(block)
        self._pending, self._rows, self._bytes = [], 0, 0
