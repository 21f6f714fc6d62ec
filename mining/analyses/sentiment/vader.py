"""VADER's scores, with the library asked only where one of its rules can apply.

Most lexicon words count at face value and are summed here. A word in capitals or just after a modifier gets its
valence from the library, and the library weighs the valences around "but". A text with an idiom goes to it whole.
"""

import string
from functools import lru_cache
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from vaderSentiment import vaderSentiment as library

from mining.analyses.sentiment.columns import Scores, beyond_ascii, look_up, rescore, respell
from mining.interpreter import in_turn
from mining.text.strings import Mask, holds
from mining.text.tokens import Tokens

# The library names these inside its methods, where they cannot be imported.
_UNLISTED_MODIFIERS = ("no", "least", "this")
_UNLISTED_CONTEXT = ("but", "or", "at", "doubt")
_ALPHA = 15

_WINDOW = np.arange(-3, 2)  # outside idioms, a word's valence depends on these neighbours alone
_CENTRE = 3
_NO_WORD = -1  # past either end of the text


class _Lexicon:
    """Every word that VADER tells from any other, by code. The last code stands for all other words."""

    def __init__(self) -> None:
        self.analyzer = library.SentimentIntensityAnalyzer()
        valences, boosters = self.analyzer.lexicon, library.BOOSTER_DICT
        idioms = [phrase.split() for phrase in (*library.SPECIAL_CASES, *boosters) if " " in phrase]
        modifiers = {*library.NEGATE, *boosters, *_UNLISTED_MODIFIERS}
        known = sorted({*valences, *modifiers, *_UNLISTED_CONTEXT}.union(*idioms))

        self.known = pa.array(known)
        self.words = [*known, "xxx"]
        self.code = {word: code for code, word in enumerate(self.words)}
        self.valence = np.array([valences.get(word, 0.0) for word in self.words])
        self.is_rated = np.array([word in valences and word not in boosters for word in self.words])
        self.is_modifier = np.array([word in modifiers or "n't" in word for word in self.words])
        # As a neighbour, an ordinary word tells the rules only whether it is in the lexicon.
        stand_ins = [self.code["good" if word in valences else "xxx"] for word in self.words]
        is_ordinary = ~self.is_modifier & ~np.isin(self.words, _UNLISTED_CONTEXT)
        self.stand_in = np.where(is_ordinary, stand_ins, np.arange(len(self.words)))
        # At the centre, it tells them only its valence.
        in_idioms = np.isin(self.words, [word for idiom in idioms for word in idiom])
        plain = np.flatnonzero(is_ordinary & self.is_rated & ~in_idioms & np.char.isalpha(self.words))
        _, firsts, alike = np.unique(self.valence[plain], return_index=True, return_inverse=True)
        self.stand_in_at_centre = np.arange(len(self.words))
        self.stand_in_at_centre[plain] = plain[firsts[alike]]
        self.idiom_starts = [(self.code[first], self.code[second]) for first, second, *_ in idioms]
        self.emoji = {ord(emoji): f" {name}" for emoji, name in self.analyzer.emojis.items() if len(emoji) == 1}


_LEXICON = _Lexicon()


def vader_scores(texts: pa.StringArray, tokens: Tokens) -> Scores:
    tokens = _spell_out_emoji(tokens)
    words = _without_punctuation(tokens.vocabulary)
    codes = look_up(words, _LEXICON.known)
    codes[(codes == len(_LEXICON.known)) & holds(pc.ascii_lower(words), "n't")] = _LEXICON.code["don't"]

    rated = np.flatnonzero(_LEXICON.is_rated[codes][tokens.ids])
    rows = tokens.documents[rated]
    places = _WINDOW[:, None] + rated
    is_inside = (places >= tokens.offsets[rows]) & (places < tokens.offsets[rows + 1])
    window_tokens = tokens.ids.take(places, mode="clip")
    windows = np.where(is_inside, codes[window_tokens], _NO_WORD)

    is_upper = _is_upper(words)
    capitals = tokens.sum_by_document(is_upper)
    is_stressed = is_upper[window_tokens] & (capitals < tokens.lengths)[rows]
    valences = _valences(windows, is_stressed)
    _weigh_around_but(valences, rated, tokens, codes == _LEXICON.code["but"])
    scores = _add_up(valences, rows, tokens.lengths, _emphasis(tokens))

    whole = np.unique(rows[_has_idiom(windows)])
    rescore(scores, whole, texts.take(whole), lambda text: list(_LEXICON.analyzer.polarity_scores(text).values()))
    return scores


def _spell_out_emoji(tokens: Tokens) -> Tokens:
    foreign = beyond_ascii(tokens.vocabulary)
    written = tokens.vocabulary.take(foreign)
    spelled = pa.array([token.translate(_LEXICON.emoji) for token in written.to_pylist()], written.type)
    has_emoji = np.array(pc.not_equal(written, spelled))
    return respell(tokens, foreign[has_emoji], spelled.filter(has_emoji))


def _without_punctuation(vocabulary: pa.StringArray) -> pa.StringArray:
    trimmed = pc.ascii_trim(vocabulary, string.punctuation)
    could_be_emoticon = pc.less_equal(pc.utf8_length(trimmed), 2)
    return pc.if_else(could_be_emoticon, vocabulary, trimmed)


