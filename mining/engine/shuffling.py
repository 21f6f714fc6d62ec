"""Ranges of 64-bit hashes, by which entries are shuffled so that one task sees all that have the same key."""

from __future__ import annotations

from dataclasses import dataclass

import pyarrow as pa

_KEYS = 2**64
_SENDERS_A_RANGE = 3  # a range's task holds about as much as this many partitions send


@dataclass(frozen=True)
class KeyRange:
    index: int
    low: int
    high: int  # inclusive
    entries: list[pa.Table]  # from each sender in turn, sorted by `key`

    @classmethod
    def of(cls, index: int, count: int, entries: list[pa.Table]) -> KeyRange:
        return cls(index, _low(index, count), _low(index + 1, count) - 1, entries)


def lowest_keys(senders: int, at_least: int = 1) -> list[int]:
    """Where each range starts. Their number is even, to suit the usual numbers of cores."""
    count = max(at_least, 1 if senders < 2 else 2 * -(-senders // (2 * _SENDERS_A_RANGE)))
    return [_low(index, count) for index in range(count)]


def _low(index: int, count: int) -> int:
    return -(-_KEYS * index // count)
