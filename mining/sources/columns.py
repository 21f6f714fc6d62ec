"""Which columns hold the text, the date, the details and what is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.cells import Inner, filled, inner_columns
from mining.sources.column_names import DETAIL_NAMES, FOLDER_RANK, listed, may_hold_wanted, named, ranks, simplified
from mining.sources.file_names import partition_values

NO_DATES = "none"
_DATE_PARTS = ("year", "month", "day")

Choice = tuple[int, ...]
"""Positions from 0. Each record takes the first of these columns that it fills."""

Examples = Callable[[int], Sequence[str | None]]
"""A column's first cells as text, by its position."""


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]  # the file's own, then those that are `added`
    added: dict[int, Inner | str | None]  # a value nested in a column, or one that the file's path gives every record
    texts: tuple[Choice, ...]
    date: Choice
    year_and_month: tuple[int, ...]  # if `date` holds only the day of the month
    details: dict[str, Choice]
    kept: tuple[Choice, ...]
    fewest: int  # cells that a record must have

    @property
    def width(self) -> int:
        return len(self.names) - len(self.added)

    @property
    def wanted(self) -> list[int]:
        """Those of the file's own columns that are to be read."""
        choices = (*self.texts, self.date, self.year_and_month, *self.details.values(), *self.kept)
        return _own([at for choice in choices for at in choice], self.added)

    @property
    def has_others(self) -> bool:
        """Whether the file has named columns that are not read."""
        return sum(map(bool, self.names[: self.width])) > len(self.wanted)

    @property
    def may_have_index(self) -> bool:
        """A number in an unnamed first column does not keep a row from being blank."""
        return self.texts[0][0] > 0 and not self.names[0]


def asked_texts(names: Sequence[str], settings: ReadingSettings) -> list[str]:
    """--text-column may hold several names with commas between, or a pattern such as Top*."""
    found = []
    for given in settings.text_column or ():
        for asked in [given] if given in names else [part.strip() for part in given.split(",")]:
            is_pattern = "*" in asked and asked not in names
            found += [name for name in names if is_pattern and fnmatchcase(name.lower(), asked.lower())] or [asked]
    return list(dict.fromkeys(found))


def text_position(settings: ReadingSettings) -> int | None:
    """The first text column, from 0, if it was given by its position."""
    asked = asked_texts([], settings)
    return int(asked[0]) - 1 if asked and asked[0].isdecimal() else None


def find_text(names: Sequence[str], settings: ReadingSettings) -> int | None:
    """The column that has the text, or has it nested in its cells."""
    if not (asked := asked_texts(names, settings)):
        return next(iter(_best_first(ranks(names, "text"))), None)
    return next(iter(named(names, asked[0]) or named(names, asked[0].partition(".")[0])), None)


def wants_dates(settings: ReadingSettings) -> bool:
    return (settings.date_column or "").lower() != NO_DATES


def choose_columns(
    own: Sequence[str], examples: Examples, settings: ReadingSettings, place: str, *, more_may_come: bool = False
) -> Columns:
    """The wanted columns among these names, or an error that lists them.

    If `more_may_come`, as keys do in JSON, only the text has to be there.
    """
    chooser = _Chooser(own, examples, settings, place)
    asked = asked_texts(chooser.names, settings)
    texts = [chooser.asked(name) for name in asked] or [chooser.usual("text")]
    if not all(texts):
        name = f' "{asked[texts.index(())]}"' if asked else ""
        raise missing(f"text column{name}", "--text-column", chooser.names, place)
    if (name := chooser.names[texts[0][0]]) and list(own).count(name) > 1 and text_position(settings) is None:
        raise InputError(
            f'{place}: several columns are named "{name}". Give a position, as in --text-column {texts[0][0] + 1}.'
        )
    date, year_and_month = chooser.date()
    details = {role: chooser.usual(role) for role in DETAIL_NAMES}
    # Headlines that share a record are not one article.
    unshared = ("id", "link") if len(texts) > 1 else ()
    details = {role: found for role, found in details.items() if found and role not in unshared and found not in texts}
    kept = [chooser.asked(name) or details.get(name, ()) for name in settings.keep]
    needed = [chooser.first_filled(choice) for choice in (texts[0], date, *kept) if choice]
    fewest = max(_own([*needed, *year_and_month], chooser.added), default=0) + 1
    names = tuple(chooser.names)
    columns = Columns(names, chooser.added, tuple(texts), date, year_and_month, details, tuple(kept), fewest)
    if not more_may_come:
        refuse_missing(columns, settings, place)
    return columns


