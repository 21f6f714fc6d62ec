"""Whether news is good or bad, from -1 to 1, by word lists and a few rules. Nothing depends on the corpus."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.strings import as_mask, is_among
from mining.text.tokens import Tokens
from mining.text.tone.lexicon import Role, ToneLexicon, lexicon_with
from mining.text.tone.pieces import split_pieces
from mining.text.tone.rules import add_up, apply_modifiers, apply_moves, look_up

_DIGITS = 4
_IN_A_FEATURE = 0.65


@dataclass(frozen=True)
class Reason:
    """A word or phrase that had a part in a score."""

    words: str
    role: str
    tone: float  # what it adds, once the words around it have acted; 0 if it only acts on others


def score_tone(tokens: Tokens, own_words: Mapping[str, float] | None = None) -> NDArray[np.float64]:
    """The tone of each cleaned text, given split at white space. `own_words` overrule the lists."""
    return _read(split_pieces(tokens), lexicon_with(own_words or {}))[0]


def explain_tone(text: str, own_words: Mapping[str, float] | None = None) -> tuple[float, list[Reason]]:
    """The tone of one cleaned text, and the words that made it."""
    lexicon, pieces = lexicon_with(own_words or {}), split_pieces(Tokens.split(pa.array([text])))
    scores, roles, tones = _read(pieces, lexicon)
    words = [piece.lstrip("-") for piece in pieces.vocabulary.take(pieces.ids).to_pylist()]
    roles, tones = roles[1:], tones[1:]
    reasons = [
        Reason(" ".join(words[start:stop]), Role(roles[start]).name.lower(), round(float(tones[start]), 2) + 0.0)
        for start, stop in pairwise(np.flatnonzero(roles != Role.REST))
        if tones[start] or Role.THING <= roles[start] <= Role.MEND
    ]
    return float(scores[0]), reasons


def _read(pieces: Tokens, lexicon: ToneLexicon) -> tuple[NDArray[np.float64], NDArray[np.int8], NDArray[np.float32]]:
    """Each text's score, and the role and tone of each piece. Those have an END before, between and after the texts."""
    words, phrases = lexicon.describe(pieces.vocabulary), (lexicon.phrases, lexicon.first_branches)
    senses, roles, tones = look_up(pieces.ids, pieces.offsets, words, *phrases, lexicon.senses)
    apply_moves(senses, roles, tones, lexicon.senses)
    apply_modifiers(senses, roles, tones, lexicon.senses)
    scores = add_up(senses, roles, tones, lexicon.senses, len(pieces))
    scores[_are_features(pieces, words, lexicon)] *= _IN_A_FEATURE
    return scores.round(_DIGITS) + 0.0, roles, tones


def _are_features(pieces: Tokens, words: NDArray[Any], lexicon: ToneLexicon) -> NDArray[np.bool_]:
    """Titles such as "The Art of War" or "Living With Floods", which name a subject and report nothing."""
    # Title Case has two capitals or more, and no long word in lower case.
    is_feature = pieces.sum_by_document(np.where(words["is_lower"], -np.inf, words["is_capitalised"])) > 1
    firsts = pieces.vocabulary.take(pieces.ids[pieces.offsets[:-1][is_feature]])
    has_sign = pieces.sum_by_document(lexicon.senses["softens"][words["sense"]])[is_feature] > 0
    is_feature[is_feature] = has_sign | (
        as_mask(pc.ends_with(firsts, "ing")) & ~is_among(firsts, ["Beijing", "Boeing"])
    )
    return is_feature
