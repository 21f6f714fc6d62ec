"""Counting the rows of each group that use each word and phrase.

A phrase is two words side by side, or with one stop word between them: "wall street", "bank of england".
Nothing here may call a compiled loop, since starting Numba would take as long as the count.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from mining.selection import Segment
from mining.text.strings import is_among, matches
from mining.text.tokens import Tokens

Codes = NDArray[np.int64]
Tally = tuple[Codes, NDArray[np.int32]]
"""Codes of wordings with the group in their lowest bits, ascending, and the rows that each has."""

NOTHING: Tally = np.empty(0, np.int64), np.empty(0, np.int32)

_WORD_BITS, _JOINER_BITS, _GROUP_BITS = 25, 9, 4
_MERGED_AT_ONCE = 500_000
_KEPT_BYTES = 2**28


class Numbering:
    """Numbers from 1 for the words of all files. Stop words come first, so that theirs are small."""

    def __init__(self, stop_words: frozenset[str]) -> None:
        self.stop_words = stop_words
        first = {word: number for number, word in enumerate(["", *sorted(stop_words)])}
        self._numbers = defaultdict(count(len(first)).__next__, first)
        self._words: list[str] = []
        self._kept: dict[str, tuple[Tokens, Codes]] = {}
        self._room, self._lock = _KEPT_BYTES, threading.Lock()

    def read(self, segment: Segment) -> tuple[Tokens, Codes]:
        """A file's words, and the number of each entry of their vocabulary. They are kept, as far as they fit."""
        if segment.path in self._kept:
            return self._kept[segment.path]
        words = segment.words
        with self._lock:
            numbers = np.fromiter(map(self._numbers.__getitem__, words.vocabulary.to_numpy(False)), np.int64)
            self._room -= words.ids.nbytes + words.offsets.nbytes + words.vocabulary.nbytes + numbers.nbytes
            if self._room > 0:
                self._kept[segment.path] = words, numbers
        return words, numbers

    def spell(self, codes: Codes) -> list[str]:
        if len(self._words) < len(self._numbers):
            self._words = list(self._numbers)
        words = self._words
        parts = codes >> _WORD_BITS + _JOINER_BITS, codes >> _WORD_BITS & 2**_JOINER_BITS - 1, codes & 2**_WORD_BITS - 1
        return [" ".join(words[number] for number in numbers if number) for numbers in np.column_stack(parts).tolist()]


def is_phrase(codes: Codes) -> NDArray[np.bool_]:
    return np.asarray(codes >> _WORD_BITS > 0)


def fingerprints(words: Tokens, numbers: Codes) -> NDArray[np.uint64]:
    """A 64-bit number for each document, the same for those with the same words in the same order."""
    places = np.arange(len(words.ids), dtype=np.int32) - np.repeat(words.offsets[:-1], words.lengths)
    weights = _scrambled(np.arange(1, places.max(initial=0) + 2) << 32) | np.uint64(1)
    sums = np.zeros(len(words.ids) + 1, np.uint64)
    np.cumsum(_scrambled(numbers).take(words.ids) * weights.take(places), out=sums[1:])
    return np.diff(sums[words.offsets])


def _uses(segment: Segment, is_wanted: NDArray[np.bool_], numbering: Numbering) -> tuple[Codes, NDArray[np.int32]]:
    """The code and the document of each use of a word or phrase in the wanted documents."""
    words, numbers = numbering.read(segment)
    ids = words.ids[np.repeat(is_wanted, words.lengths)]
    documents = np.repeat(np.flatnonzero(is_wanted).astype(np.int32), words.lengths[is_wanted])
    is_stop = is_among(words.vocabulary, numbering.stop_words)
    is_word = (~is_stop & ~matches(words.vocabulary, r"^[\d.,_]+$")).take(ids)
    numbers = numbers.take(ids)
    is_joiner = is_stop.take(ids) & (numbers < 2**_JOINER_BITS)
    singles = np.flatnonzero(is_word)
    pairs = np.flatnonzero(is_word[:-1] & is_word[1:] & (documents[:-1] == documents[1:]))
    joined = np.flatnonzero(is_word[:-2] & is_joiner[1:-1] & is_word[2:] & (documents[:-2] == documents[2:]))
    codes = [
        numbers[singles],
        numbers[pairs] << _WORD_BITS + _JOINER_BITS | numbers[pairs + 1],
        (numbers[joined] << _JOINER_BITS | numbers[joined + 1]) << _WORD_BITS | numbers[joined + 2],
    ]
    return np.concatenate(codes), documents[np.concatenate([singles, pairs, joined])]


def tally(segment: Segment, groups: NDArray[np.int8], numbering: Numbering) -> Tally:
    """`groups` is negative for the documents that do not count."""
    codes, documents = _uses(segment, groups >= 0, numbering)
    keys = codes << _GROUP_BITS | groups.take(documents)
    # A row counts once for a wording, however often it has it. Only rows with a word twice can have that.
    by_row = np.sort((documents.astype(np.int64) << _WORD_BITS | codes)[~is_phrase(codes)])
    has_twice = np.zeros(segment.size, np.bool_)
    has_twice[by_row[1:][by_row[1:] == by_row[:-1]] >> _WORD_BITS] = True
    doubtful = np.flatnonzero(has_twice.take(documents))
    doubtful = doubtful[np.lexsort((keys[doubtful], documents[doubtful]))]
    is_again = (np.diff(keys[doubtful]) == 0) & (np.diff(documents[doubtful]) == 0)
    distinct, counts = np.unique(np.delete(keys, doubtful[1:][is_again]), return_counts=True)
    return distinct, counts.astype(np.int32)


def frequent(tallies: Iterable[Tally], groups: int, least: int) -> tuple[Codes, NDArray[np.int32]]:
    """The wordings that this many rows have in all, with a column of counts for each group."""
    held = list(tallies)
    sample = np.sort(np.concatenate([keys[::1000] for keys, _ in held])) >> _GROUP_BITS << _GROUP_BITS
    cuts = [0, *np.unique(sample[_MERGED_AT_ONCE // 1000 :: _MERGED_AT_ONCE // 1000]), np.iinfo(np.int64).max]
    found = [_frequent_between(held, ends, groups, least) for ends in pairwise(cuts)]
    return np.concatenate([codes for codes, _ in found]), np.concatenate([counts for _, counts in found])


def _frequent_between(
    tallies: list[Tally], ends: tuple[int, int], groups: int, least: int
) -> tuple[Codes, NDArray[np.int32]]:
    spans = [slice(*keys.searchsorted(ends)) for keys, _ in tallies]
    keys = np.concatenate([keys[span] for (keys, _), span in zip(tallies, spans, strict=True)])
    counts = np.concatenate([counts[span] for (_, counts), span in zip(tallies, spans, strict=True)])
    order = np.argsort(keys, kind="stable")  # which merges sorted runs
    keys, counts = keys[order], counts[order]
    is_first = np.diff(keys >> _GROUP_BITS, prepend=-1) != 0
    wordings = np.cumsum(is_first) - 1
    is_frequent = np.bincount(wordings, counts) >= least
    is_kept = is_frequent[wordings]
    cells = (np.cumsum(is_frequent) - 1)[wordings[is_kept]] * groups + (keys[is_kept] & 2**_GROUP_BITS - 1)
    table = np.bincount(cells, counts[is_kept], is_frequent.sum() * groups).astype(np.int32)
    return keys[is_first][is_frequent] >> _GROUP_BITS, table.reshape(-1, groups)


def _scrambled(numbers: NDArray[np.int64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser."""
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return np.asarray(mixed ^ mixed >> np.uint64(31))
