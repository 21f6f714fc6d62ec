"""Reading a batch of headlines into words, with what stories need to know of each word."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.stories.word_lists import MARKET_MOVES, NATIONS, PREPOSITIONS, SEASONS, with_names_of_nations
from mining.settings.text import TextSettings
from mining.text.routine import CALENDAR_WORDS, COMPANY_MARKS
from mining.text.strings import as_mask, is_among, matches
from mining.text.terms import Terms
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words

_LABEL = r"^(?P<label>[^:|]{1,40}(?:: | \| ))"
# A company's notice is given no words.
_NOTICE = (
    r"^REG ?- ?"  # the wires' mark for a filing
    r"| - [A-Z\d][^-]*- [A-Z\d]"  # Acme plc - Form 8.3 - Zenith Ltd
    r"|^[^-]{3,24} - [A-Z]\S*(?: \S+){0,2}$"  # Acme plc - AGM Statement
    r"| [Tt]o (?:Present|Participate) [Aa]t\b"  # Acme to Present at Zenith Conference
)
_ANY_DATE = np.uint64(0x9E3779B97F4A7C15)
_MOST_WORDS = 40  # of a long text, the opening says what it is about


def read_words(texts: pa.StringArray, languages: pa.StringArray, settings: TextSettings) -> tuple[pa.Table, pa.Table]:
    """Each cleaned text's `words` and how many of them are its `label`; and the lexicon that those refer to."""
    written = Tokens.split(texts)
    words = Words.of(split_words(texts, written), languages, settings)
    is_news = ~matches(texts, _NOTICE)[words.tokens.documents]
    tokens = words.tokens.where(is_news & (places_in_text(words.tokens) < _MOST_WORDS))
    vocabulary = tokens.vocabulary
    named = replace(words, tokens=replace(words.tokens, vocabulary=with_names_of_nations(vocabulary)))
    terms = Terms.of(named, settings.model_copy(update={"word_pairs": False})).hashes

    def is_one_of(pattern: str) -> NDArray[np.bool_]:
        return matches(vocabulary, f"^(?:{pattern})$")

    is_date = is_one_of(f"{CALENDAR_WORDS}|{SEASONS}")
    lexicon = {
        "word": vocabulary,
        "term": terms * ~(is_date | is_one_of(COMPANY_MARKS)),  # 0 for a word that has none
        "sign": np.where(is_date, _ANY_DATE, words.hashes),
        "leads_in": words.is_stop | is_one_of(PREPOSITIONS),
        "is_nation": is_among(named.tokens.vocabulary, pa.array(NATIONS, pa.string())),
        "is_market_move": is_one_of(MARKET_MOVES),
        "lower_case_lead": _lower_case_lead(texts, written, vocabulary),
    }
    labels = pc.struct_field(pc.extract_regex(texts, _LABEL), "label").fill_null("").dictionary_encode()
    lengths = split_words(labels.dictionary).lengths[np.asarray(labels.indices)]
    of_rows = {"words": pa.ListArray.from_arrays(tokens.offsets, tokens.ids), "label": lengths}
    return pa.table(of_rows), pa.table(lexicon)


def places_in_text(words: Tokens) -> NDArray[np.int64]:
    return np.arange(len(words.ids)) - words.offsets[words.documents]


def _lower_case_lead(texts: pa.StringArray, written: Tokens, words: pa.StringArray) -> NDArray[np.float64]:
    """Each word's uses in lower case less those with a capital, in the texts that keep capitals for names."""
    is_lower = as_mask(pc.utf8_is_lower(written.vocabulary))
    is_telling = (2 * written.sum_by_document(is_lower) > written.lengths) & ~as_mask(pc.utf8_is_lower(texts))
    uses = np.bincount(written.ids[is_telling[written.documents]], minlength=len(is_lower))
    places = np.asarray(pc.index_in(pc.utf8_lower(written.vocabulary), words).fill_null(len(words)))
    return np.bincount(places, np.where(is_lower, uses, -uses), len(words) + 1)[:-1].astype(np.float64)
