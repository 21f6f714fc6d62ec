"""Where bulky values wait between passes, so that no process holds the corpus."""

from __future__ import annotations

import threading
import uuid
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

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


@dataclass(frozen=True)
class OnMachine(Storage):
    """For threads, and workers on the driver's machine: Arrow files, which any of them reads without a copy.

    Threads share their memory, and so have an `allowance` of it to fill first.
    """

    allowance: Allowance | None = None

    def keep(
        self, function: Callable[..., Result], items: Items, *shared: Any, label: str
    ) -> list[tuple[Result, list[Lazy]]]:
        return self.engine.map(_keep, items, _Shelf(self.folder, label, self.allowance), function, *shared, label=label)

    def shuffle(
        self, send: Send[Result], items: Items, *shared: Any, by: str, starts: Sequence[int], label: str
    ) -> tuple[list[Result], list[Lazy]]:
        shelf = _Shelf(self.folder, label, self.allowance)
        sent = self.engine.map(_send, items, shelf, by, starts, send, *shared, label=label)
        stored = [each for _, each in sent]
        return [result for result, _ in sent], [Lazy(_pieces, stored, i) for i in range(len(starts))]


class Allowance:
    """Bytes of memory. What is taken comes back when nothing refers to it any more."""

    def __init__(self, size: int) -> None:
        self._left, self._lock = size, threading.RLock()

    def __dask_tokenize__(self) -> int:
        return id(self)

    def hold(self, batches: list[pa.RecordBatch]) -> _Held | None:
        size, held = sum(batch.nbytes for batch in batches), _Held(batches)
        if not self._take(size):
            return None
        weakref.finalize(held, self._take, -size)
        return held

    def _take(self, size: int) -> bool:
        with self._lock:
            if fits := size <= self._left:
                self._left -= size
            return fits


class _Held:
    def __init__(self, batches: list[pa.RecordBatch]) -> None:
        self._batches = batches

    def table(self, piece: int = 0) -> pa.Table:
        return pa.Table.from_batches([self._batches[piece]])


class _Filed:
    def __init__(self, batches: list[pa.RecordBatch], folder: Folder, label: str) -> None:
        self._folder, self._name = folder, f"{label.replace(' ', '-')}/{uuid.uuid4().hex}"
        with folder.writing(self._name) as sink, pa.ipc.new_file(sink, batches[0].schema) as writer:
            for batch in batches:
                writer.write_batch(batch)

    def table(self, piece: int = 0) -> pa.Table:
        with self._folder.open(self._name, whole=True) as file:
            return pa.Table.from_batches([pa.ipc.open_file(file).get_batch(piece)])


class _Shelf(NamedTuple):
    folder: Folder
    label: str
    allowance: Allowance | None

    def put(self, batches: list[pa.RecordBatch]) -> _Held | _Filed:
        return (self.allowance and self.allowance.hold(batches)) or _Filed(batches, self.folder, self.label)


def cut(table: pa.Table, by: str, starts: Sequence[int]) -> list[pa.RecordBatch]:
    """The pieces of a sorted table, which share its memory."""
    values = np.asarray(table[by])
    bounds, whole = values.searchsorted(np.array(starts[1:], values.dtype)).tolist(), _as_batch(table)
    nothing = whole.take(np.zeros(0, np.intp))  # Arrow would write an empty slice with all of a column's offsets
    return [whole[start:stop] if start < stop else nothing for start, stop in pairwise([0, *bounds, len(table)])]


def in_file(table: pa.Table, folder: Folder, label: str) -> Lazy:
    return Lazy(_Filed([_as_batch(table)], folder, label).table)


def _keep(item: Any, shelf: _Shelf, function: Callable[..., Any], *shared: Any) -> Any:
    kept: list[Lazy] = []

    def keep(table: pa.Table) -> int:
        kept.append(Lazy(shelf.put([_as_batch(table)]).table))
        return len(kept) - 1

    return function(item, keep, *shared), kept


def _send(
    item: Any, shelf: _Shelf, by: str, starts: Sequence[int], send: Send[Result], *shared: Any
) -> tuple[Result, _Held | _Filed]:
    table, result = send(item, *shared)
    return result, shelf.put(cut(table, by, starts))


def _pieces(stored: list[_Held | _Filed], piece: int) -> list[pa.Table]:
    return [each.table(piece) for each in stored]


def _as_batch(table: pa.Table) -> pa.RecordBatch:
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    return pa.record_batch(columns, schema=table.schema)
