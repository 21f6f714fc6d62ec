"""Telling "Quake hits Chile - BBC News" from "Rule 8.3 - Melrose": only the first ends in the name of its outlet."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.text.companies import NAME_ENDINGS
from mining.text.strings import matches

_SEPARATOR = r" (?:[-–—|]|--) "
_HEAD_AND_TAIL = rf"^(?P<head>[^ \n]+(?: [^ \n]+){{2,}}){_SEPARATOR}(?P<tail>[^ \n]+(?: [^ \n]+){{0,4}})$"
_OUTLET_WORDS = (
    "abc|afp|ap|bbc|bloomberg|cbc|cbs|chronicle|cnbc|cnn|courier|daily|dispatch|examiner|express|forbes|ft|gazette|"
    "globe|guardian|herald|independent|inquirer|insider|jazeera|journal|magazine|mail|mirror|nbc|news|npr|observer|"
    "online|post|press|radio|reuters|standard|star|sun|telegraph|times|today|tribune|tv|wire|wsj|yahoo"
)
_OUTLET = rf"(?i)\b(?:{_OUTLET_WORDS})$|\.(?:com|org|net|co)\b[.a-z]*$"
_COMPANY = rf"(?i)\b(?:{NAME_ENDINGS})\b"
_LOWER_CASE_WORD = r" \p{Ll}{4}"  # shorter ones are in lower case in titles too
_FEWEST_SENTENCE_WORDS, _FEWEST_TITLE_WORDS = 4, 7


def without_outlet(texts: pa.StringArray) -> pa.StringArray:
    """Drop a short last part if it sounds like an outlet, or if what precedes it is a headline by itself."""
    has_tail = matches(texts, _SEPARATOR)
    has_tail[has_tail] = matches(texts.filter(has_tail), _HEAD_AND_TAIL)
    parts = pc.extract_regex(texts.filter(has_tail), _HEAD_AND_TAIL)
    heads, tails = parts.field("head"), parts.field("tail")

    words = np.asarray(pc.count_substring_regex(heads, r"\S{2,}"))
    is_sentence = (words >= _FEWEST_SENTENCE_WORDS) & matches(heads, _LOWER_CASE_WORD)
    is_title = (words >= _FEWEST_TITLE_WORDS) & ~matches(heads, rf"\d|{_COMPANY}")
    is_headline = (is_sentence | is_title) & ~matches(heads, rf"{_SEPARATOR}|^\S+(?: \S+){{0,2}} plc")
    is_outlet = matches(tails, _OUTLET) | (is_headline & ~matches(tails, _COMPANY))
    has_tail[has_tail] = is_outlet
    return pc.replace_with_mask(texts, has_tail, heads.filter(is_outlet))
