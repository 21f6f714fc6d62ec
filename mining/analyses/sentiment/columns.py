"""What the two scorers share."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.interpreter import in_turn
from mining.text.strings import as_mask
from mining.text.tokens import Tokens

Scores = dict[str, NDArray[np.float64]]
"""Columns of `documents` by name, in the order that the library gives them."""


def rescore(
    scores: Scores, rows: NDArray[np.integer], texts: pa.StringArray, library: Callable[[str], Sequence[float]]
) -> None:
    """Overwrite `rows` with the library's scores of `texts`, asking once for each distinct text."""
    distinct = pc.dictionary_encode(texts)
    with in_turn:
        answers = np.array([library(text) for text in distinct.dictionary.to_pylist()]).reshape(-1, len(scores))
    for column, values in zip(scores.values(), answers.T, strict=True):
        column[rows] = values[distinct.indices.to_numpy()]


def look_up(words: pa.StringArray, known: pa.StringArray) -> NDArray[np.int32]:
    """Where each word's lower case is in `known`; `len(known)` if it is not."""
    foreign = beyond_ascii(words)  # where Arrow's lower case is not always Python's
    lowered = pa.array([word.lower() for word in words.take(foreign).to_pylist()], words.type)
    places = np.array(pc.index_in(pa.concat_arrays([pc.ascii_lower(words), lowered]), known).fill_null(len(known)))
    places[foreign] = places[len(words) :]
    return places[: len(words)]


def respell(tokens: Tokens, entries: NDArray[np.intp], spellings: pa.StringArray) -> Tokens:
    """Put the tokens of `spellings` in place of some entries of the vocabulary, which may then hold a token twice."""
    if not len(entries):
        return tokens
    size, new = len(tokens.vocabulary), Tokens.split(spellings)
    lengths = np.ones(size, np.int32)
    lengths[entries] = new.lengths
    ids = np.arange(size, dtype=np.int32).repeat(lengths)
    ids[np.isin(ids, entries, kind="table")] = new.ids + size
    offsets = np.concatenate([[0], lengths.cumsum()], dtype=np.int32)
    return tokens.expand(Tokens(pa.concat_arrays([tokens.vocabulary, new.vocabulary]), ids, offsets))


def beyond_ascii(strings: pa.StringArray) -> NDArray[np.intp]:
    return np.flatnonzero(~as_mask(pc.string_is_ascii(strings)))
