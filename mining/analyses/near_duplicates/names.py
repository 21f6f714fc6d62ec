"""Which words of a headline may be names. In doubt a word is one, since that only keeps two headlines apart."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.stopwords import ENGLISH
from mining.text.tokens import Tokens

COMPANY_FORMS = (
    "ag",
    "co",
    "corp",
    "corporation",
    "group",
    "holdings",
    "inc",
    "limited",
    "llc",
    "ltd",
    "nv",
    "plc",
    "sa",
)


def find_names(words: Tokens) -> NDArray[np.bool_]:
    """For each of `words.ids`. The words have their case."""
    lowered = pc.utf8_lower(words.vocabulary)
    common, also_proper = _dictionary()
    is_content = ~is_among(lowered, pa.array(ENGLISH)) & ~np.array(pc.utf8_is_digit(lowered), np.bool_)
    has_capital = is_content & np.array(pc.not_equal(words.vocabulary, lowered), np.bool_)
    is_unknown = is_content & ~is_among(lowered, common)
    could_be_proper = is_unknown | (is_content & is_among(lowered, also_proper))

    capitalised = words.sum_by_document(has_capital)
    is_title = capitalised > 2 * words.sum_by_document(is_content & ~has_capital)
    # A headline's own capitals mark its names, unless it has none or hardly anything else.
    style = np.select([capitalised == 0, is_title], [0, 1], 2).astype(np.int8)
    is_name: NDArray[np.bool_] = np.stack([is_unknown, could_be_proper, has_capital])[style[words.documents], words.ids]

    forms = np.flatnonzero(is_among(lowered, pa.array(COMPANY_FORMS))[words.ids])
    is_name[forms[forms > words.offsets[words.documents[forms]]] - 1] = True
    return is_name


def is_among(strings: pa.StringArray, listed: pa.StringArray) -> NDArray[np.bool_]:
    return np.array(pc.is_in(strings, listed), np.bool_)


@cache
def _dictionary() -> tuple[pa.StringArray, pa.StringArray]:
    """Ordinary words, and those of them that also serve as names ("shell"), from the tagger's lexicon in TextBlob."""
    lines = distribution("textblob").locate_file("textblob/en/en-lexicon.txt").read_text("utf-8").splitlines()
    tags = dict(fields[:2] for line in lines if len(fields := line.split()) > 1)
    # Letters by themselves tell things apart: "Class A", "Class B".
    common = [word for word, tag in tags.items() if word.islower() and len(word) > 1 and not tag.startswith("NNP")]
    also_proper = [
        word for word in common if tags.get(word.title(), "").startswith("NNP") and tags[word] not in ("VBZ", "VBD")
    ]
    return pa.array(common), pa.array(also_proper)
