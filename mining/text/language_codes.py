"""One code for each language, however an input names it."""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

ENGLISH = "en"

_VARIANTS = {"nb": "no", "nn": "no", "iw": "he", "in": "id", "greek": "el", "malay": "ms", "nepali": "ne"}
_UNKNOWN = frozenset(["und", "unk", "mul", "mis", "zxx", "un", "xx", "nan"])


def language_codes(values: pa.StringArray) -> pa.StringArray:
    distinct = pc.dictionary_encode(values)
    return pa.array(map(language_code, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)


@lru_cache(1024)
def language_code(value: str) -> str | None:
    """ISO 639's shortest code, from "en-US", "eng" or "English". None for what names no one language."""
    name = re.split(r"[-_ ,;(]", value.strip().lower())[0]
    if name in _UNKNOWN or not name.isalpha():
        return None
    if name not in (ENGLISH, *_VARIANTS):
        from iso639 import Lang, is_language

        name = name if len(name) <= 3 else name.title()
        if not is_language(name):
            return None
        name = Lang(name).pt1 or Lang(name).pt3
    return _VARIANTS.get(name, name) or None
