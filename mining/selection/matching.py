"""Finding the rows that match a query, in their stored words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.selection.language import EVERYTHING, And, Not, Query, Term, terms_of
from mining.selection.segments import Segment, StoredTable
from mining.text.cleaning import analysed, clean_one
from mining.text.compiled import interpreted
from mining.text.stopwords import ACRONYMS, ENGLISH
from mining.text.strings import Mask, as_mask, is_among, matches
from mining.text.tokens import Tokens
from mining.text.words import split_words

_BETWEEN_LETTERS = r"(?:'s)?\W*"
_EDGE = r"[^\pL\pN]"


@dataclass(frozen=True)
class Slot:
    """The words that may stand at one place of a phrase."""

    spellings: tuple[str, ...] = ()
    prefix: str = ""

    def accepts(self, vocabulary: pa.StringArray) -> Mask:
        if self.prefix:
            return as_mask(pc.starts_with(vocabulary, self.prefix))
        return is_among(vocabulary, self.spellings)


@dataclass(frozen=True)
class Phrase:
    """Stored words leave out single letters, so "plan B" is found by its words and then confirmed in the text."""

    slots: tuple[Slot, ...]
    pattern: str = ""

    @classmethod
    def of(cls, term: Term, forms: Callable[[str], list[str]]) -> Phrase:
        if term == EVERYTHING:
            return cls(())
        *stems, rest = clean_one(term.text).split("*")
        slots = []
        for stem in stems:
            words = _words(stem)
            prefix = stem[-1] if re.search(r"(?<![\w.'&])\w$", stem) or not words else words.pop()
            slots += [*map(_exactly, words), Slot(prefix=prefix.lower())]
        slots += map(_exactly, _words(rest))
        if len(slots) > 1 or _has_lone_letter(term.text):
            return cls(tuple(slots), _pattern(term.text))
        if not slots:  # a run of letters too long to be a word
            return cls((Slot(),))
        word = "" if term.is_quoted or stems else slots[0].spellings[0]
        if word and word.lower() not in ENGLISH and not word.isdigit():
            return cls((Slot(tuple(dict.fromkeys([word, *forms(word)]))),))
        return cls(tuple(slots))

    def holds(self, segment: Segment) -> Mask:
        found = np.ones(segment.size, np.bool_)
        if self.slots:
            found = having(segment.words, [slot.accepts(segment.words.vocabulary) for slot in self.slots])
        if self.pattern and found.any():
            found[found] = matches(
                pc.utf8_lower(analysed(segment.read(segment.text_columns).filter(found))), self.pattern
            )
        return found


@dataclass(frozen=True)
class Matcher:
    column: ClassVar[None] = None

    query: Query
    phrases: dict[Term, Phrase]

    @classmethod
    def of(cls, query: Query, table: StoredTable) -> Matcher:
        terms = dict.fromkeys(term for term, _ in terms_of(query))
        return cls(query, {term: Phrase.of(term, lambda word: table.lexicon.forms(word)) for term in terms})

    def holds(self, segment: Segment) -> Mask:
        return self._evaluate(self.query, segment)

    @property
    def other_forms(self) -> list[str]:
        """The spellings that bare words stand for, besides their own."""
        slots = [slot for phrase in self.phrases.values() for slot in phrase.slots]
        typed = {slot.spellings[0] for slot in slots if slot.spellings}
        return sorted({word.lower() for slot in slots for word in slot.spellings} - {word.lower() for word in typed})

    def wanted_words(self, table: StoredTable) -> Iterator[str]:
        """What the query asks for, with the corpus's words in place of each prefix."""
        for term, is_wanted in terms_of(self.query):
            for slot in self.phrases[term].slots if is_wanted else ():
                spellings = table.lexicon.spellings
                yield from (
                    sorted(set(spellings.filter(slot.accepts(spellings)).to_pylist()))
                    if slot.prefix
                    else slot.spellings[:1]
                )

    def _evaluate(self, query: Query, segment: Segment) -> Mask:
        if isinstance(query, Term):
            return self.phrases[query].holds(segment)
        if isinstance(query, Not):
            return ~self._evaluate(query.part, segment)
        combine = np.logical_and if isinstance(query, And) else np.logical_or
        return reduce(combine, (self._evaluate(part, segment) for part in query.parts))


def having(words: Tokens, accepted: list[Mask]) -> Mask:
    """The documents that have a run of words, of which the first is accepted by the first mask, and so on."""
    starts = np.flatnonzero(accepted[0].take(words.ids)).astype(np.int32)
    documents = words.offsets.searchsorted(starts, "right") - 1
    for step, is_accepted in enumerate(accepted[1:], 1):
        goes_on = (starts + step < words.offsets[documents + 1]) & is_accepted[
            words.ids.take(starts + step, mode="clip")
        ]
        starts, documents = starts[goes_on], documents[goes_on]
    found = np.zeros(len(words), np.bool_)
    found[documents] = True
    return found


def _words(text: str) -> list[str]:
    # The small letter keeps a lone "WHO" from being read as a headline in capitals. It is too short to be a word.
    with interpreted():
        words = split_words(pa.array([f"a {text}"]))
    return list(words.vocabulary.take(words.ids).to_pylist())


def _exactly(word: str) -> Slot:
    """Case is ignored, except that "WHO" does not stand for "who"."""
    return Slot((word, word.upper()) if word.upper() in ACRONYMS else (word,))


def _has_lone_letter(text: str) -> bool:
    return bool(re.search(r"(?<![\w.'’&])\w(?![\w*]|[.,'’&]\w)", text))


def _pattern(text: str) -> str:
    """An RE2 pattern for the text's letters and digits in their order, whatever punctuation lies between them."""
    text = re.sub(r"'s\b", "", pc.utf8_lower(clean_one(text)).as_py())
    letters = [r"[^\s]*" if letter == "*" else letter for letter in re.findall(r"[\w*]", text)]
    pieces = re.findall(r"[\w*]+", text) or [""]
    # A lone letter at either end must not be part of a longer word.
    opening = rf"(?:^|{_EDGE})" if len(pieces[0]) == 1 else ""
    closing = rf"(?:$|{_EDGE})" if len(pieces[-1]) == 1 else ""
    return opening + _BETWEEN_LETTERS.join(letters) + closing
