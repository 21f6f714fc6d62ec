"""The words and word pairs that can burst, as integers that sort by period."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.trends.periods import Days, period_of
from mining.engine.partition import Partition
from mining.settings.trends import Unit
from mining.text.hashing import Hashes
from mining.text.ngrams import Ngrams, count_keys
from mining.text.words import Words

PHRASE_BITS = np.uint64(42)
"""A key is the number of the period's first day, followed by this many bits of the phrase's hash."""
PHRASE_MASK = (np.uint64(1) << PHRASE_BITS) - np.uint64(1)

_DAY_ZERO = np.datetime64("0000-01-01")
# These come and go with the calendar, whatever the news.
_CALENDAR_WORDS = (
    "january|february|march|april|may|june|july|august|september|october|november|december|"
    "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|(?:mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"first|second|third|fourth|quarter|qtr|[qh]\d|fy\d*|\d.*"
)


class TellingWords(Words):
    """Words in which numbers and calendar words are stop words too."""

    @cached_property
    def is_stop(self) -> NDArray[np.bool_]:
        is_calendar = np.array(pc.match_substring_regex(self.tokens.vocabulary, f"^(?:{_CALENDAR_WORDS})$"))
        return np.asarray(Words(self.tokens, self.stop_list).is_stop | is_calendar)


@dataclass(frozen=True)
class Mentions:
    """Every use of a phrase in the dated rows that count."""

    words: Words
    phrases: Hashes
    starts: NDArray[np.int32]  # where each begins in `words.tokens.ids`
    single_words: int  # how many mentions are of one word; the pairs follow
    first_keys: Hashes  # for each document, the lowest key of its period

    @classmethod
    def find(cls, partition: Partition, unit: Unit) -> Mentions:
        words, dates = TellingWords(partition.words.tokens, partition.words.stop_list), partition.column("date")
        is_used = partition.counted & np.array(dates.is_valid())
        found = [Ngrams.find(words, n, is_used, stop_free=True) for n in (1, 2)]
        phrases = np.concatenate([ngrams.keys for ngrams in found]) >> (np.uint64(64) - PHRASE_BITS)
        days = pc.dictionary_encode(dates.fill_null(0))
        first_keys = first_key(period_of(np.asarray(days.dictionary), unit))[days.indices.to_numpy()]
        return cls(words, phrases, np.concatenate([ngrams.starts for ngrams in found]), len(found[0].keys), first_keys)

    def lengths(self, mentions: NDArray[np.intp]) -> NDArray[np.int64]:
        return np.where(mentions < self.single_words, 1, 2)

    def count(self) -> pa.Table:
        """Each `key` with the `count` of documents that hold it, so that one long article is not a burst."""
        documents = self.words.tokens.documents[self.starts].astype(np.uint64)
        once_each = np.asarray(count_keys(documents << PHRASE_BITS | self.phrases)["key"])
        return count_keys(self.first_keys[(once_each >> PHRASE_BITS).view(np.int64)] | once_each & PHRASE_MASK)


def first_key(periods: Days) -> Hashes:
    return (periods - _DAY_ZERO).astype(np.uint64) << PHRASE_BITS


def period_of_key(keys: Hashes) -> Days:
    return _DAY_ZERO + (keys >> PHRASE_BITS).astype(np.int64)
