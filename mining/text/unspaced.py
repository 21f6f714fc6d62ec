"""Words in the scripts that put no spaces between them, by ICU's dictionaries."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.interpreter import in_turn
from mining.text.strings import Mask, as_mask, matches
from mining.text.tokens import Tokens

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# ICU leaves these endings alone, as it would "-er" or "-ism" in English.
_BEFORE_SUFFIX = re.compile("(?<=[一-鿿]{2}) (?=[者家部性化率員员省庁権权官所](?: |$))")


def with_words_apart(tokens: Tokens) -> Tokens:
    """White-space tokens, with each run of Chinese, Japanese or Thai split into its words and marks."""
    is_unspaced = has_unspaced(tokens.vocabulary)
    if not is_unspaced.any():
        return tokens
    return tokens.expand(Tokens.split(spaced(tokens.vocabulary, is_unspaced)))


def spaced(strings: pa.StringArray, is_unspaced: Mask) -> pa.StringArray:
    """With spaces between the words and marks of those that `has_unspaced` found."""
    if not is_unspaced.any():
        return strings
    from icu4py.breakers import WordBreaker

    with in_turn:
        # These scripts have wide and narrow forms of the same letters and digits.
        runs = [unicodedata.normalize("NFKC", run) for run in strings.filter(is_unspaced).to_pylist()]
        apart = pa.array([_BEFORE_SUFFIX.sub("", " ".join(WordBreaker(run, ""))) for run in runs], strings.type)
    return pc.replace_with_mask(strings, is_unspaced, apart)


def has_unspaced(strings: pa.StringArray) -> Mask:
    found: Mask = np.logical_not(as_mask(pc.string_is_ascii(strings)))
    if found.any():
        found[found] = matches(strings.filter(found), UNSPACED)
    return found
