"""Which words of a headline may be names. In doubt a word is one, since that only keeps two headlines apart."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.companies import NAME_ENDINGS
from mining.text.stopwords import ENGLISH
from mining.text.strings import as_mask, is_among, matches
from mining.text.textblob_lists import read_list
from mining.text.tokens import Tokens

_MONTH = r"^(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|ju[nl][ey]?|aug(?:ust)?|(?:sept?|octo?|nov|dec)(?:.*ber)?)$"
_EVERYDAY_USES = 50  # in the million words that TextBlob's spelling list counts


class Dictionary(NamedTuple):
    ordinary: pa.StringArray
    also_names: pa.StringArray  # "plan", "shell"
    often_names: pa.StringArray  # those that are not everyday words: "shell"


def find_names(words: Tokens) -> NDArray[np.bool_]:
    """For each of `words.ids`. The words have their case."""
    spelt, lowered, dictionary = words.vocabulary, pc.utf8_lower(words.vocabulary), load_dictionary()
    is_number = as_mask(pc.utf8_is_digit(lowered))
    is_form = is_among(lowered, NAME_ENDINGS.split("|"))
    is_content = ~is_among(lowered, ENGLISH) & ~is_number & ~is_form
    has_capital = is_content & as_mask(pc.not_equal(spelt, lowered))
    is_unknown = ~is_among(lowered, dictionary.ordinary)

    # A headline's own capitals mark its names, unless it has none or hardly anything else.
    capitalised = words.sum_by_document(has_capital)
    is_title = capitalised > 2 * words.sum_by_document(is_content & ~has_capital)
    is_shouted = words.sum_by_document(as_mask(pc.not_equal(spelt, pc.utf8_upper(spelt)))) == 0
    in_one_case = is_unknown | is_among(lowered, dictionary.often_names)
    in_title = is_unknown | is_among(lowered, dictionary.also_names) | as_mask(pc.utf8_is_upper(spelt))
    style = np.select([(capitalised == 0) | is_shouted, is_title], [0, 1], 2).astype(np.int8)
    by_style = np.stack([in_one_case, in_title, has_capital]) & is_content
    is_name: NDArray[np.bool_] = by_style[style[words.documents], words.ids]

    # "Summit Inc" and "Growth Fund 40", but not "April 3".
    follows = words.documents[1:] == words.documents[:-1]
    is_name[:-1] |= follows & is_form[words.ids[1:]] & ~is_form[words.ids[:-1]]
    is_month = matches(lowered, _MONTH)
    is_name[1:] |= follows & is_number[words.ids[1:]] & is_name[:-1] & ~is_month[words.ids[:-1]]
    return is_name


@cache
def load_dictionary() -> Dictionary:
    tags, uses = ({entry[0]: entry[1] for entry in read_list(name) if entry[1:]} for name in ("lexicon", "spelling"))
    # Letters by themselves tell things apart: "Class A", "Class B".
    ordinary = [word for word, tag in tags.items() if word.islower() and len(word) > 1 and not tag.startswith("NNP")]
    also_names = [
        word for word in ordinary if tags.get(word.title(), "").startswith("NNP") and tags[word] not in ("VBZ", "VBD")
    ]
    often_names = [word for word in also_names if tags[word] == "NN" and int(uses.get(word, 0)) < _EVERYDAY_USES]
    return Dictionary(pa.array(ordinary), pa.array(also_names), pa.array(often_names))
