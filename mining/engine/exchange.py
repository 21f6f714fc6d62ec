"""Merging by hash range: each partition sends entries sorted by `key`, and each range's task receives its share."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mining.engine.scratch import Scratch
from mining.store.ledger import slice_keys

_KEYS = 2**64
_PARTITIONS_A_RANGE = 3  # a range's task holds about as much as this many partitions send


@dataclass(frozen=True)
class Exchange:
    scratch: Scratch
    senders: int

    @property
    def slices(self) -> int:
        """Even, to suit the usual numbers of cores."""
        return 1 if self.senders < 2 else 2 * -(-self.senders // (2 * _PARTITIONS_A_RANGE))

    def send(self, topic: str, sender: int, table: pa.Table) -> None:
        lows = np.array([keys.low for keys in self.ranges()[1:]], np.uint64)
        self.scratch.put(f"{topic}/{sender}", table, np.asarray(table["key"]).searchsorted(lows).tolist())

    def has_sent(self, topic: str, sender: int) -> bool:
        return self.scratch.folder.exists(f"{topic}/{sender}")

    def ranges(self, at_least: int = 1) -> list[KeyRange]:
        count = max(self.slices, at_least)
        return [KeyRange(self, i, -(-_KEYS * i // count), -(-_KEYS * (i + 1) // count) - 1) for i in range(count)]


@dataclass(frozen=True)
class KeyRange:
    exchange: Exchange
    index: int
    low: int
    high: int  # inclusive

    def receive(self, topic: str) -> list[pa.Table]:
        """A sorted table from each partition."""
        exchange = self.exchange
        slices = range(self.low * exchange.slices // _KEYS, self.high * exchange.slices // _KEYS + 1)
        tables = exchange.scratch.get_each([f"{topic}/{sender}" for sender in range(exchange.senders)], slices)
        return [slice_keys(table, self.low, self.high) for table in tables]
