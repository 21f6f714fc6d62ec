"""Where bulky values wait between passes, so that no process holds the corpus."""

from __future__ import annotations

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from mining.engine.lazy import Lazy
from mining.engine.shuffling import KeyRange, lowest_keys
from mining.engine.tasks import Engine, Items
from mining.store.folder import Folder

Result = TypeVar("Result")
Keep = Callable[[pa.Table], int]
"""Keeps a table for later passes, and returns its number among those that the task has kept."""
Send = Callable[..., tuple[pa.Table, Result]]
"""Returns a sorted table to shuffle, and a small result for the driver."""


@dataclass(frozen=True)
class Storage(ABC):
    engine: Engine
    folder: Folder  # which every worker reaches, and which lasts for one run

    @abstractmethod
    def keep(
        self, function: Callable[..., Result], items: Items, *shared: Any, label: str
    ) -> list[tuple[Result, list[Lazy]]]:
        """`function(item, keep, *shared)` for each item: its small result, and the tables that it gave to `keep`."""

    @abstractmethod
    def shuffle(
        self, send: Send[Result], items: Items, *shared: Any, by: str, starts: Sequence[int], label: str
    ) -> tuple[list[Result], list[Lazy]]:
        """The results of `send(item, *shared)`, and for each of `starts` a list with a piece of every table sent.

        A piece has the rows whose column `by` lies from that start up to the next.
        """

    def shuffle_by_key(
        self, send: Send[Result], items: Items, *shared: Any, label: str, at_least: int = 1
    ) -> tuple[list[Result], list[Lazy]]:
        """As `shuffle`, for tables that are sorted by a uint64 `key`. Each `Lazy` is a `KeyRange`."""
        lows = lowest_keys(len(items) if isinstance(items, Sequence) else items.npartitions, at_least)
        results, pieces = self.shuffle(send, items, *shared, by="key", starts=lows, label=label)
        return results, [Lazy(KeyRange.of, index, len(lows), entries) for index, entries in enumerate(pieces)]


class InFiles(Storage):
    """For workers on the driver's machine: Arrow files, which any of them reads without a copy."""

    def keep(
        self, function: Callable[..., Result], items: Items, *shared: Any, label: str
    ) -> list[tuple[Result, list[Lazy]]]:
        return self.engine.map(_keep_in_files, items, self.folder, label, function, *shared, label=label)

    def shuffle(
        self, send: Send[Result], items: Items, *shared: Any, by: str, starts: Sequence[int], label: str
    ) -> tuple[list[Result], list[Lazy]]:
        sent = self.engine.map(_send_to_file, items, self.folder, label, by, starts, send, *shared, label=label)
        names = [name for _, name in sent]
        return [result for result, _ in sent], [Lazy(_read_pieces, self.folder, names, i) for i in range(len(starts))]


def cut(table: pa.Table, by: str, starts: Sequence[int]) -> list[pa.RecordBatch]:
    """The pieces of a sorted table, which share its memory."""
    values = np.asarray(table[by])
    bounds, whole = values.searchsorted(np.array(starts[1:], values.dtype)).tolist(), _as_batch(table)
    nothing = whole.take(np.zeros(0, np.intp))  # Arrow would write an empty slice with all of a column's offsets
    return [whole[start:stop] if start < stop else nothing for start, stop in pairwise([0, *bounds, len(table)])]


def in_file(table: pa.Table, folder: Folder, label: str) -> Lazy:
    return Lazy(_read, folder, _write([_as_batch(table)], folder, label))


def _keep_in_files(item: Any, folder: Folder, label: str, function: Callable[..., Any], *shared: Any) -> Any:
    kept: list[Lazy] = []

    def keep(table: pa.Table) -> int:
        kept.append(in_file(table, folder, label))
        return len(kept) - 1

    return function(item, keep, *shared), kept


def _send_to_file(
    item: Any, folder: Folder, label: str, by: str, starts: Sequence[int], send: Send[Result], *shared: Any
) -> tuple[Result, str]:
    table, result = send(item, *shared)
    return result, _write(cut(table, by, starts), folder, label)


def _as_batch(table: pa.Table) -> pa.RecordBatch:
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    return pa.record_batch(columns, schema=table.schema)


def _write(batches: list[pa.RecordBatch], folder: Folder, label: str) -> str:
    name = f"{label.replace(' ', '-')}/{uuid.uuid4().hex}"
    with folder.writing(name) as sink, pa.ipc.new_file(sink, batches[0].schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return name


def _read(folder: Folder, name: str, piece: int = 0) -> pa.Table:
    with folder.open(name, whole=True) as file:
        return pa.Table.from_batches([pa.ipc.open_file(file).get_batch(piece)])


def _read_pieces(folder: Folder, names: list[str], piece: int) -> list[pa.Table]:
    return [_read(folder, name, piece) for name in names]
