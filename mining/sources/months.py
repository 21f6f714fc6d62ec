"""The names of the months, in English and, from Babel, in the other main European languages."""

import re
import unicodedata
from functools import cache

_ENGLISH_NAMES = "january february march april may june july august september october november december"
_ENGLISH = {name[:size]: month for month, name in enumerate(_ENGLISH_NAMES.split(), 1) for size in (3, 4, 9)}
_LOCALES = "de de_AT fr es it pt nl ca sv da nb fi pl cs sk hu ro el tr ru uk bg"
_WEEKDAYS = ("mar", "paz")  # Tuesday in French, Spanish and Italian, and Sunday in Turkish, are spelt like months
_WORD = re.compile(r"[^\W\d_]+")


def month_in(date: str) -> int | None:
    """The one month that a written date names."""
    words = _WORD.findall(date.lower())
    months = [_ENGLISH[word] for word in words if word in _ENGLISH]
    if date.endswith(" ago"):  # which is no Spanish August
        return None
    if not months or words[0] in _WEEKDAYS:
        months = [month for word in words if (month := _ENGLISH.get(word) or _european().get(_folded(word)))]
    if len(months) == 2 and words[0] in _WEEKDAYS:
        return months[1]
    return months[0] if len(months) == 1 else None


@cache
def _european() -> dict[str, int]:
    from babel.dates import get_month_names

    found: dict[str, set[int]] = {"mrz": {3}, "maerz": {3}}  # as Windows and plain ASCII write März
    for locale in _LOCALES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for month, name in get_month_names(width, context, locale).items():
                    found.setdefault(_folded(_WORD.findall(name.lower())[-1]), set()).add(month)
    return {name: min(months) for name, months in found.items() if len(months) == 1}


def _folded(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
