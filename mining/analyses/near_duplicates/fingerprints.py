"""A headline reduced to what its copies share: its first word, and its set of words with the names marked."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.near_duplicates.names import find_names
from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain, hash_64
from mining.text.strings import is_among
from mining.text.tokens import Tokens
from mining.text.unspaced import with_words_apart
from mining.text.words import without_furniture

IS_NAME = np.uint64(1)
"""The lowest bit of a word's code. The highest four put long words first, as those tend to be the rare ones."""

_ARTICLES = ("a", "an", "the")


def fingerprint(cleaned: pa.StringArray) -> dict[str, pa.Array]:
    """`key` hashes the first word, `words` has the ascending codes of the distinct words, `wording` hashes both."""
    words = compared_words(cleaned)
    lowered = pc.utf8_lower(words.vocabulary)
    hashes = hash_64(lowered)
    shortness = (15 - np.minimum(np.asarray(pc.utf8_length(lowered)), 15)).astype(np.uint64)
    codes = (shortness << np.uint64(60) | hashes >> np.uint64(5) << np.uint64(1))[words.ids] | find_names(words)

    keys = hash_64(cleaned)  # a text with no words is a copy only of itself
    openings = words.where(~is_among(lowered, _ARTICLES)[words.ids])
    keys[openings.lengths > 0] = hashes[openings.ids[openings.offsets[:-1][openings.lengths > 0]]]
    codes, offsets, wordings = _as_sets(codes, words.offsets, keys)
    return {"key": pa.array(keys), "wording": pa.array(wordings), "words": pa.ListArray.from_arrays(offsets, codes)}


def compared_words(cleaned: pa.StringArray) -> Tokens:
    """The runs of letters and digits after the slug. Case and single letters stay, for the names."""
    tokens = with_words_apart(Tokens.split(without_furniture(cleaned)))
    joined = pc.replace_substring_regex(tokens.vocabulary, r"'[sS]\b|['.]", "")
    return tokens.expand(Tokens.split(pc.replace_substring_regex(joined, r"[^\pL\pM\pN]+", " ")))


@compiled
def _as_sets(codes: Hashes, offsets: NDArray[np.int32], keys: Hashes) -> tuple[Hashes, NDArray[np.int32], Hashes]:
    sets, set_offsets, wordings, size = np.empty_like(codes), np.zeros(len(offsets), np.int32), keys.copy(), 0
    for text in range(len(keys)):
        for code in np.sort(codes[offsets[text] : offsets[text + 1]]):
            if size == set_offsets[text] or sets[size - 1] | IS_NAME != code | IS_NAME:
                wordings[text] = chain(wordings[text], code | IS_NAME)
                size += 1
            sets[size - 1] = code  # a word that is a name anywhere in the text sorts last
        set_offsets[text + 1] = size
    return sets[:size], set_offsets, wordings
