"""The few headlines of a story that each add something new."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.settings.text import TextSettings
from mining.text.cleaning import analysed
from mining.text.headlines import aptness
from mining.text.language_codes import ENGLISH
from mining.text.terms import Terms
from mining.text.words import Words, split_words

_TOLD = 0.1  # what is left of a term's worth once a chosen headline has it
_SAME_DAY = 0.6  # what is left of a day's headlines once one is chosen
_TYPICAL_TERMS = 7


def developments(rows: pa.Table, settings: TextSettings, most: int) -> pa.Table:
    """At most so many of one story's rows of `documents`, in order of date. One is the first day's most typical.

    A term is worth most on the day when it takes off. Each choice is the row with the most worth that is left.
    """
    if not len(rows):
        return rows
    rows = rows.sort_by("date")
    texts = analysed(rows)
    languages = rows["language"].combine_chunks() if "language" in rows.column_names else pa.repeat(ENGLISH, len(rows))
    words = Words.of(split_words(texts), languages.cast(pa.string()), settings)
    holds = (Terms.of(words, settings).count() > 0).astype(np.float64)
    days = np.unique(np.asarray(rows["date"].cast(pa.int32()).fill_null(2**31 - 1)), return_inverse=True)[1]
    worth, lengths = _worth(holds, days), np.diff(holds.indptr)
    # Terms that the story hardly uses are a sign of a side issue.
    typicality = holds @ np.log1p(holds.sum(axis=0)) / np.maximum(lengths, 1)
    opening = aptness(texts, lengths) * typicality**2
    merits = opening / np.maximum(lengths, _TYPICAL_TERMS)

    left, is_told, chosen = np.ones(holds.shape[1]), np.zeros(holds.shape[1], np.bool_), list[int]()
    while len(chosen) < most:
        # A headline must be new in a good part of its terms, and not only in one.
        is_open = holds @ ~is_told >= np.maximum(lengths / 2, 1) if chosen else days == 0
        if not is_open.any():
            break
        best = int(np.argmax(np.where(is_open, worth @ left * merits if chosen else opening, -1)))
        terms = holds.indices[holds.indptr[best] : holds.indptr[best + 1]]
        left[terms] *= _TOLD
        is_told[terms] = True
        merits[days == days[best]] *= _SAME_DAY
        chosen.append(best)
    return rows.take(sorted(chosen))


def _worth(holds: csr_array, days: NDArray[np.intp]) -> csr_array:
    """For each use of a term: more if others use it that day and later, and less if it was used before."""
    day_of_use = np.repeat(days, np.diff(holds.indptr))
    keys = holds.indices.astype(np.int64) * (days.max() + 1) + day_of_use
    ordered = np.sort(keys)
    start, today, tomorrow, end = (
        ordered.searchsorted(bound) for bound in (keys - day_of_use, keys, keys + 1, keys - day_of_use + days.max() + 1)
    )
    before, on_the_day, after = today - start, tomorrow - today, end - tomorrow
    worth = np.log(on_the_day + after / 2 + 0.2) * np.sqrt(on_the_day / (on_the_day + before))
    return csr_array((worth, holds.indices, holds.indptr), shape=holds.shape)
