"""Which columns hold the text, the date and what is kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.text.cleaning import clean_one

# In order of preference, as `simplified` spells them.
TEXT_NAMES = (
    *("headline", "headlinetext", "headlines", "headlinemain", "title", "titles", "newstitle", "articletitle"),
    *("webtitle", "heading", "text", "fulltext", "tweet", "sentence", "content", "body", "article", "document"),
    "news",
)
DATE_NAMES = (
    *("date", "publishdate", "publisheddate", "publicationdate", "datepublished", "pubdate", "published"),
    *("publishedat", "publishedon", "publishtime", "datetime", "timestamp", "createdat", "created", "createdutc"),
    *("seendate", "dates", "datum", "fecha", "dt", "postedat", "time", "updated", "updatedat"),
)
# What an input may say about an article. Every batch has these columns.
DETAIL_NAMES = {
    "id": ("guid", "articleid", "storyid", "storiesid", "uuid", "idstr", "tweetid", "id"),
    "link": ("link", "url", "weburl", "articleurl", "articlelink", "storyurl", "permalink", "canonicalurl", "href"),
    "outlet": (
        *("outlet", "outletname", "medianame", "sourcename", "sourcetitle", "publication", "publicationname"),
        *("publisher", "publishername", "publishertitle", "newspaper", "newssource", "source", "sitename"),
        *("sourcedomain", "domain", "site", "feed"),
    ),
    "language": ("language", "lang", "languagecode", "langcode"),
}
NO_DATES = "none"
_DATE_PARTS = ("year", "month", "day")
_ENVELOPE = re.compile(r"^(_source|data|fields|attributes)\.|\.rendered$")  # what an API wraps a value in
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Columns:
    """Positions, from 0, among a file's column names."""

    names: tuple[str, ...]
    text: int
    date: int | None
    kept: tuple[int, ...]
    year_and_month: tuple[int, ...] = ()  # if `date` holds only the day of the month
    details: dict[str, int] = field(default_factory=dict)  # those of DETAIL_NAMES that the file has

    @property
    def needed(self) -> list[int]:
        return sorted({self.text, *self.kept, *self.year_and_month, *([] if self.date is None else [self.date])})

    @property
    def wanted(self) -> list[int]:
        return sorted({*self.needed, *self.details.values()})

    @property
    def used(self) -> dict[str, list[str]]:
        dates = [] if self.date is None else [*self.year_and_month, self.date]
        roles = {"text": [self.text], "date": dates} | {role: [at] for role, at in self.details.items()}
        return {role: [self.names[at] or str(at + 1) for at in found] for role, found in roles.items() if found}

    @property
    def may_have_index(self) -> bool:
        """A number in an unnamed first column does not keep a row from being blank."""
        return self.text > 0 and not self.names[0]


@lru_cache(maxsize=1024)
def simplified(name: str) -> str:
    """A name without case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", clean_one(name[:200])).casefold()


def is_position(asked: str | None) -> bool:
    return asked is not None and asked.isdecimal()


def find_text(names: Sequence[str], settings: ReadingSettings) -> int | None:
    if settings.text_column is not None:
        return _find_asked(names, settings.text_column)
    return _find_usual(names, TEXT_NAMES, r"\w+ headlines?")


def find_date(names: Sequence[str], settings: ReadingSettings) -> int | None:
    if settings.date_column is None:
        return _find_usual(names, DATE_NAMES, r"(\w+ ){0,2}(date|datetime|timestamp)( \w+){0,2}|published \w+")
    return _find_asked(names, settings.date_column) if wants_dates(settings) else None


def find_date_parts(names: Sequence[str], settings: ReadingSettings) -> tuple[int | None, tuple[int, ...]]:
    """The column of the date; or that of the day of the month, with those of its year and month."""
    date, simple = find_date(names, settings), [simplified(name) for name in names]
    if settings.date_column is None and {*_DATE_PARTS} <= {*simple} and (date is None or simple[date] == "time"):
        year, month, day = map(simple.index, _DATE_PARTS)
        return day, (year, month)
    return date, ()


def wants_dates(settings: ReadingSettings) -> bool:
    return (settings.date_column or "").lower() != NO_DATES


def choose_columns(names: Sequence[str], settings: ReadingSettings, place: str) -> Columns:
    """The wanted columns among these names, or an error that lists them."""

    def missing(what: str, option: str) -> InputError:
        return InputError(f"{place}: no {what} found among {listed(names)}. Name one with {option}.")

    text = find_text(names, settings)
    if text is None:
        raise missing("text column" + (f' "{settings.text_column}"' if settings.text_column else ""), "--text-column")
    if names[text] and list(names).count(names[text]) > 1 and not is_position(settings.text_column):
        raise InputError(
            f'{place}: several columns are named "{names[text]}". Give a position, as in --text-column {text + 1}.'
        )
    date, year_and_month = find_date_parts(names, settings)
    if date is None and settings.date_column and wants_dates(settings):
        raise missing(f'date column "{settings.date_column}"', f"--date-column, or use --date-column {NO_DATES}")
    usual = {role: _find_usual(names, known) for role, known in DETAIL_NAMES.items()}
    details = {role: at for role, at in usual.items() if at is not None and at != text}
    kept = []
    for asked in settings.keep:
        if (position := _find_asked(names, asked)) is None and (position := details.get(asked)) is None:
            raise missing(f'column "{asked}"', "--keep")
        kept.append(position)
    return Columns(tuple(names), text, date, tuple(kept), year_and_month, details)


def listed(names: Sequence[str], most: int = 30) -> str:
    shown = ", ".join(f'"{_printable(name[:60])}"' for name in names[:most])
    return (shown or "no columns") + (f" and {len(names) - most} more" if len(names) > most else "")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _find_asked(names: Sequence[str], asked: str) -> int | None:
    if asked in names:
        return list(names).index(asked)
    if is_position(asked):
        return int(asked) - 1 if 1 <= int(asked) <= len(names) else None
    name = simplified(asked) or asked
    return _find_usual(names, [name, f"{name}name"])  # NewsAPI's source is {"id": ..., "name": ...}


def _find_usual(names: Sequence[str], usual: Sequence[str], pattern: str | None = None) -> int | None:
    """The first of the usual names that is here; else the first name whose words fit the pattern."""
    names = [name if len(name) <= _LONGEST_NAME else "" for name in names]
    simple = [simplified(name) for name in names]
    unwrapped = [simplified(_ENVELOPE.sub("", name)) for name in names]
    for spellings, name in product((simple, unwrapped), usual):
        if name in spellings:
            return spellings.index(name)
    for position, name in enumerate(names):
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[,;|\t]", name)
        if pattern and re.fullmatch(pattern, " ".join(words).lower()):
            return position
    return None
