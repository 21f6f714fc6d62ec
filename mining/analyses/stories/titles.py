"""A story's title and terms, from what one window holds of it."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import unit_rows
from mining.algorithms.vectors import unit
from mining.analyses.stories.grouping import by_day
from mining.analyses.stories.profiles import best_of_each, heaviest, sum_rows
from mining.analyses.stories.word_lists import MARKET_MOVES
from mining.analyses.stories.wordings import Wordings
from mining.text.headlines import aptness
from mining.text.strings import matches

_TERMS = 8
_A_DAY_OFF, _MARKET_REPORT = 0.85, 0.7  # what is left of such a headline's merit
_CALM_TERM = 0.3  # what a term counts for if it does not surge


def describe(
    wordings: Wordings,
    words: csr_array,
    surges: NDArray[np.float32],
    stories: NDArray[np.integer],
    wanted: NDArray[np.int32],
) -> pa.Table:
    """`stories` has each wording's story, or -1."""
    chosen = np.where(np.isin(stories, wanted), wanted.searchsorted(stories), -1)
    leading = heaviest(sum_rows(words, chosen, len(wanted)), _TERMS)
    terms = pa.ListArray.from_arrays(leading.indptr.astype(np.int32), wordings.spell(leading.indices))
    return pa.table({"story": wanted, "title": _titles(wordings, words, surges, chosen, len(wanted)), "terms": terms})


def _titles(
    wordings: Wordings, words: csr_array, surges: NDArray[np.float32], stories: NDArray[np.intp], count: int
) -> pa.StringArray:
    """A plain statement, in the story's most typical words, from the day when it took off. Repeats count in favour."""
    daily = by_day(stories, wordings.days)
    take_offs = np.append((3 * daily >= daily.max(axis=1, keepdims=True)).argmax(axis=1), 0)
    timeliness = _A_DAY_OFF ** np.minimum(abs(wordings.days - take_offs[stories]), 2)
    centres = heaviest(sum_rows(words, stories, count, timeliness), 8 * _TERMS)
    centres.data **= 0.5  # so that a name alone does not make a headline typical
    centres.data *= np.maximum(surges[centres.indices], _CALM_TERM)
    members, closeness = np.flatnonzero(stories >= 0), np.zeros(len(wordings))
    prominent = words.multiply(wordings.prominence)[members]
    closeness[members] = prominent.multiply(unit_rows(centres)[stories[members]]).sum(axis=1)
    if wordings.meanings.size:
        directions = unit(sum_rows(wordings.meanings, stories, count))[stories[members]]
        closeness[members] *= np.einsum("wd,wd->w", wordings.meanings[members], directions).clip(min=0.1)
    merits = closeness * timeliness * np.minimum(np.bincount(wordings.of_row), 4) ** 0.1

    rows = np.flatnonzero(stories[wordings.of_row] >= 0)
    texts, own = wordings.rows["text"].take(rows).combine_chunks(), wordings.of_row[rows]
    scores = merits[own] * aptness(texts, np.diff(words.indptr)[own])
    scores *= np.where(matches(texts, rf"(?i)\b(?:stocks|shares|{MARKET_MOVES})\b"), _MARKET_REPORT, 1)
    return texts.take(best_of_each(stories[own], np.arange(len(rows)), scores, count))
