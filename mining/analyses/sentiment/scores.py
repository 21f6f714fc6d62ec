"""Each text's six scores: the libraries' own, or for a long text their means over its sentences."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.sentiment.columns import Scores
from mining.analyses.sentiment.pattern import pattern_scores
from mining.analyses.sentiment.vader import vader_scores
from mining.text.sentences import split_sentences
from mining.text.tokens import Tokens

LONGEST_WHOLE, SHORTEST_BY_SENTENCE = 300, 500  # characters; between them, one way of scoring fades into the other
LONGEST_SENTENCE = 500  # VADER's time grows with the square of what it is given

_SHARES = ("vader_neg", "vader_neu", "vader_pos")
_STRETCH = re.compile(rf"\S.{{0,{LONGEST_SENTENCE - 1}}}(?!\S)|\S{{{LONGEST_SENTENCE}}}")


def score(texts: pa.StringArray, tokens: Tokens) -> Scores:
    """`tokens` are `texts` split at white space."""
    is_long = pc.binary_length(texts).to_numpy() > LONGEST_WHOLE  # bytes are quicker to count
    if not is_long.any():
        return _score_whole(texts, tokens)
    beyond = pc.utf8_length(texts).to_numpy() - LONGEST_WHOLE
    weight = np.clip(beyond / (SHORTEST_BY_SENTENCE - LONGEST_WHOLE), 0, 1)
    scores = _score_whole(pc.if_else(weight < 1, texts, ""), tokens.where((weight < 1)[tokens.documents]))
    by_sentence = _score_by_sentence(tokens.where((weight > 0)[tokens.documents]))
    return {name: (1 - weight) * whole + weight * by_sentence[name] for name, whole in scores.items()}


def _score_by_sentence(tokens: Tokens) -> Scores:
    """The libraries ignore neutral words, so the overall scores ignore neutral sentences."""
    sentences, documents = split_sentences(tokens)
    stretches = pa.array(map(cut_short, sentences.to_pylist()), pa.list_(pa.string()))
    parts, rows = stretches.flatten(), documents.repeat(stretches.value_lengths())
    sizes, means = pc.utf8_length(parts).to_numpy(), {}
    for name, values in _score_whole(parts, Tokens.split(parts)).items():
        weights = sizes if name in _SHARES else values != 0
        totals = np.bincount(rows, weights, len(tokens))
        means[name] = np.bincount(rows, values * weights, len(tokens)) / np.maximum(totals, 1)
    return means


def cut_short(sentence: str) -> list[str]:
    """The sentence, or an overlong one in stretches, cut between words where it can be."""
    return _STRETCH.findall(sentence)


def _score_whole(texts: pa.StringArray, tokens: Tokens) -> Scores:
    return vader_scores(texts, tokens) | pattern_scores(texts, tokens)
