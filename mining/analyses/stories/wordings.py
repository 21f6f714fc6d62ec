"""Wordings: a window's headlines, with those that have the same terms counted as one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.algorithms.vectors import Vectors, from_codes, to_vectors
from mining.analyses.stories.lexicon import places_in_text
from mining.analyses.stories.profiles import best_of_each
from mining.analyses.stories.windows import weekdays_of
from mining.features.meaning.rows import COLUMN
from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain
from mining.text.tokens import Tokens

_CONTEXT_WORDS = 3
_A_WORD_LATER = 0.92


@dataclass(frozen=True)
class Wordings:
    """`uses` has a row for each wording, in the order of their first rows, and a column for each of `terms`."""

    uses: csr_array
    terms: Hashes  # ascending
    first_rows: NDArray[np.intp]
    of_row: NDArray[np.intp]
    rows: pa.Table
    lexicon: pa.Table

    @classmethod
    def of(cls, rows: pa.Table, lexicon: pa.Table) -> Wordings:
        """From one window's rows, with the columns and the lexicon that `read_words` gave."""
        words, term_of_word = _tokens(rows, lexicon), np.asarray(lexicon["term"])
        words = words.where((term_of_word != 0)[words.ids])
        used = np.flatnonzero(np.bincount(words.ids, minlength=len(lexicon)))
        column_of_word = np.zeros(len(lexicon), np.int32)
        terms, column_of_word[used] = np.unique(term_of_word[used], return_inverse=True)
        cells = (np.ones(len(words.ids), np.float32), column_of_word[words.ids], words.offsets)
        uses = csr_array(cells, shape=(len(words), len(terms)))
        uses.sum_duplicates()
        uses.data[:] = 1
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms[uses.indices])])
        _, firsts, of_row = np.unique(np.diff(sums[uses.indptr]), return_index=True, return_inverse=True)
        first_rows = np.sort(firsts)
        return cls(uses[first_rows], terms, first_rows, first_rows.searchsorted(firsts)[of_row], rows, lexicon)

    def __len__(self) -> int:
        return len(self.first_rows)

    @property
    def stories(self) -> NDArray[np.int32]:
        """The story that an earlier run gave each, or -1."""
        return np.asarray(self.rows["story"])[self.first_rows]

    @cached_property
    def meanings(self) -> Vectors:
        """With no columns where the job goes by words alone."""
        if COLUMN not in self.rows.column_names:
            return np.zeros((len(self), 0), np.float32)
        return from_codes(to_vectors(self.rows[COLUMN], np.int8)[self.first_rows])

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many wordings hold each term."""
        return np.bincount(self.uses.indices, minlength=len(self.terms))

    @cached_property
    def days(self) -> NDArray[np.int64]:
        """The earliest day of the week on which each came, from 0 for Monday."""
        return np.asarray(self._is_on_day.argmax(axis=1))

    @cached_property
    def is_daily(self) -> NDArray[np.bool_]:
        return np.asarray(self._is_on_day.sum(axis=1) >= 3)

    @cached_property
    def fresh_uses(self) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """The wording and the column of each use of a term that goes on in a way that no earlier use did.

        A name in the news is followed by ever new words. A word of a form, as in "X - Total Voting Rights", is not.
        """
        words, uses = self._words, np.flatnonzero(self._columns >= 0)
        contexts = _contexts(words.ids, words.offsets, *(np.array(self.lexicon[name]) for name in ("sign", "leads_in")))
        fresh = uses[~pd.Index(contexts[uses] + self.terms[self._columns[uses]]).duplicated()]
        return words.documents[fresh], self._columns[fresh]

    @cached_property
    def in_labels(self) -> NDArray[np.int64]:
        """How often each term stands in a label, as in "Morning Briefing: ..."."""
        lengths = np.asarray(self.rows["label"])[self.first_rows]
        columns = self._columns[places_in_text(self._words) < lengths[self._words.documents]]
        return np.bincount(columns[columns >= 0], minlength=len(self.terms))

    @cached_property
    def may_be_name(self) -> NDArray[np.bool_]:
        """For each term. Where headlines are all in lower case or in Title Case, any may be."""
        return self._sum_by_term("lower_case_lead") <= 0

    @property
    def is_nation(self) -> NDArray[np.bool_]:
        return self._sum_by_term("is_nation") > 0

    @property
    def is_market_move(self) -> NDArray[np.bool_]:
        return self._sum_by_term("is_market_move") > 0

    @cached_property
    def prominence(self) -> csr_array:
        """Like `uses`, but less for each word that comes first. A headline opens with what it is about."""
        is_term = self._columns >= 0
        cells = (self._words.documents[is_term], self._columns[is_term])
        return csr_array((_A_WORD_LATER ** places_in_text(self._words)[is_term], cells), shape=self.uses.shape).minimum(
            1
        )

    def spell(self, columns: NDArray[np.integer]) -> pa.StringArray:
        """These terms' commonest spellings."""
        uses = np.flatnonzero(self._columns >= 0)
        ids, firsts, counts = np.unique(self._words.ids[uses], return_index=True, return_counts=True)
        best = best_of_each(self._columns[uses[firsts]], ids, counts, len(self.terms))
        return self._words.vocabulary.take(best[columns])

    def _sum_by_term(self, name: str) -> NDArray[np.float64]:
        """A column of the lexicon, over each term's spellings."""
        is_used = self._column_of_word >= 0
        values = np.asarray(self.lexicon[name])[is_used]
        return np.bincount(self._column_of_word[is_used], values, len(self.terms)).astype(np.float64)

    @cached_property
    def _column_of_word(self) -> NDArray[np.intp]:
        """For each entry of the lexicon, or -1."""
        return np.asarray(pc.index_in(self.lexicon["term"], pa.array(self.terms)).fill_null(-1), np.intp)

    @cached_property
    def _words(self) -> Tokens:
        return _tokens(self.rows.select(["words"]).take(self.first_rows), self.lexicon)

    @cached_property
    def _columns(self) -> NDArray[np.intp]:
        """For each of `_words`, or -1."""
        return self._column_of_word[self._words.ids]

    @cached_property
    def _is_on_day(self) -> NDArray[np.bool_]:
        is_on_day = np.zeros((len(self), 7), np.bool_)
        is_on_day[self.of_row, weekdays_of(self.rows["date"])] = True
        return is_on_day


def _tokens(rows: pa.Table, lexicon: pa.Table) -> Tokens:
    lists = rows["words"].combine_chunks()
    offsets = np.asarray(lists.offsets)
    return Tokens(lexicon["word"].combine_chunks(), np.array(lists.flatten()), offsets - offsets[0])


@compiled
def _contexts(ids: NDArray[np.int32], offsets: NDArray[np.int32], signs: Hashes, leads_in: NDArray[np.bool_]) -> Hashes:
    """A hash of the next three words. For a closing phrase, as in "flee after the quake", also what leads to it."""
    contexts = np.zeros(len(ids), np.uint64)
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        for at in range(start, end):
            for later in range(at + 1, min(at + 1 + _CONTEXT_WORDS, end)):
                contexts[at] = chain(contexts[at], signs[ids[later]])
            if at >= end - 2:
                for earlier in range(max(at - 2, start + 1), at):
                    if leads_in[ids[earlier]]:
                        contexts[at] = chain(contexts[at], signs[ids[earlier - 1]] + signs[ids[earlier]])
    return contexts
