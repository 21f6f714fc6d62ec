"""What a column's name says that it holds."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf

from mining.store.manifest import Input
from mining.text.cleaning import clean_one

# In order of preference, as `simplified` spells them.
TEXT_NAMES = (
    *("headline", "headlinetext", "headlines", "headlinemain", "title", "titles", "newstitle", "articletitle"),
    *("webtitle", "pagetitle", "heading", "text", "fulltext", "tweet", "sentence", "content", "body", "article"),
    *("document", "news"),
)
# What an input may say about an article. Every batch has these columns.
DETAIL_NAMES = {
    "id": ("guid", "articleid", "storyid", "storiesid", "uuid", "idstr", "tweetid", "id"),
    "link": ("link", "url", "weburl", "articleurl", "articlelink", "storyurl", "permalink", "canonicalurl", "href"),
    "outlet": (
        *("outlet", "outletname", "medianame", "sourcename", "sourcetitle", "publication", "publicationname"),
        *("publicationtitle", "pubtitle", "publisher", "publishername", "publishertitle", "newspaper", "newssource"),
        *("source", "sitename", "sourcedomain", "domain", "site", "feed"),
    ),
    "language": ("language", "lang", "languagecode", "langcode"),
}
_NAMES = {"text": TEXT_NAMES, **DETAIL_NAMES}

# Patterns for a name's words, in order of preference.
_PUBLISHED = "(pub|publish|published|publishing|publication|posted|issued)"
_DATES_OF_PUBLICATION = (
    r"(pub|publish|published|publication) ?date|date ?(pub|publish|published)|published ?(at|on)",
    "date",
    rf"(\w+ ){{0,2}}({_PUBLISHED} ?(date|datetime|timestamp|at|on)( \w+)?|date (of )?{_PUBLISHED})",
    rf"published|(\w+ )?{_PUBLISHED} ?(time|utc|ts)( \w+)?",
    *("date ?time", "time ?stamp", "created ?at", "created", "created ?utc", "dates|datum|fecha|dt"),
    r"(\w+ ){0,2}(date|datetime|timestamp)( \w+){0,2}|published \w+",
)
_UPDATED = r"updat|modif|\bedit(ed)?\b|revis|expir"
_CRAWLED = r"crawl|download|scrap|fetch|collect|index|seen|ingest|retriev|access|\bload|insert|added|process|archiv"
_TIMELIKE = r"(.* )?((seen)?date|datetime|timestamp|at|on)( .*)?|time|(last )?(updated|modified)"
FOLDER_RANK = len(_DATES_OF_PUBLICATION)  # a date in the path beats a time of day, an update and a crawl

# Exports whose names mean something only beside the first.
_DIALECTS = (
    {"HD": "headline", "PD": "date", "SN": "outlet", "AN": "id", "LA": "language"},  # Factiva
    {"GKGRECORDID": "id", "SourceCommonName": "outlet", "DocumentIdentifier": "link"}
    | {"V2SOURCECOMMONNAME": "outlet", "V2DOCUMENTIDENTIFIER": "link", "PAGE_PRECISEPUBTIMESTAMP": "pubdate"},
)
_ENVELOPES = ("_source", "data", "fields", "attributes")  # what an API wraps a record in
INNER_TEXT = ("main", "rendered", "name", "title", "text", "value", "basic", "#text", "$t", "$date", "$oid")
_WRAPPING = re.compile(rf"^({'|'.join(_ENVELOPES)})\.|\.({'|'.join(map(re.escape, INNER_TEXT))})$")
_LONGEST = 60


@lru_cache(maxsize=1024)
def simplified(name: str) -> str:
    """A name without case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", clean_one(name[:200])).casefold()


def ranks(names: Sequence[str], role: str) -> dict[int, float]:
    """The positions of the names that suit "text", "date" or a detail, each with its rank. Lower is better."""
    for dialect in _DIALECTS:
        if next(iter(dialect)) in names:
            names = [dialect.get(name, name) for name in names]
    found = {at: _rank(name, role) for at, name in enumerate(names) if len(name) <= _LONGEST}
    return {at: rank for at, rank in found.items() if rank < inf}


def named(names: Sequence[str], asked: str) -> list[int]:
    """The positions that a user's name, or position from 1, could mean. The closest comes first."""
    if asked.isdecimal() and asked not in names:
        return [int(asked) - 1] if 1 <= int(asked) <= len(names) else []
    simple = simplified(asked) or asked
    found = [at for at, name in enumerate(names) if name == asked]
    short = {at: name for at, name in enumerate(names) if len(name) <= _LONGEST}
    found += [at for at, name in short.items() if simplified(name) == simple]
    found += [at for at, name in short.items() if simplified(_WRAPPING.sub("", name)) == simple]
    found += [at for at, name in short.items() if simplified(name) == f"{simple}name"]
    return list(dict.fromkeys(found))


def may_hold_wanted(name: str, asked: Sequence[str]) -> bool:
    """Whether values nested in this column could be of use."""
    is_asked = any(simplified(name) in (simplified(each), simplified(each.partition(".")[0])) for each in asked)
    return is_asked or name in _ENVELOPES or any(ranks([name], role) for role in ("date", *_NAMES))


def listed(names: Sequence[str], most: int = 30) -> str:
    shown = ", ".join(f'"{_printable(name[:60])}"' for name in names[:most])
    return (shown or "no columns") + (f" and {len(names) - most} more" if len(names) > most else "")


def columns_used(inputs: Iterable[Input]) -> str:
    """Such as 'text from "title"; date from "published", "date"'."""
    used: dict[str, dict[str, None]] = {}
    for each in inputs:
        for role, names in each.columns.items():
            used.setdefault(role, {}).update(dict.fromkeys(names))
    return "; ".join(f"{role} from {listed(list(names), 5)}" for role, names in used.items())


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


@lru_cache(maxsize=4096)
def _rank(name: str, role: str) -> float:
    unwrapped = _WRAPPING.sub("", name)
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[,;|\t]", clean_one(unwrapped))).lower()
    if role == "date":
        return _rank_as_date(words)
    usual = _NAMES[role]
    for behind, spelling in ((0, simplified(name)), (len(usual), simplified(unwrapped))):
        if spelling in usual:
            return behind + usual.index(spelling)
    return 2 * len(usual) if role == "text" and re.fullmatch(r"\w+ headlines?", words) else inf


def _rank_as_date(words: str) -> float:
    if words.count(" ") <= 4 and re.fullmatch(_TIMELIKE, words) and not re.search("[,;|\t]", words):
        for behind, pattern in enumerate(("^time$", _UPDATED, _CRAWLED), 1):
            if re.search(pattern, words):
                return FOLDER_RANK + behind
    return next((rank for rank, pattern in enumerate(_DATES_OF_PUBLICATION) if re.fullmatch(pattern, words)), inf)
