"""Natural case for texts in lower case, Title Case or capitals. No character moves, so spans hold for the original."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.tagging.lexicon import natural_form, phrases
from mining.text.sentences import ends_sentence
from mining.text.stopwords import ENGLISH
from mining.text.tokens import Tokens

_OPENS_NAMES = "new north south east west mount port lake cape"
_CLOSES_NAMES = """
    air airlines airways bank brands capital chemical city communications electric energy financial group holdings
    industries international motor motors partners petroleum resources steel systems technologies telecom university
"""
_PART = re.compile(
    r"""(?P<ending>(?<=\w')(?i:s|t|d|m|ll|re|ve)\b | (?<=\d)[^\W\d_]+)
      | (?P<initials>(?:[^\W\d_]\.)+[^\W\d_]\b | \b[a-zA-Z](?=[\d$&.]) | (?<=&)[a-z]\b)
      | (?P<negation>(?i:[a-z]+n't)\b)
      | [^\W\d_]+""",
    re.VERBOSE,
)

Mask = NDArray[np.bool_]


def has_natural_case(texts: Tokens) -> Mask:
    """Whether each text has both a capital and a lower-case word that Title Case would not leave so."""
    is_plain = _matches(texts, r"^\p{Ll}{3,}\pP*$") & ~_is_among(texts, sorted(ENGLISH))
    return (texts.sum_by_document(is_plain) > 0) & (texts.sum_by_document(_matches(texts, r"\p{Lu}")) > 0)


def restore_case(texts: Tokens) -> Tokens:
    """Texts that have natural case stay as they are."""
    is_restored = np.repeat(~has_natural_case(texts), texts.lengths)
    is_shouted = np.repeat(texts.sum_by_document(_matches(texts, r"\p{Ll}")) == 0, texts.lengths)
    texts = _respell(texts, is_shouted, str.lower)
    texts = _respell(texts, is_restored, lambda word: _PART.sub(_restore_part, word))

    places = np.arange(len(texts.ids)) - texts.offsets[texts.documents]
    # Wires number the versions of a story: "UPDATE 2-Shares fall".
    is_version = is_restored & (places == 1) & _matches(texts, r"^\d-\pL")[texts.ids]
    texts = _respell(texts, np.roll(is_version, -1), str.upper)
    texts = _respell(texts, is_version, lambda word: word[:2] + _capitalise(word[2:]))

    opens_sentence = (places == 0) | np.roll(ends_sentence(texts.vocabulary)[texts.ids], 1)
    has_capital = opens_sentence | _extends_name(texts, opens_sentence) | _capitals_of_phrases(texts)
    return _respell(texts, is_restored & has_capital, _capitalise)


def _extends_name(texts: Tokens, opens_sentence: Mask) -> Mask:
    """The ordinary words of "south Korea" and "Deutsche bank"."""
    precedes_name = np.roll(_matches(texts, r"^\p{Lu}\p{Ll}")[texts.ids] & ~opens_sentence, -1)
    follows_name = np.roll(_matches(texts, r"\p{Lu}\pL*$")[texts.ids], 1)
    opens, closes = (_is_among(texts, words.split())[texts.ids] for words in (_OPENS_NAMES, _CLOSES_NAMES))
    return np.asarray((opens & precedes_name) | (closes & follows_name))


def _restore_part(part: re.Match[str]) -> str:
    written = part[0]
    if part["initials"]:
        return written.upper()
    if part["ending"] or part["negation"]:
        return written.lower()
    return natural_form(written.lower()) if written[1:] == written[1:].lower() else written  # "NSW" and "eBay" stay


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


def _matches(texts: Tokens, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts.vocabulary, pattern))


def _is_among(texts: Tokens, words: list[str]) -> Mask:
    return np.asarray(pc.is_in(texts.vocabulary, pa.array(words)))
