"""How English words are written in the middle of a sentence, from the word lists of TextBlob and simplemma."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, lru_cache

from mining.features.tagging.known import given_names, known_names
from mining.text.textblob_lists import read_list

_IN_THE_NEWS = """
    China Turkey Japan Brazil Jersey Guinea Wales Gulf French Dutch Czech US UN EU GM PM TV Fed Senate Congress Treasury
    Bush Trump Apple Amazon Google Shell John Dow I Jan Feb March Aug Sept Oct Nov Dec Inc Corp Ltd Plc Moody Aussies
    Arctic Pacific Manila NT ALP HP MLS Pentagon Medicare Cisco Dell Fiat Tesla Knicks Wallabies Springboks Rudd uni
    oppn croc bikie harbour dept matchup pct mln bln govt vs euro euros forex bourse qtr yr mth adj finmin cenbank cbank
    dlr stg eur bpd shrs mkt
"""
"""Where headlines differ from the lists: ordinary words that are mostly names, and the shorthand of news wires."""

WIRE_LABELS = (
    "ADVISORY|ANALYSIS|BRIEF|CORRECTED|DEBT|EXCLUSIVE|FACTBOX|FEATURE|FOREX|GOVT|GRAPHIC|INTERVIEW|MARKETS|POLL|"
    "PRECIOUS|PREVIEW|REFILE|RPT|SCENARIOS|SNAP|STOCKS|SUMMIT|TABLE|TEXT|TIMELINE|TREASURIES"
)
"""A pattern for what wires put before a headline, as in "BRIEF-Shares fall"."""

_PHRASES = ("bin Laden",)
_NEWS_FORMS = {form.lower(): form for form in _IN_THE_NEWS.split()}
_NATIONALITY_ENDINGS = ("an", "ish", "ese", "i")
_LONGEST_ACRONYM = 3
_CONSONANT = "[b-df-hj-np-tv-xz]"
_UNPRONOUNCEABLE = re.compile(f"{_CONSONANT}+|.{_CONSONANT}{{3}}|{_CONSONANT}{{3}}.")


@lru_cache(maxsize=2**17)
def natural_form(word: str) -> str:
    """Of a word in lower case."""
    if word in _NEWS_FORMS:
        return _NEWS_FORMS[word]
    if word in given_names(only_sure=True):
        return word.capitalize()
    form = _dictionary_form(word)
    return form if form.islower() else _words_of_known_names().get(word, form)


def is_known_acronym(word: str) -> bool:
    """Of a word in lower case that is no ordinary word too, as "us" is."""
    return word in known_names() and word != "us"


def may_be_surname(word: str) -> bool:
    """Of an ordinary word in lower case: "pence" and "gates" may, and "meets" and "visit" may not."""
    return word.capitalize() in _listed_forms().get(word, []) and word in _nouns_and_adjectives()


def _dictionary_form(word: str) -> str:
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
    if word.startswith("mc"):
        return "Mc" + word[2:].capitalize()
    return word if stem in _listed_forms().get(stem, []) and is_known(stem) else word.capitalize()


@cache
def phrases() -> list[str]:
    """Names of several words."""
    listed = [re.sub(r" (?:PERS|LOC|ORG)$", "", " ".join(entry)) for entry in read_list("entities")]
    return sorted({name for name in (*listed, *_PHRASES, *(k.spelling for k in known_names().values())) if " " in name})


@cache
def _words_of_known_names() -> dict[str, str]:
    return {word.lower(): word for known in known_names().values() for word in known.spelling.split()}


@cache
def _nouns_and_adjectives() -> frozenset[str]:
    return frozenset(entry[0] for entry in read_list("lexicon") if entry[1:] and entry[1] in ("NN", "NNS", "JJ"))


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
