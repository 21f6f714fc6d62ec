"""Wordings: a window's headlines, with those that have the same terms counted as one."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.analyses.stories.nations import with_names_of_nations
from mining.analyses.stories.profiles import best_of_each
from mining.analyses.stories.windows import weekdays_of
from mining.settings.text import TextSettings
from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain
from mining.text.routine import CALENDAR_WORDS, COMPANY_MARKS
from mining.text.strings import matches
from mining.text.terms import Terms
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words

_SEASONS = "spring|summer|autumn|fall|winter|seasons?|holidays?|christmas|xmas|easter|half|year|week|today"
_PREPOSITIONS = "amid|amidst|despite|following|near|since|toward|towards|without"  # beside the stop words
_LABEL = r"^(?P<label>[^:|]{1,40}(?:: | \| ))"
# A filing has the wires' mark for one, or fields as in "Acme plc - Form 8.3 - Zenith Ltd". It is given no words.
_NOTICE = r"^REG ?- ?| - [A-Z\d][^-]*- [A-Z\d]"
_ANY_DATE = np.uint64(0x9E3779B97F4A7C15)
_MOST_WORDS = 40  # of a long text, the opening says what it is about
_CONTEXT_WORDS = 3


def read_words(texts: pa.StringArray, languages: pa.StringArray, settings: TextSettings) -> tuple[pa.Table, pa.Table]:
    """Each cleaned text's `words` and how many of them are its `label`; and the lexicon that those refer to."""
    words = Words.of(split_words(texts), languages, settings)
    is_news = ~matches(texts, _NOTICE)[words.tokens.documents]
    tokens = words.tokens.where(is_news & (_places(words.tokens) < _MOST_WORDS))
    is_date = matches(tokens.vocabulary, f"^(?:{CALENDAR_WORDS}|{_SEASONS})$")
    is_routine = is_date | matches(tokens.vocabulary, f"^(?:{COMPANY_MARKS})$")
    named = replace(words, tokens=replace(words.tokens, vocabulary=with_names_of_nations(tokens.vocabulary)))
    terms = Terms.of(named, settings.model_copy(update={"word_pairs": False})).hashes
    lexicon = {
        "word": tokens.vocabulary,
        "term": terms * ~is_routine,  # 0 for a word that has none
        "sign": np.where(is_date, _ANY_DATE, words.hashes),
        "leads_in": words.is_stop | matches(tokens.vocabulary, f"^(?:{_PREPOSITIONS})$"),
    }
    labels = pc.struct_field(pc.extract_regex(texts, _LABEL), "label").fill_null("").dictionary_encode()
    lengths = split_words(labels.dictionary).lengths[np.asarray(labels.indices)]
    of_rows = {"words": pa.ListArray.from_arrays(tokens.offsets, tokens.ids), "label": lengths}
    return pa.table(of_rows), pa.table(lexicon)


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
        columns = self._columns[_places(self._words) < lengths[self._words.documents]]
        return np.bincount(columns[columns >= 0], minlength=len(self.terms))

    def spell(self, columns: NDArray[np.integer]) -> pa.StringArray:
        """These terms' commonest spellings."""
        uses = np.flatnonzero(self._columns >= 0)
        ids, firsts, counts = np.unique(self._words.ids[uses], return_index=True, return_counts=True)
        best = best_of_each(self._columns[uses[firsts]], ids, counts, len(self.terms))
        return self._words.vocabulary.take(best[columns])

    @cached_property
    def _words(self) -> Tokens:
        return _tokens(self.rows.select(["words"]).take(self.first_rows), self.lexicon)

    @cached_property
    def _columns(self) -> NDArray[np.intp]:
        """For each of `_words`, or -1."""
        terms = np.asarray(self.lexicon["term"])
        return np.where(terms != 0, self.terms.searchsorted(terms), -1)[self._words.ids]

    @cached_property
    def _is_on_day(self) -> NDArray[np.bool_]:
        is_on_day = np.zeros((len(self), 7), np.bool_)
        is_on_day[self.of_row, weekdays_of(self.rows["date"])] = True
        return is_on_day


def _tokens(rows: pa.Table, lexicon: pa.Table) -> Tokens:
    lists = rows["words"].combine_chunks()
    offsets = np.asarray(lists.offsets)
    return Tokens(lexicon["word"].combine_chunks(), np.array(lists.flatten()), offsets - offsets[0])


def _places(words: Tokens) -> NDArray[np.int64]:
    return np.arange(len(words.ids)) - words.offsets[words.documents]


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
