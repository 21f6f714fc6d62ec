"""Whether news is good or bad, from -1 to 1, by word lists and a few rules. Nothing depends on the corpus."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.text.tokens import Tokens
from mining.text.tone.lexicon import Lexicon, Role, lexicon_with
from mining.text.tone.pieces import split_pieces
from mining.text.tone.rules import add_up, apply_modifiers, apply_moves, look_up

_DIGITS = 4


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
    starts = [place for place in range(len(words) + 1) if roles[place + 1] != Role.REST]
    shown = (Role.THING, Role.MOVE, Role.STATE, Role.CHANGE, Role.MEND, Role.MODIFIER)
    reasons = [
        Reason(" ".join(words[start:stop]), Role(role).name.lower(), round(tone, 2) + 0.0)
        for start, stop in zip(starts, starts[1:], strict=False)  # noqa: RUF007
        if (role := roles[start + 1], tone := float(tones[start + 1])) and (tone or role in shown)
    ]
    return float(scores[0]), reasons


def _read(pieces: Tokens, lexicon: Lexicon) -> tuple[NDArray[np.float64], NDArray[np.int8], NDArray[np.float32]]:
    """Each text's score, and the role and tone of each piece. Those have an END before, between and after the texts."""
    words, phrases = lexicon.describe(pieces.vocabulary), (lexicon.phrases, lexicon.first_branches)
    senses, roles, tones = look_up(pieces.ids, pieces.offsets, words, *phrases, lexicon.senses)
    apply_moves(senses, roles, tones, lexicon.senses)
    apply_modifiers(senses, roles, tones, lexicon.senses)
    return add_up(senses, roles, tones, lexicon.senses, len(pieces)).round(_DIGITS) + 0.0, roles, tones
