"""A story's title and terms, from what one window holds of it."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.analyses.stories.grouping import by_day
from mining.analyses.stories.profiles import best_of_each, heaviest, sum_rows, unit
from mining.analyses.stories.wordings import Wordings
from mining.text.headlines import aptness

_TERMS = 8
_A_DAY_OFF = 0.85


def describe(wordings: Wordings, words: csr_array, stories: NDArray[np.integer], wanted: NDArray[np.int32]) -> pa.Table:
    """`stories` has each wording's story, or -1."""
    chosen = np.where(np.isin(stories, wanted), wanted.searchsorted(stories), -1)
    leading = heaviest(sum_rows(words, chosen, len(wanted)), _TERMS)
    terms = pa.ListArray.from_arrays(leading.indptr.astype(np.int32), wordings.spell(leading.indices))
    return pa.table({"story": wanted, "title": _titles(wordings, words, chosen, len(wanted)), "terms": terms})


def _titles(wordings: Wordings, words: csr_array, stories: NDArray[np.intp], count: int) -> pa.StringArray:
    """A plain statement, in the story's most typical words, from the day when it took off. Repeats count in favour."""
    daily = by_day(stories, wordings.days)
    take_offs = np.append((3 * daily >= daily.max(axis=1, keepdims=True)).argmax(axis=1), 0)
    timeliness = _A_DAY_OFF ** np.minimum(abs(wordings.days - take_offs[stories]), 2)
    centres = heaviest(sum_rows(words, stories, count, timeliness), 8 * _TERMS)
    centres.data **= 0.7  # so that a name alone does not make a headline typical
    members, closeness = np.flatnonzero(stories >= 0), np.zeros(len(wordings))
    closeness[members] = words[members].multiply(unit(centres)[stories[members]]).sum(axis=1)
    merits = closeness * timeliness * np.minimum(np.bincount(wordings.of_row), 4) ** 0.1

    rows = np.flatnonzero(stories[wordings.of_row] >= 0)
    texts, own = wordings.rows["text"].take(rows).combine_chunks(), wordings.of_row[rows]
    scores = merits[own] * aptness(texts, np.diff(words.indptr)[own])
    return texts.take(best_of_each(stories[own], np.arange(len(rows)), scores, count))
