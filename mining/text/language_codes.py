"""One code for each language, however an input names it."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

ENGLISH = "en"

_MOST_NAMED = 6
_VARIANTS = {"nb": "no", "nn": "no", "iw": "he", "in": "id", "greek": "el", "malay": "ms", "nepali": "ne"}
_UNKNOWN = frozenset(["und", "unk", "mul", "mis", "zxx", "un", "xx", "nan"])


def language_codes(values: pa.StringArray) -> pa.StringArray:
    distinct = pc.dictionary_encode(values)
    return pa.array(map(language_code, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)


def languages_of(rows: pa.Table) -> pa.StringArray | None:
    """Of stored rows. Those of format 1 have none."""
    return rows["language"].combine_chunks() if "language" in rows.column_names else None


def describe_mix(rows_by_code: Mapping[str, int]) -> str:
    """As in "81% English, 19% German, under 1% others". Rare languages are not named: most are misjudged names."""
    total = sum(rows_by_code.values())
    common = {code: rows for code, rows in Counter(rows_by_code).most_common(_MOST_NAMED) if rows >= total / 100}
    parts = [f"{rows / total:.0%} {language_name(code)}" for code, rows in common.items()]
    if rest := (total - sum(common.values())) / max(total, 1):
        parts = [part.replace("100%", "over 99%") for part in parts]
        parts.append(f"{rest:.0%} others" if rest >= 0.01 else "under 1% others")
    return ", ".join(parts)


def language_name(code: str) -> str:
    if code == ENGLISH:
        return "English"
    from iso639 import Lang, is_language

    return Lang(code).name.split(" (")[0] if is_language(code) else code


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
