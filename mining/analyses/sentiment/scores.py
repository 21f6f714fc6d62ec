"""Each text's six scores: the libraries' own, or for a long text VADER's mean over its sentences."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.sentiment.columns import Scores
from mining.analyses.sentiment.pattern import pattern_scores
from mining.analyses.sentiment.vader import vader_scores
from mining.text.sentences import split_sentences
from mining.text.tokens import Tokens

LONGEST_WHOLE, SHORTEST_BY_SENTENCE = 250, 400  # characters; between them, one way of scoring fades into the other
LONGEST_SENTENCE = 500  # VADER's time grows with the square of what it is given

_STRETCH = re.compile(rf"\S.{{0,{LONGEST_SENTENCE - 1}}}(?!\S)|\S{{{LONGEST_SENTENCE}}}")


def score(texts: pa.StringArray, tokens: Tokens) -> Scores:
    """`tokens` are `texts` split at white space."""
    if (pc.binary_length(tokens.vocabulary).to_numpy() > LONGEST_SENTENCE).any():  # these would hold TextBlob up
        texts = pc.replace_substring_regex(texts, rf"\S{{{LONGEST_SENTENCE}}}", r"\0 ")
        tokens = Tokens.split(texts)
    return _vader_at_any_length(texts, tokens) | pattern_scores(texts, tokens)


def _vader_at_any_length(texts: pa.StringArray, tokens: Tokens) -> Scores:
    """VADER adds its words' scores up, where TextBlob takes their mean."""
    if not (pc.binary_length(texts).to_numpy() > LONGEST_WHOLE).any():  # bytes are quicker to count
        return vader_scores(texts, tokens)
    beyond = pc.utf8_length(texts).to_numpy() - LONGEST_WHOLE
    weight = np.clip(beyond / (SHORTEST_BY_SENTENCE - LONGEST_WHOLE), 0, 1)
    if not weight.any():
        return vader_scores(texts, tokens)
    scores = vader_scores(pc.if_else(weight < 1, texts, ""), tokens.where(np.repeat(weight < 1, tokens.lengths)))
    by_sentence = _vader_by_sentence(tokens.where(np.repeat(weight > 0, tokens.lengths)))
    return {name: (1 - weight) * whole + weight * by_sentence[name] for name, whole in scores.items()}


def _vader_by_sentence(tokens: Tokens) -> Scores:
    """VADER's overall score ignores neutral words, so this one ignores neutral sentences."""
    sentences, documents = split_sentences(tokens)
    stretches = pa.array(map(cut_short, sentences.to_pylist()), pa.list_(pa.string()))
    parts, rows = stretches.flatten(), documents.repeat(stretches.value_lengths())
    sizes, means = pc.utf8_length(parts).to_numpy(), {}
    for name, values in vader_scores(parts, Tokens.split(parts)).items():
        weights = values != 0 if name == "vader_compound" else sizes
        totals = np.bincount(rows, weights, len(tokens))
        means[name] = np.bincount(rows, values * weights, len(tokens)) / np.maximum(totals, 1)
    return means


def cut_short(sentence: str) -> list[str]:
    """The sentence, or an overlong one in stretches, cut between words where it can be."""
    return _STRETCH.findall(sentence)
