"""Each text's length and reading ease."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.stats.syllables import count_syllables
from mining.text.sentences import ends_sentence
from mining.text.strings import Mask, matches
from mining.text.tokens import Tokens
from mining.text.unspaced import with_words_apart
from mining.text.words import Words


def measure(texts: pa.StringArray, tokens: Tokens, words: Words, is_english: Mask) -> dict[str, pa.Array]:
    """`tokens` are `texts` split at white space. Unlike `words`, they keep "a", "I" and wire furniture."""
    tokens = with_words_apart(tokens)
    vocabulary = tokens.vocabulary
    is_word = matches(vocabulary, r"[\pL\pN]")
    letters = pc.utf8_length(pc.ascii_trim(vocabulary, string.punctuation)).to_numpy()
    length = tokens.sum_by_document(is_word)
    is_wordless, divisor = length == 0, np.maximum(length, 1)

    is_last = ends_sentence(vocabulary) & is_word
    sentences = tokens.sum_by_document(is_last)
    filled = np.flatnonzero(tokens.lengths)
    sentences[filled] += ~is_last[tokens.ids[tokens.offsets[filled + 1] - 1]]  # a headline has no full stop
    syllables = tokens.sum_by_document(count_syllables(vocabulary) * is_word)
    reading_ease = 206.835 - 1.015 * length / np.maximum(sentences, 1) - 84.6 * syllables / divisor

    return {
        "characters": pc.utf8_length(texts),
        "words": pa.array(length.astype(np.int32)),
        "mean_word_length": pa.array(tokens.sum_by_document(letters * is_word) / divisor, mask=is_wordless),
        "stop_words": pa.array(words.tokens.sum_by_document(words.is_stop).astype(np.int32)),
        "reading_ease": pa.array(reading_ease, mask=is_wordless | ~is_english),
    }
