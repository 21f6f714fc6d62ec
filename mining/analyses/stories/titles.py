"""A story's title and terms, from what one window holds of it."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.analyses.stories.profiles import best_of_each, heaviest, sum_rows
from mining.analyses.stories.wordings import Wordings
from mining.text.headlines import aptness

_TERMS = 8


def describe(wordings: Wordings, words: csr_array, stories: NDArray[np.integer], wanted: NDArray[np.int32]) -> pa.Table:
    """`stories` has each wording's story. A title is the row that best joins typical words with a plain statement."""
    chosen = np.where(np.isin(stories, wanted), wanted.searchsorted(stories), -1)
    centres = heaviest(sum_rows(words, chosen, len(wanted)), 3 * _TERMS)
    members = np.flatnonzero(chosen >= 0)
    closeness = np.zeros(len(wordings))
    closeness[members] = words[members].multiply(centres[chosen[members]]).sum(axis=1)

    rows = np.flatnonzero(chosen[wordings.of_row] >= 0)
    texts, own = wordings.rows["text"].take(rows).combine_chunks(), wordings.of_row[rows]
    scores = closeness[own] * aptness(texts, np.diff(words.indptr)[own])
    titles = texts.take(best_of_each(chosen[own], np.arange(len(rows)), scores, len(wanted)))
    leading = heaviest(centres, _TERMS)
    terms = pa.ListArray.from_arrays(leading.indptr.astype(np.int32), wordings.spell(leading.indices))
    return pa.table({"story": wanted, "title": titles, "terms": terms})
