"""Storage on a cluster: tables are persisted on the workers, and move between them by Dask's peer-to-peer shuffle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.delayed import Delayed, delayed

from mining.engine import remote
from mining.engine.frames import KEEP_TYPES, block_of, column_of
from mining.engine.lazy import Lazy
from mining.engine.storage import Result, Send, Storage, cut, in_file
from mining.engine.tasks import Items
from mining.process_wide import configured
from mining.store.folder import Folder

# Dask cannot spill what a running task holds. Only the one task that unpacks a large compressed file gets this far.
_BYTES_A_TASK = 2**28
_PARCELS = pa.schema({"receiver": pa.int64(), "sender": pa.int64(), "piece": pa.large_binary()})


class OnWorkers(Storage):
    def keep(
        self, function: Callable[..., Result], items: Items, *shared: Any, label: str
    ) -> list[tuple[Result, list[Lazy]]]:
        tasks = self.engine.tasks(_keep_in_memory, items, self.folder, label, function, *shared, label=label)
        outcomes, tables = self._persist(tasks, label)
        # Where a task kept several tables, each becomes a value of its own, so that they can spread.
        singles = [
            held if count == 1 else delayed(_single)(held, i)
            for (_, count, _), held in zip(outcomes, tables, strict=True)
            for i in range(count)
        ]
        held = iter(self._hold(singles))
        return [
            (result, [Lazy(getitem, next(held), 0) for _ in range(count)] + overflow)
            for result, count, overflow in outcomes
        ]

    def shuffle(
        self, send: Send[Result], items: Items, *shared: Any, by: str, starts: Sequence[int], label: str
    ) -> tuple[list[Result], list[Lazy]]:
        results, sent = self._persist(self.engine.tasks(_pack, items, by, starts, send, *shared, label=label), label)
        blocks = [delayed(_address)(pieces, sender) for sender, pieces in enumerate(sent)]
        with configured(KEEP_TYPES):
            parcels = dd.from_delayed(blocks, meta=block_of(_PARCELS.empty_table()), verify_meta=False)
        divisions = [*range(len(starts)), len(starts)]
        received = parcels.set_index("receiver", divisions=divisions, shuffle_method="p2p").to_delayed()
        return results, [Lazy(_unpack, block) for block in received]

    def _persist(self, tasks: list[Delayed], label: str) -> tuple[list[Any], list[Delayed]]:
        """Of tasks that return pairs: the first of each comes to the driver, and the second stays."""
        small, bulky = ([delayed(getitem)(task, part) for task in tasks] for part in (0, 1))
        held = self._hold(small + bulky)
        return self.engine.compute(results := held[: len(tasks)], results, label), held[len(tasks) :]

    def _hold(self, tasks: list[Delayed]) -> list[Delayed]:
        assert self.engine.client
        return [delayed(future, traverse=False) for future in remote.start(self.engine.client, tasks)] if tasks else []


def _keep_in_memory(item: Any, folder: Folder, label: str, function: Callable[..., Any], *shared: Any) -> Any:
    kept: list[pa.Table] = []
    overflow: list[Lazy] = []

    def keep(table: pa.Table) -> int:
        if sum(each.nbytes for each in kept) < _BYTES_A_TASK:
            kept.append(table.combine_chunks())
        else:
            overflow.append(in_file(table, folder, label))
        return len(kept) + len(overflow) - 1

    return (function(item, keep, *shared), len(kept), overflow), kept


def _single(tables: list[pa.Table], index: int) -> list[pa.Table]:
    return [tables[index]]


def _pack(item: Any, by: str, starts: Sequence[int], send: Send[Result], *shared: Any) -> tuple[Result, pa.Array]:
    """A piece travels as one value, so that the shuffle neither sorts its rows nor converts them."""
    table, result = send(item, *shared)
    return result, pa.array(map(_as_bytes, cut(table, by, starts)), pa.large_binary())


def _as_bytes(piece: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, piece.schema) as writer:
        writer.write_batch(piece)
    return bytes(sink.getvalue())


def _address(pieces: pa.Array, sender: int) -> pd.DataFrame:
    return block_of(pa.table([range(len(pieces)), [sender] * len(pieces), pieces], schema=_PARCELS))


def _unpack(parcels: pd.DataFrame) -> list[pa.Table]:
    pieces = column_of(parcels.sort_values("sender"), "piece")
    return [pa.ipc.open_stream(pa.py_buffer(piece.as_py())).read_all() for piece in pieces]
