"""TextBlob's polarity and subjectivity (its "pattern" analyser), with the library asked only where a rule can apply.

A text's scores are the means over its rated words. Where a modifier, a negation or "!" may act on one, the
library scores the few words that matter; a text with anything like an emoticon goes to it whole.
"""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from textblob._text import EMOTICONS, EOS, PUNCTUATION
from textblob.en import sentiment as library

from mining.analyses.sentiment.columns import Scores, look_up, rescore, respell
from mining.text.compiled import compiled
from mining.text.strings import holds, matches
from mining.text.tokens import Tokens

# What a word does: a modifier or negation reaches across short words, and no further than a long one.
_LONG, _SHORT, _RATED, _MODIFIER = range(4)
_ANY_LONG_WORD = "xxx"
_QUOTE = "['\"“”‘’]"


class _Lexicon:
    """Every word that TextBlob tells from any other, by code. The last code stands for all other words."""

    def __init__(self) -> None:
        senses = dict(library.items())
        known = sorted({*senses, *library.negations})
        modifiers = {word for word in senses if any(tag in senses[word] for tag in library.modifiers)}
        modifiers.update(library.negations)

        self.known = pa.array(known)
        self.role = np.array([_MODIFIER if word in modifiers else _RATED for word in known] + [_LONG], np.int8)
        self.is_rated = np.array([word in senses for word in known] + [False])
        ratings = [senses[word][None][:2] if word in senses else (0.0, 0.0) for word in known]
        self.polarity, self.subjectivity = np.array([*ratings, (0.0, 0.0)]).T

        # The library finds emoticons even with spaces in them or a word stuck to their front.
        gap = r"[\s\pZ\v\x1c-\x1f\x85]*"
        word_end = "(?:[^A-Za-z0-9]|n't|$)"
        faces = sorted(set().union(*EMOTICONS.values()))
        spread = [gap.join(map(re.escape, face)) + (word_end if face[-1].isalnum() else "") for face in faces]
        self.needs_whole_text = "(?i)" + "|".join([*spread, rf"\({gap}!", EOS])


_LEXICON = _Lexicon()  # on import, which threads take in turn: the library's own lazy loading is not thread-safe


def pattern_scores(texts: pa.StringArray, tokens: Tokens) -> Scores:
    tokens = _split_at_quotes(tokens)
    words = pc.ascii_rtrim(pc.ascii_ltrim(tokens.vocabulary, PUNCTUATION.replace(".", "")), PUNCTUATION)
    codes = look_up(words, _LEXICON.known)
    dotted = np.flatnonzero(_LEXICON.is_rated[codes] & holds(tokens.vocabulary, "."))
    codes[dotted[list(map(_is_abbreviation, tokens.vocabulary.take(dotted).to_pylist()))]] = len(_LEXICON.known)
    roles = _LEXICON.role[codes]
    roles[(roles == _LONG) & (pc.utf8_length(words).to_numpy() <= 2)] = _SHORT

    matters, is_modified = _follow_modifiers(roles, tokens.ids, tokens.offsets)
    exclaims = holds(tokens.vocabulary, "!")
    gist = tokens.where(matters | exclaims[tokens.ids])
    rated_words = gist.sum_by_document(_LEXICON.is_rated[codes])
    scores = {
        "polarity": gist.sum_by_document(_LEXICON.polarity[codes]) / np.maximum(rated_words, 1),
        "subjectivity": gist.sum_by_document(_LEXICON.subjectivity[codes]) / np.maximum(rated_words, 1),
    }

    modified = np.flatnonzero(is_modified | (gist.sum_by_document(exclaims) > 0) & (rated_words > 0))
    spellings = pc.if_else((roles == _LONG) & ~exclaims, _ANY_LONG_WORD, tokens.vocabulary)
    gists = pa.ListArray.from_arrays(gist.offsets, pa.DictionaryArray.from_arrays(gist.ids, spellings)).take(modified)
    rescore(scores, modified, pc.binary_join(gists.cast(pa.list_(pa.string())), " "), _score_gist)

    whole = np.flatnonzero(matches(texts, _LEXICON.needs_whole_text))
    rescore(scores, whole, texts.take(whole), library)
    return scores


def _split_at_quotes(tokens: Tokens) -> Tokens:
    """As the library does, "don't" becomes "do" and single letters."""
    quoted = np.flatnonzero(pc.match_substring_regex(tokens.vocabulary, _QUOTE))
    spaced = pc.replace_substring(tokens.vocabulary.take(quoted), "n't", " t")
    return respell(tokens, quoted, pc.replace_substring_regex(spaced, _QUOTE, " "))


@lru_cache(maxsize=100_000)
def _parts(token: str) -> list[str]:
    return " ".join(library.tokenizer(token)).lower().split()


def _is_abbreviation(token: str) -> bool:
    """Whether the word keeps its full stop, as "Ill." does, and so is not the rated word."""
    return any(part.endswith(".") and part[0].isalpha() for part in _parts(token))


@lru_cache(maxsize=100_000)
def _score_gist(gist: str) -> tuple[float, float]:
    polarity, subjectivity = library([part for token in gist.split() for part in _parts(token)])
    return polarity, subjectivity


@compiled
def _follow_modifiers(
    roles: NDArray[np.int8], ids: NDArray[np.int32], offsets: NDArray[np.int32]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which tokens can affect a score, and in which documents a modifier reaches a word that it may act on."""
    matters, is_modified = np.zeros(len(ids), np.bool_), np.zeros(len(offsets) - 1, np.bool_)
    for document in range(len(is_modified)):
        in_reach = False
        for position in range(offsets[document], offsets[document + 1]):
            role = roles[ids[position]]
            matters[position] = in_reach or role >= _RATED
            is_modified[document] |= in_reach and role >= _RATED
            in_reach = role == _MODIFIER or (in_reach and role == _SHORT)
    return matters, is_modified
