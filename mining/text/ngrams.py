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
from mining.text.sentences import joined
from mining.text.words import Words

KIND_BITS = 4
"""A key is the hash of the words, with its lowest bits replaced by 2 * n + has_stop_word."""
GROUP_BITS = 16

_FILTER_BITS = 18


@dataclass(frozen=True)
class Ngrams:
    """Occurrences of n-grams, in the order of the text."""

    words: Words
    keys: Hashes
    starts: NDArray[np.int32]  # where each begins in `words.tokens.ids`
    lengths: NDArray[np.int8]

    @classmethod
    def find(
        cls,
        words: Words,
        follows_gap: NDArray[np.bool_],
        lengths: tuple[int, int],
        documents: NDArray[np.intp],
        groups: NDArray[np.int32] | None = None,
    ) -> Ngrams:
        """From the shortest to the longest of `lengths`. None reaches across a gap, where a word was dropped.

        Given each document's group, only those without a stop word are found, and a key's lowest bits are the group.
        """
        tokens, groups = words.tokens, np.zeros(0, np.int32) if groups is None else np.array(groups)
        found = _find(tokens.ids, tokens.offsets, follows_gap, words.hashes, words.is_stop, documents, groups, *lengths)
        return cls(words, *found)

    def spell(self, occurrences: NDArray[Any]) -> pa.StringArray:
        starts = self.starts[occurrences]
        return pc.utf8_lower(joined(self.words.tokens.stretches(starts, starts + self.lengths[occurrences])))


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
    documents: NDArray[np.intp],
    groups: NDArray[np.int32],
    shortest: int,
    longest: int,
) -> tuple[Hashes, NDArray[np.int32], NDArray[np.int8]]:
    room, is_grouped = len(ids) * (longest - shortest + 1) + 1, len(groups) > 0
    keys, starts, lengths = np.empty(room, np.uint64), np.empty(room, np.int32), np.empty(room, np.int8)
    bits, size = np.uint64(GROUP_BITS if is_grouped else KIND_BITS), np.uint64(0)
    for document in documents:
        end, group = offsets[document + 1], groups[document] if is_grouped else 0
        for start in range(offsets[document], end):
            key, has_stop_word, has_gap = np.uint64(0), False, False
            for n in range(1, min(longest, end - start) + 1):
                position = np.uint32(start + n - 1)
                word = np.uint32(ids[position])
                key = chain(key, hashes[word]) if n > 1 else hashes[word]
                has_stop_word |= is_stop[word]
                has_gap |= follows_gap[position] & (n > 1)
                keys[size] = key >> bits << bits | np.uint64(group if is_grouped else 2 * n + has_stop_word)
                starts[size], lengths[size] = start, n
                size += np.uint64((n >= shortest) & ~(has_gap | is_grouped & has_stop_word))
    return keys[:size], starts[:size], lengths[:size]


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
