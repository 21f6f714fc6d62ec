"""Each text's six scores: the libraries' own, or for a long document their means over its sentences."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.sentiment.columns import Scores
from mining.analyses.sentiment.pattern import pattern_scores
from mining.analyses.sentiment.vader import vader_scores
from mining.text.sentences import split_sentences
from mining.text.tokens import Tokens

LONG_DOCUMENT = 1_000  # characters
LONGEST_SENTENCE = 500  # VADER's time grows with the square of what it is given

_STRETCH = re.compile(rf"\S.{{0,{LONGEST_SENTENCE - 1}}}(?!\S)|\S{{{LONGEST_SENTENCE}}}")


def score(texts: pa.StringArray, tokens: Tokens) -> Scores:
    """`tokens` are `texts` split at white space."""
    is_long = pc.binary_length(texts).to_numpy() > LONG_DOCUMENT  # bytes are quicker to count
    is_long[is_long] = pc.utf8_length(texts.filter(is_long)).to_numpy() > LONG_DOCUMENT
    if not is_long.any():
        return _score_whole(texts, tokens)

    sentences, documents = split_sentences(tokens.where(is_long[tokens.documents]))
    stretches = pa.array(map(cut_short, sentences.to_pylist()), pa.list_(texts.type))
    parts = pa.concat_arrays([texts.filter(~is_long), stretches.flatten()])
    rows = np.concatenate([np.flatnonzero(~is_long), documents.repeat(stretches.value_lengths())])
    parts_of_row = np.maximum(np.bincount(rows, minlength=len(texts)), 1)
    scores = _score_whole(parts, Tokens.split(parts))
    return {name: np.bincount(rows, values, len(texts)) / parts_of_row for name, values in scores.items()}


def cut_short(sentence: str) -> list[str]:
    """The sentence, or an overlong one in stretches, cut between words where it can be."""
    return _STRETCH.findall(sentence)


def _score_whole(texts: pa.StringArray, tokens: Tokens) -> Scores:
    return vader_scores(texts, tokens) | pattern_scores(texts, tokens)
