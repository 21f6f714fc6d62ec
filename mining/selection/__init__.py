"""One way to choose stored rows, for every command, for a focus, and for the analyses that look back."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from typing import Any, Literal, TypedDict, Unpack

import pyarrow as pa

from mining.errors import InputError
from mining.selection.conditions import ColumnTest, Condition, Dated, InStories, Signed, Span, Where, span_of
from mining.selection.language import And, Query, parse
from mining.selection.matching import Matcher
from mining.selection.segments import Segment, StoredTable, require_table
from mining.selection.selected import Loader, Selected
from mining.store.commits import Snapshot
from mining.text.sentiment_labels import LABELS

__all__ = ["Keywords", "Loader", "Segment", "Selected", "Selection", "StoredTable", "several"]


class Keywords(TypedDict, total=False):
    """A selection, as the keywords of a method."""

    match: str | Sequence[str] | None
    where: str | Sequence[str] | Mapping[str, Any] | None
    since: date | str | int | None
    until: date | str | int | None
    cluster: int | Sequence[int] | None
    category: str | Sequence[str] | None
    story: int | Sequence[int] | None
    sentiment: Literal["negative", "neutral", "positive"] | None


@dataclass(frozen=True)
class Selection:
    """What a row must be like. Every part has to hold; within a part, any of the values will do."""

    match: Query | None = None
    where: tuple[Where, ...] = ()
    days: tuple[Span, ...] | None = None  # in order, and apart
    clusters: tuple[int, ...] | None = None
    categories: tuple[str, ...] | None = None
    stories: tuple[int, ...] | None = None
    sentiment: str | None = None

    @classmethod
    def of(cls, **given: Unpack[Keywords]) -> Selection:
        if unknown := sorted(given.keys() - Keywords.__annotations__.keys()):
            raise InputError(f'There is no keyword "{unknown[0]}". Select by {", ".join(Keywords.__annotations__)}.')
        queries = tuple(map(parse, several(given.get("match"))))
        where, sentiment = given.get("where"), given.get("sentiment")
        if sentiment is not None and sentiment not in LABELS:
            raise InputError(f'sentiment = "{sentiment}": choose from {", ".join(LABELS)}.')
        if isinstance(where, Mapping):
            pairs = [(column, value) for column, values in where.items() for value in several(values) or [None]]
            tests = tuple(Where(column, "=", "" if value is None else str(value).strip()) for column, value in pairs)
        else:
            tests = tuple(map(Where.parse, several(where)))
        clusters, categories, stories = (
            None if values is None else several(values) for values in map(given.get, ("cluster", "category", "story"))
        )
        match = And(queries) if len(queries) > 1 else next(iter(queries), None)
        return cls(
            match, tests, _days(given.get("since"), given.get("until")), clusters, categories, stories, sentiment
        )

    def keywords(self) -> dict[str, Any]:
        """What `of` makes this selection from, fit for JSON."""
        first, last = (self.days[0][0], self.days[-1][1]) if self.days else (date.min, date.max)
        given = {
            "match": self.match and str(self.match),
            "where": list(map(str, self.where)) or None,
            "since": first.isoformat() if first > date.min else None,
            "until": last.isoformat() if last < date.max else None,
            "cluster": self.clusters and list(map(int, self.clusters)),
            "category": self.categories and list(self.categories),
            "story": self.stories and list(map(int, self.stories)),
            "sentiment": self.sentiment,
        }
        return {name: value for name, value in given.items() if value is not None}

    def __bool__(self) -> bool:
        return self != Selection()

    def __str__(self) -> str:
        """Follows "rows": "matching oil, since 2008-09-01, in cluster 3"."""
        given = self.keywords()
        leads = {"match": "matching", "sentiment": "whose tone is", "since": "since", "until": "until"}
        parts = [f"where {test}" for test in given.pop("where", [])]
        for name, value in given.items():
            said = f"{leads[name]} {value}" if name in leads else f"in {name} {' or '.join(map(str, value))}"
            parts.insert(0 if name == "match" else len(parts), said)
        return ", ".join(parts)

    def within(self, stored: Snapshot | StoredTable) -> Selected:
        """The rows of a table, by default `documents`. What they cannot be tested for is refused here."""
        table = StoredTable(stored) if isinstance(stored, Snapshot) else stored
        return Selected(table, tuple(self._conditions(table)))

    def _conditions(self, table: StoredTable) -> Iterator[Condition]:
        """The cheapest first."""
        snapshot = table.snapshot
        if self.days is not None:
            yield Dated(_date_column(table), self.days)
        if self.clusters is not None:
            _check_ids(snapshot, "cluster", "clusters", self.clusters, also=[-1])
            yield _among(table, "cluster", self.clusters)
        if self.sentiment:
            if not table.tone:
                raise InputError(table.lacks("tone"))
            yield Signed(table.tone, LABELS.index(self.sentiment) - 1)
        if self.categories is not None:
            _check_categories(snapshot, self.categories)
            yield _among(table, "category", self.categories)
        alternatives = defaultdict(list)
        for place, test in enumerate(self.where):
            # A cell cannot equal two values, so such tests are alternatives.
            alternatives[test.column.lower() if test.operator == "=" else place].append(test)
        for tests in alternatives.values():
            yield ColumnTest.of(table, tests[0].column, tests[0].operator, [test.value for test in tests])
        if self.stories is not None:
            _check_ids(snapshot, "story", "stories", self.stories)
            is_of_rows = table.name == "documents"
            yield InStories.of(snapshot, self.stories) if is_of_rows else _among(table, "story", self.stories)
        if self.match:
            if table.name != "documents":
                raise InputError(f'A query selects documents. For "{table.name}", use --where COLUMN~TEXT.')
            yield Matcher.of(self.match, table)


def several(given: Any) -> tuple[Any, ...]:
    """A keyword's values, of which a caller may give none, one or many."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(given)
    return () if given is None else (given,)


def _days(since: object, until: object) -> tuple[Span] | None:
    if since is None and until is None:
        return None
    first = date.min if since is None else span_of("since", since)[0]
    last = date.max if until is None else span_of("until", until)[1]
    if first > last:
        raise InputError(f"since = {since} is after until = {until}. Swap them.")
    return ((first, last),)


def _date_column(table: StoredTable) -> str:
    table.require_dates()
    for name in ("date", "period", "peak_date"):
        if table.has(name, pa.types.is_date):
            return name
    raise InputError(f'The table "{table.name}" has no dates. Leave out --since and --until.')


def _among(table: StoredTable, column: str, values: Sequence[Any]) -> Condition:
    return ColumnTest.of(table, column, "=", list(map(str, values)))


def _check_ids(snapshot: Snapshot, noun: str, analysis: str, given: Sequence[Any], also: Sequence[int] = ()) -> None:
    require_table(snapshot, analysis)
    out = snapshot.out
    known = {*also, *snapshot.table(analysis, [noun])[noun].to_pylist()}
    for each in given:
        if not isinstance(each, Integral) or each not in known:
            raise InputError(
                f"{out}: no {noun} {each!r}. List them with `headlines show {shlex.quote(str(out))} {analysis}`."
            )


def _check_categories(snapshot: Snapshot, given: Sequence[str]) -> None:
    """A kept column can be called `category` too, and then there is no list to check against."""
    if "categories" in snapshot.manifest.tables:
        known = snapshot.table("categories", ["category"])["category"].drop_null().to_pylist()
        if unknown := [name for name in given if str(name).lower() not in {"", *map(str.lower, known)}]:
            raise InputError(f'{snapshot.out}: no category "{unknown[0]}". Choose from {", ".join(known)}.')
