"""The names that are known before any corpus is read, and what makes two spellings one name."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from mining.text.companies import LEGAL_FORMS

_UNSPELT = str.maketrans({".": None, "'": None, ",": None, "-": " "}) | dict.fromkeys(
    range(0x300, 0x370)
)  # and accents
_LEGAL_FORM = re.compile(rf"(?<=\w)(?: (?:{LEGAL_FORMS}))+$")


class Known(NamedTuple):
    spelling: str
    kind: str
    forms: tuple[str, ...]  # the names that mean the same, itself included, the fullest first


def name_of(spelling: str) -> str:
    """The same for "U.S." and "US", for "al-Qaeda" and "Al Qaeda", and for "Apple Inc" and "Apple"."""
    return _LEGAL_FORM.sub("", " ".join(unicodedata.normalize("NFD", spelling).lower().translate(_UNSPELT).split()))


@cache
def known_names() -> dict[str, Known]:
    known: dict[str, Known] = {}
    for kind in ("place", "organisation", "other"):
        for entry in _lists()[kind].split(","):
            spellings = [" ".join(form.split()) for form in entry.split("=")]
            known |= {name_of(each): Known(each, kind, tuple(map(name_of, spellings))) for each in spellings}
    return known


@cache
def given_names(*, only_sure: bool = False) -> frozenset[str]:
    """In lower case. The sure ones are seldom a surname or an ordinary word."""
    return frozenset(f"{_lists()['given']} {'' if only_sure else _lists()['also_given']}".lower().split())


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "names.toml").read_text("utf-8"))
