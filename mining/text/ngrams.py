"""N-grams as integers, which are counted by sorting and spelt out only when they are published."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain
from mining.text.words import Words

KIND_BITS = 4
"""A key is the hash of the words, with its lowest bits replaced by 2 * n + has_stop_word."""

_FILTER_BITS = 18


@dataclass(frozen=True)
class Ngrams:
    """Occurrences of n-grams of one length, in the order of the text."""

    words: Words
    n: int
    keys: Hashes
    starts: NDArray[np.int32]  # where each begins in `words.tokens.ids`

    @classmethod
    def find(
        cls,
        words: Words,
        follows_gap: NDArray[np.bool_],
        n: int,
        in_document: NDArray[np.bool_],
        *,
        stop_free: bool = False,
    ) -> Ngrams:
        """None reaches across a gap, where a word was dropped."""
        ids, offsets = words.tokens.ids, words.tokens.offsets
        keys, starts = _find(ids, offsets, follows_gap, words.hashes, words.is_stop, in_document, n, stop_free)
        return cls(words, n, keys, starts)

    @property
    def documents(self) -> NDArray[np.int32]:
        return self.words.tokens.documents[self.starts]

    def spell(self, occurrences: NDArray[Any]) -> pa.StringArray:
        tokens, starts = self.words.tokens, self.starts[occurrences]
        parts = [tokens.vocabulary.take(tokens.ids[starts + i]) for i in range(self.n)]
        return pc.utf8_lower(pc.binary_join_element_wise(*parts, " "))


def count_keys(keys: Hashes) -> pa.Table:
    """Each distinct `key`, ascending, with its `count`. Sorts `keys` in place."""
    keys.sort()
    distinct, counts = _count_runs(keys)
    return pa.table({"key": distinct, "count": counts})


def add_counts(tables: list[pa.Table]) -> pa.Table:
    """The sum of tables of `key` and `count` that are each sorted by key."""
    runs = [(np.asarray(table["key"]), np.asarray(table["count"])) for table in tables]
    runs += [(np.empty(0, np.uint64), np.empty(0, np.uint32))] * (2 - len(runs))
    while len(runs) > 1:
        runs = [*runs[2:], _add_runs(*map(_read_only, runs[0] + runs[1]))]
    return pa.table({"key": runs[0][0], "count": runs[0][1]})


@compiled
def first_occurrences(keys: Hashes, wanted: Hashes) -> NDArray[np.int64]:
    """Where those of the ascending `wanted` keys that occur in `keys` first do."""
    shift = np.uint64(64 - _FILTER_BITS)
    missing = np.zeros(1 << _FILTER_BITS, np.uint16)  # by their highest bits, which rule out most keys at once
    for key in wanted:
        missing[key >> shift] += 1
    firsts = np.full(len(wanted), -1)
    for at in range(len(keys)):
        if missing[keys[at] >> shift]:
            place = np.searchsorted(wanted, keys[at])
            if place < len(wanted) and wanted[place] == keys[at] and firsts[place] < 0:
                firsts[place] = at
                missing[keys[at] >> shift] -= 1
    return firsts[firsts >= 0]


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba compiles a loop again for each mix of writable and read-only arguments."""
    array.flags.writeable = False
    return array


@compiled
def _find(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int32],
    follows_gap: NDArray[np.bool_],
    hashes: Hashes,
    is_stop: NDArray[np.bool_],
    in_document: NDArray[np.bool_],
    n: int,
    stop_free: bool,
) -> tuple[Hashes, NDArray[np.int32]]:
    keys, starts, size = np.empty(len(ids), np.uint64), np.empty(len(ids), np.int32), np.uint32(0)
    for document in np.flatnonzero(in_document):
        for start in range(offsets[document], offsets[document + 1] - n + 1):
            word = np.uint32(ids[np.uint32(start)])
            key, has_stop_word, has_gap = hashes[word], is_stop[word], False
            for position in range(start + 1, start + n):
                word = np.uint32(ids[np.uint32(position)])
                key = chain(key, hashes[word])
                has_stop_word |= is_stop[word]
                has_gap |= follows_gap[np.uint32(position)]
            keys[size] = key >> np.uint64(KIND_BITS) << np.uint64(KIND_BITS) | np.uint64(2 * n + has_stop_word)
            starts[size] = start
            size += np.uint32(not (has_gap | stop_free & has_stop_word))
    return keys[:size], starts[:size]


@compiled
def _count_runs(keys: Hashes) -> tuple[Hashes, NDArray[np.uint32]]:
    distinct, counts, last = np.empty(len(keys), np.uint64), np.zeros(len(keys), np.uint32), -1
    for i in range(len(keys)):
        last += (i == 0) | (keys[i] != keys[i - 1])
        distinct[last] = keys[i]
        counts[last] += 1
    return distinct[: last + 1], counts[: last + 1]


@compiled
def _add_runs(
    left: Hashes, left_counts: NDArray[np.uint32], right: Hashes, right_counts: NDArray[np.uint32]
) -> tuple[Hashes, NDArray[np.uint32]]:
    keys, counts = np.empty(len(left) + len(right), np.uint64), np.zeros(len(left) + len(right), np.uint32)
    i, j, last, previous = 0, 0, -1, np.uint64(0)
    while i < len(left) or j < len(right):
        if i < len(left) and j < len(right):
            # Arithmetic in place of a branch, which on hashes the processor would guess wrong half the time.
            is_left = left[i] <= right[j]
            key, count = min(left[i], right[j]), np.uint32(left_counts[i] * is_left + right_counts[j] * (1 - is_left))
        else:
            is_left = i < len(left)
            key, count = (left[i], left_counts[i]) if is_left else (right[j], right_counts[j])
        last += (last < 0) | (key != previous)
        keys[last] = previous = key
        counts[last] += count
        i, j = i + is_left, j + 1 - is_left
    return keys[: last + 1], counts[: last + 1]
