"""How English words are written in the middle of a sentence, from the word lists of TextBlob and simplemma."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

from mining.text.textblob_lists import read_list

_IN_THE_NEWS = """
    China Turkey Japan Brazil Jersey Guinea Wales Gulf French Dutch Czech US UN EU GM PM TV Fed Senate Congress
    Treasury Bush Trump Apple Amazon Google Shell John Dow I Jan Feb March Aug Sept Oct Nov Dec Inc Corp Ltd Plc Moody
    pct mln bln govt vs euro euros forex bourse qtr yr mth adj finmin cenbank cbank dlr stg eur bpd shrs mkt
"""
"""Where headlines differ from the lists: ordinary words that are mostly names, and the shorthand of news wires."""

WIRE_LABELS = (
    "ADVISORY|ANALYSIS|BRIEF|CORRECTED|DEBT|EXCLUSIVE|FACTBOX|FEATURE|FOREX|GOVT|GRAPHIC|INTERVIEW|MARKETS|POLL|"
    "PRECIOUS|PREVIEW|REFILE|RPT|SCENARIOS|SNAP|STOCKS|SUMMIT|TABLE|TEXT|TIMELINE|TREASURIES"
)
"""A pattern for what wires put before a headline, as in "BRIEF-Shares fall"."""

_PHRASES = """
    United States, United Nations, United Kingdom, United Arab Emirates, European Union, Middle East, White House,
    Wall Street, Wall St, World Bank, World Cup, Red Cross, Supreme Court, Federal Reserve, Ivory Coast, Gold Coast,
    West Bank, Northern Territory, Bank of England, Bank of America, Bank of Japan, Islamic State,
    State Department, New York, New Zealand, New Delhi, New Jersey, New Mexico, New Orleans, New England,
    New Hampshire, New Guinea, New South Wales, Sri Lanka, Los Angeles, bin Laden
"""
_NEWS_FORMS = {form.lower(): form for form in _IN_THE_NEWS.split()}
_NATIONALITY_ENDINGS = ("an", "ish", "ese", "i")
_LONGEST_ACRONYM = 3
_CONSONANT = "[b-df-hj-np-tv-xz]"
_UNPRONOUNCEABLE = re.compile(f"{_CONSONANT}+|.{_CONSONANT}{{3}}|{_CONSONANT}{{3}}.")


def natural_form(word: str) -> str:
    """Of a word in lower case."""
    if word in _NEWS_FORMS:
        return _NEWS_FORMS[word]
    listed, capitalised = _listed_forms().get(word, []), word.capitalize()
    known = [form for form in (word, capitalised, word.upper()) if is_known(form)]
    # Both lists have strays in lower case, so the other one must agree, and a nationality keeps its capital anyway.
    if word.endswith(_NATIONALITY_ENDINGS) and capitalised in listed and capitalised in known:
        return capitalised
    if word in listed:
        return [*known, *listed[1:], word][0]
    return (listed or known or [_guess(word)])[0]


def is_known(word: str) -> bool:
    """Whether the dictionary has it as written: it has countries and nationalities, and few companies."""
    return word in _dictionary()


def _guess(word: str) -> str:
    """An acronym, the plural of a listed word, or else a name."""
    if len(word) <= _LONGEST_ACRONYM or _UNPRONOUNCEABLE.fullmatch(word):
        return word.upper()
    stem = word.removesuffix("s")
    if stem.upper() in _listed_forms().get(stem, [])[:1]:
        return stem.upper() + "s"
    return word if stem in _listed_forms().get(stem, []) and is_known(stem) else word.capitalize()


@cache
def phrases() -> list[str]:
    """Names of several words."""
    listed = [re.sub(r" (?:PERS|LOC|ORG)$", "", " ".join(entry)) for entry in read_list("entities")]
    return [name for name in listed if " " in name] + [name.strip() for name in _PHRASES.split(",")]


@cache
def _listed_forms() -> dict[str, list[str]]:
    """Each word's forms in Brill's lexicon, the likeliest first. A capital counts only on a name or an adjective."""
    forms: dict[str, list[str]] = {}
    for form, tag, *_ in (entry for entry in read_list("lexicon") if entry[1:]):
        is_name, has_capital = tag.startswith("NNP"), not form.islower()
        if is_name == has_capital or (tag == "JJ" and form.istitle()):
            forms.setdefault(form.lower(), []).append(form)
    return {word: sorted(listed, key=_unlikeliness) for word, listed in forms.items()}


def _unlikeliness(form: str) -> int:
    if form.isupper():
        return 1 if len(form) <= _LONGEST_ACRONYM else 3
    return 0 if form.islower() else 2


@cache
def _dictionary() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")
