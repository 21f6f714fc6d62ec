"""The words and word pairs that can burst, as integers that sort by period."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mining.algorithms.periods import Days, period_of
from mining.corpus.columns import from_entries, to_entries
from mining.corpus.partition import Partition
from mining.settings.periods import Unit
from mining.steps import Columns
from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain
from mining.text.routine import CALENDAR_WORDS, COMPANY_MARKS
from mining.text.strings import matches

PHRASE_BITS = np.uint64(42)
"""A key is the number of the period's first day, then this many bits: the phrase's hash, and 1 if it is a pair."""
PHRASE_MASK = (np.uint64(1) << PHRASE_BITS) - np.uint64(1)

_DAY_ZERO = np.datetime64("0000-01-01")


@dataclass(frozen=True)
class Mentions:
    """The first use of each phrase in each dated row that counts. One long article alone cannot make a burst."""

    keys: Hashes
    starts: NDArray[np.int32]  # where each begins in `partition.words.tokens.ids`

    @classmethod
    def find(cls, partition: Partition, unit: Unit) -> Mentions:
        words, dates = partition.words.tokens, partition.column("date")
        hashes = np.array(to_entries(partition.feature("telling words")).field("hash"))
        is_telling = hashes != 0
        days = np.asarray(dates.fill_null(0))
        changes = np.flatnonzero(np.diff(days.view(np.int64), prepend=np.iinfo(np.int32).min))
        first_keys = first_key(period_of(days[changes], unit)).repeat(np.diff(changes, append=len(days)))
        used = np.flatnonzero(partition.counted & np.array(dates.is_valid()))
        slots = 1 << (512 + 4 * int(words.lengths.max(initial=0))).bit_length()
        return cls(*_find(words.ids, words.offsets, partition.follows_gap, used, hashes, is_telling, first_keys, slots))


def words_in(keys: Hashes) -> NDArray[np.int64]:
    return (keys & np.uint64(1)).astype(np.int64) + 1


def first_key(periods: Days) -> Hashes:
    return (periods - _DAY_ZERO).astype(np.uint64) << PHRASE_BITS


def period_of_key(keys: Hashes) -> Days:
    return _DAY_ZERO + (keys >> PHRASE_BITS).astype(np.int64)


def classify_words(partition: Partition) -> Columns:
    """The hash of each word that can be in a burst, and 0 for the others."""
    words, tokens = partition.words, partition.words.tokens
    is_routine = matches(tokens.vocabulary, f"^(?:{CALENDAR_WORDS}|{COMPANY_MARKS})$")
    return {"telling words": from_entries({"hash": words.hashes * (~words.is_stop & ~is_routine)}, len(tokens))}


@compiled
def _find(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int32],
    follows_gap: NDArray[np.bool_],
    documents: NDArray[np.intp],
    hashes: Hashes,
    is_telling: NDArray[np.bool_],
    first_keys: Hashes,
    slots: int,
) -> tuple[Hashes, NDArray[np.int32]]:
    keys, starts, size = np.empty(2 * len(ids), np.uint64), np.empty(2 * len(ids), np.int32), 0
    # A hash set of the current document's phrases. Slots that another document filled count as free.
    held, holder = np.zeros(slots, np.uint64), np.full(slots, -1)
    for document in documents:
        end = offsets[document + 1]
        for start in range(offsets[document], end):
            for last in range(start, min(start + 2, end)):
                if not is_telling[ids[last]] or (last > start and follows_gap[last]):
                    break
                phrase = hashes[ids[start]] if last == start else chain(hashes[ids[start]], hashes[ids[last]])
                slot = np.int64(phrase) & (slots - 1)
                while holder[slot] == document and held[slot] != phrase:
                    slot = (slot + 1) & (slots - 1)
                keys[size] = first_keys[document] | phrase << np.uint64(1) & PHRASE_MASK | np.uint64(last - start)
                starts[size] = start
                size += holder[slot] != document
                held[slot], holder[slot] = phrase, document
    return keys[:size], starts[:size]
