"""Natural case for texts in lower case, Title Case or capitals. No character moves, so spans hold for the original."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.features.tagging.known import given_names, known_names
from mining.features.tagging.lexicon import (
    WIRE_LABELS,
    is_known,
    is_known_acronym,
    may_be_surname,
    natural_form,
    phrases,
)
from mining.text.companies import SURE_FORMS
from mining.text.sentences import ends_sentence
from mining.text.stopwords import ENGLISH
from mining.text.strings import Mask, is_among, matches
from mining.text.tokens import Tokens

_OPENS_NAMES = "north south east west mount port lake cape"
CLOSES_NAMES = """
    air airlines airways bank brands capital cement chemical city communications corporation electric electronics energy
    financial foods gas group health holdings industries insurance international life limited media mining motor motors
    networks oil partners petroleum pharma power resources sciences securities solar steel systems technologies telecom
    trust university
"""
_ENDS_COMPANY = rf"(?i)^(?:{SURE_FORMS}|holdings|airlines|airways|pharma)\b"
_END_OF_LABEL = rf"(?i)^(?:\d|{WIRE_LABELS})-\pL"  # a digit numbers a version: "UPDATE 2-Shares fall"
_PART = re.compile(
    r"""(?P<ending>(?<=\w')(?i:s|t|d|m|ll|re|ve)\b | (?<=\d)[^\W\d_]+)
      | (?P<initials>(?:[^\W\d_]\.)+[^\W\d_]\b | \b[a-zA-Z](?=[\d$&.]) | (?<=&)[a-z]\b)
      | (?P<negation>(?i:[a-z]+n't)\b)
      | [^\W\d_]+""",
    re.VERBOSE,
)


def has_natural_case(texts: Tokens) -> Mask:
    """Whether each text has both a capital and a lower-case word that Title Case would not leave so."""
    is_plain = matches(texts.vocabulary, r"^\p{Ll}{3,}\pP*$") & ~is_among(texts.vocabulary, ENGLISH)
    return (texts.sum_by_document(is_plain) > 0) & (texts.sum_by_document(matches(texts.vocabulary, r"\p{Lu}")) > 0)


def restore_case(texts: Tokens) -> Tokens:
    """Texts that have natural case stay as they are."""
    is_restored = np.repeat(~has_natural_case(texts), texts.lengths)
    is_shouted = np.repeat(texts.sum_by_document(matches(texts.vocabulary, r"\p{Ll}")) == 0, texts.lengths)
    texts = _respell(texts, is_shouted, str.lower)
    texts = _respell(texts, is_restored, lambda word: _PART.sub(_restore_part, word))

    places = np.arange(len(texts.ids)) - texts.offsets[texts.documents]
    ends_label = is_restored & (places <= 1) & matches(texts.vocabulary, _END_OF_LABEL)[texts.ids]
    texts = _respell(texts, np.roll(ends_label & (places == 1), -1), str.upper)
    texts = _respell(texts, ends_label, _restore_label)

    opens_sentence = (places == 0) | np.roll(ends_sentence(texts.vocabulary)[texts.ids], 1)
    has_capital = opens_sentence | _extends_name(texts, opens_sentence) | _capitals_of_phrases(texts)
    has_capital |= _is_in_full_name(texts, opens_sentence)
    return _respell(texts, is_restored & has_capital, _capitalise)


def _extends_name(texts: Tokens, opens_sentence: Mask) -> Mask:
    """The ordinary words of "south Korea", "Danske bank" and "target Corp"."""

    def precedes(pattern: str) -> Mask:
        return np.roll(matches(texts.vocabulary, pattern)[texts.ids] & ~opens_sentence, -1)

    def is_one_of(words: Collection[str]) -> Mask:
        return is_among(texts.vocabulary, words)[texts.ids]

    is_unlisted_name = matches(texts.vocabulary, r"\p{Lu}\pL*$")
    is_unlisted_name[is_unlisted_name] = [
        not is_known(name) for name in texts.vocabulary.filter(is_unlisted_name).to_pylist()
    ]
    return (
        (is_one_of(_OPENS_NAMES.split()) & precedes(r"^\p{Lu}\p{Ll}"))
        | (is_one_of(CLOSES_NAMES.split()) & np.roll(is_unlisted_name[texts.ids], 1))
        | (~is_one_of(ENGLISH) & precedes(_ENDS_COMPANY))
    )


def _is_in_full_name(texts: Tokens, opens_sentence: Mask) -> Mask:
    """The ordinary words of "Mike pence" and "bill Clinton"."""
    words = pc.replace_substring_regex(texts.vocabulary, r"(?:'s)?\pP*$", "")
    lowered = pc.utf8_lower(texts.vocabulary)
    follows_given = np.roll(is_among(lowered, given_names(only_sure=True))[texts.ids], 1) & ~opens_sentence
    is_surname = np.zeros(len(words), np.bool_)
    asked = np.unique(texts.ids[follows_given])
    is_surname[asked] = [word not in ENGLISH and may_be_surname(word) for word in words.take(asked).to_pylist()]

    is_name = matches(words, r"^\p{Lu}\p{Ll}") & ~is_among(pc.utf8_lower(words), known_names())
    precedes_name = np.roll(is_name[texts.ids] & ~opens_sentence, -1)
    return (follows_given & is_surname[texts.ids]) | (is_among(lowered, given_names())[texts.ids] & precedes_name)


def _restore_part(part: re.Match[str]) -> str:
    written = part[0]
    if part["initials"]:
        return written.upper()
    if part["ending"] or part["negation"]:
        return written.lower()
    if written[1:] != written[1:].lower():  # "NSW" and "eBay" stay
        return written
    form = natural_form(written.lower())
    # Title Case keeps an acronym's capitals, so "Ted" and "Los" are none.
    is_no_acronym = written[0].isupper() and form.isupper() and not is_known_acronym(written.lower())
    return written if is_no_acronym else form


def _restore_label(word: str) -> str:
    label, _, first_word = word.partition("-")
    return f"{label.upper()}-{_capitalise(first_word)}"


def _capitalise(word: str) -> str:
    return re.sub(r"^\W*[^\W\d_]+\b", lambda start: start[0].title() if start[0].islower() else start[0], word)


def _capitals_of_phrases(texts: Tokens) -> Mask:
    """The tokens that have a capital as part of a listed name."""
    words = sorted({word for phrase in phrases() for word in phrase.lower().split()})
    bare = pc.replace_substring_regex(pc.utf8_lower(texts.vocabulary), r"^\pP+|(?:'s)?[,:;?!)\"']*$", "")
    codes = np.asarray(pc.index_in(bare, pa.array(words)).fill_null(-1))[texts.ids]
    code_of = {word: code for code, word in enumerate(words)}
    is_listed = codes >= 0
    pairs = np.flatnonzero(is_listed[:-1] & is_listed[1:])
    has_capital = np.zeros(len(codes), np.bool_)
    for phrase in map(str.split, phrases()):
        starts = pairs[codes[pairs] == code_of[phrase[0].lower()]]
        starts = starts[starts + len(phrase) <= texts.offsets[texts.documents[starts] + 1]]
        for place, word in enumerate(phrase):
            starts = starts[codes[starts + place] == code_of[word.lower()]]
        for place, word in enumerate(phrase):
            has_capital[starts + place] |= word[0].isupper()
    return has_capital


def _respell(texts: Tokens, is_changed: Mask, change: Callable[[str], str]) -> Tokens:
    """Change some tokens, working on each distinct one once. A change of length, as from "ß" to "SS", is not made."""
    used = np.flatnonzero(np.bincount(texts.ids[is_changed], minlength=len(texts.vocabulary)))
    changed = [new if len(new := change(old)) == len(old) else old for old in texts.vocabulary.take(used).to_pylist()]
    merged = pa.concat_arrays([texts.vocabulary, pa.array(changed, texts.vocabulary.type)]).dictionary_encode()
    new_ids = np.asarray(merged.indices)
    successors = np.zeros(len(texts.vocabulary), np.int32)
    successors[used] = new_ids[len(texts.vocabulary) :]
    return Tokens(merged.dictionary, np.where(is_changed, successors[texts.ids], new_ids[texts.ids]), texts.offsets)