def _is_upper(words: pa.StringArray) -> NDArray[np.bool_]:
    is_upper, foreign = np.array(pc.ascii_is_upper(words)), beyond_ascii(words)
    is_upper[foreign] = [word.isupper() for word in words.take(foreign).to_pylist()]
    return is_upper


def _has_idiom(windows: NDArray[np.int32]) -> NDArray[np.bool_]:
    size = len(_LEXICON.words) + 1
    starts = [first * size + second for first, second in _LEXICON.idiom_starts]
    return np.asarray(np.isin(windows[:-1] * size + windows[1:], starts).any(axis=0))


def _valences(windows: NDArray[np.int32], is_stressed: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The valence of the word at the centre of each window (a column)."""
    valences: NDArray[np.float64] = _LEXICON.valence[windows[_CENTRE]]
    ruled = np.flatnonzero(_LEXICON.is_modifier[windows[: _CENTRE + 1]].any(axis=0) | is_stressed[_CENTRE])
    codes, is_centre = windows[:, ruled].T, _WINDOW == 0
    stand_ins = np.where(is_centre, _LEXICON.stand_in_at_centre[codes], _LEXICON.stand_in[codes])
    codes = np.where(codes == _NO_WORD, codes, stand_ins)
    stresses = is_stressed[:, ruled].T & (is_centre | _LEXICON.is_modifier[codes])
    contexts = np.ascontiguousarray(np.hstack([codes, stresses]), np.int16)
    distinct, which = np.unique(contexts.view(f"V{2 * contexts.shape[1]}").ravel(), return_inverse=True)
    with in_turn:
        valences[ruled] = np.array(list(map(_valence_in_context, distinct.tolist())))[which]
    return valences


@lru_cache(maxsize=100_000)
def _valence_in_context(packed: bytes) -> float:
    codes, stresses = np.frombuffer(packed, np.int16).reshape(2, -1).tolist()
    words = [
        _LEXICON.words[code].upper() if is_stressed else _LEXICON.words[code]
        for code, is_stressed in zip(codes, stresses, strict=True)
        if code != _NO_WORD
    ]
    centre = _CENTRE - codes[:_CENTRE].count(_NO_WORD)
    context = SimpleNamespace(words_and_emoticons=words, is_cap_diff=True)
    return float(_LEXICON.analyzer.sentiment_valence(0, context, words[centre], centre, [])[0])


def _weigh_around_but(valences: NDArray[np.float64], rated: NDArray[np.intp], tokens: Tokens, is_but: Mask) -> None:
    """`rated` are the places of the valences among the tokens. Other words have none for the library to change."""
    buts = np.flatnonzero(is_but[tokens.ids])
    rows, firsts = np.unique(tokens.documents[buts], return_index=True)
    bounds = rated.searchsorted(np.column_stack([tokens.offsets[rows], buts[firsts], tokens.offsets[rows + 1]]))
    with in_turn:
        for start, but, stop in bounds[bounds[:, 0] < bounds[:, 2]].tolist():
            weighed, at = valences[start:stop].tolist(), but - start
            weighed.insert(at, 0)
            _LEXICON.analyzer._but_check([""] * at + ["but"], weighed)
            valences[start:stop] = weighed[:at] + weighed[at + 1 :]


def _emphasis(tokens: Tokens) -> NDArray[np.float64]:
    """What each text's exclamation and question marks add to its stronger side."""
    cries, queries = (tokens.sum_by_document(pc.count_substring(tokens.vocabulary, mark).to_numpy()) for mark in "!?")
    return np.asarray(np.minimum(cries, 4) * 0.292 + np.select([queries > 3, queries > 1], [0.96, queries * 0.18]))


def _add_up(
    valences: NDArray[np.float64], rows: NDArray[np.int32], lengths: NDArray[np.int32], emphasis: NDArray[np.float64]
) -> Scores:
    def by_row(values: NDArray[np.generic]) -> NDArray[np.float64]:
        return np.bincount(rows, values.astype(np.float64), len(lengths)).astype(np.float64, copy=False)

    total = by_row(valences)
    negative, positive = by_row((1 - valences) * (valences < 0)), by_row((1 + valences) * (valences > 0))
    total += np.sign(total) * emphasis
    negative, positive = negative + emphasis * (negative > positive), positive + emphasis * (positive > negative)
    neutral = lengths - by_row(valences != 0)
    weight = np.maximum(positive + negative + neutral, 1)
    return {
        "vader_neg": _round(negative / weight, 3),
        "vader_neu": _round(neutral / weight, 3),
        "vader_pos": _round(positive / weight, 3),
        "vader_compound": _round(total / np.sqrt(total * total + _ALPHA), 4),
    }


def _round(values: NDArray[np.float64], digits: int) -> NDArray[np.float64]:
    """As Python rounds, which near a tie is not as NumPy does."""
    rounded = values.round(digits)
    ties = np.flatnonzero(np.abs(values - rounded) > 0.499_999 * 10.0**-digits)
    distinct, which = np.unique(values[ties], return_inverse=True)
    rounded[ties] = np.array([round(value, digits) for value in distinct.tolist()])[which]
    return rounded