def refuse_missing(columns: Columns, settings: ReadingSettings, place: str) -> None:
    if not columns.date and settings.date_column and wants_dates(settings):
        way_out = f"--date-column, or use --date-column {NO_DATES}"
        raise missing(f'date column "{settings.date_column}"', way_out, columns.names, place)
    if not all(columns.kept):
        name = settings.keep[columns.kept.index(())].rstrip("_")  # the settings spell "source" as "source_"
        raise missing(f'column "{name}"', "--keep", columns.names, place)


def missing(what: str, option: str, names: Sequence[str], place: str) -> InputError:
    return InputError(f"{place}: no {what} found among {listed(names)}. Name one with {option}.")


class _Chooser:
    def __init__(self, own: Sequence[str], examples: Examples, settings: ReadingSettings, place: str) -> None:
        self.names, self.settings = list(own), settings
        self.added: dict[int, Inner | str | None] = {}
        self.parents: set[int] = set()
        self.examples = cache(lambda at: filled(examples(at)))
        asked = [*asked_texts(own, settings), settings.date_column or "", *settings.keep]
        self.inner_examples: dict[int, bool] = {}
        for at, name in enumerate(own):
            is_of_use = may_hold_wanted(name, asked)
            for inner_name, (inner, is_filled) in inner_columns(own, at, self.examples if is_of_use else None).items():
                self.parents.add(at)
                self.inner_examples[len(self.names)] = is_filled
                self._add(inner_name, inner)
        self.from_path = len(self.names)
        for name, value in partition_values(place).items():  # Spark leaves these columns out of the files
            if name not in own or not self.examples(list(own).index(name)):
                self._add(name, value)

    def asked(self, name: str) -> Choice:
        found = named(self.names, name)
        return self._narrowed([at for at in found if at not in self.parents] or found)

    def usual(self, role: str) -> Choice:
        return self._narrowed(_best_first(self._ranks(role)))

    def date(self) -> tuple[Choice, tuple[int, ...]]:
        """The columns of the date; or that of the day of the month, with those of its year and month."""
        if self.settings.date_column:
            return self.asked(self.settings.date_column) if wants_dates(self.settings) else (), ()
        found, simple = self._ranks("date"), [simplified(name) for name in self.names]
        if {*_DATE_PARTS} <= {*simple} and all(rank > FOLDER_RANK for at, rank in found.items() if self._is_filled(at)):
            year, month, day = map(simple.index, _DATE_PARTS)
            return (day,), (year, month)
        return self._narrowed(_best_first(found)), ()

    def first_filled(self, choice: Sequence[int]) -> int:
        return next((at for at in choice if self._is_filled(at)), choice[0])

    def _ranks(self, role: str) -> dict[int, float]:
        found = {at: rank for at, rank in ranks(self.names, role).items() if at not in self.parents}
        if role == "date":
            return {at: rank if at < self.from_path else max(rank, FOLDER_RANK) for at, rank in found.items()}
        return {at: rank for at, rank in found.items() if at < self.from_path or role in ("outlet", "language")}

    def _narrowed(self, candidates: Sequence[int]) -> Choice:
        """The best that the first records fill, and those that they leave empty, since later ones may fill them."""
        if len(candidates) < 2:
            return tuple(candidates)
        best = self.first_filled(candidates)
        return tuple(at for at in candidates if at == best or not self._is_filled(at))

    def _is_filled(self, at: int) -> bool:
        return self.inner_examples.get(at, bool(self.added[at])) if at in self.added else bool(self.examples(at))

    def _add(self, name: str, value: Inner | str | None) -> None:
        self.added[len(self.names)] = value
        self.names.append(name)


def _best_first(found: dict[int, float]) -> list[int]:
    return sorted(found, key=found.__getitem__)


def _own(positions: Sequence[int], added: dict[int, Inner | str | None]) -> list[int]:
    nested = [inner.parent for at in positions if isinstance(inner := added.get(at), Inner)]
    return sorted({*nested, *(at for at in positions if at not in added)})
