"""Settling, for each whole file, whether 01/02/2024 has its day or its month first."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum

from mining.errors import InputError
from mining.sources.column_names import listed
from mining.sources.columns import NO_DATES
from mining.sources.notices import notify

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_ASK = f"Say which with --date-order {DAY_FIRST} or --date-order {MONTH_FIRST}."
_STRAY_SHARE = 0.02  # of a file's dates: so few against the order that the user gave are taken for slips


class Kind(IntEnum):
    """What a date cell turned out to hold."""

    MISSING = 0
    UNREADABLE = 1
    PLAIN = 2
    EITHER = 3
    DAY_FIRST = 4
    MONTH_FIRST = 5


@dataclass(frozen=True)
class DateEvidence:
    """What some rows' dates show. A layout is a column's name with the shape of its dates: "date N/N/YYYY"."""

    counts: dict[Kind, int] = field(default_factory=dict)
    examples: dict[Kind, tuple[str, ...]] = field(default_factory=dict)
    layouts: frozenset[str] = frozenset()
    ends: frozenset[tuple[int, int]] = frozenset()  # the first and last numbers of dates such as 21-03-02

    def __add__(self, other: "DateEvidence") -> "DateEvidence":
        return DateEvidence(
            {kind: self.count(kind) + other.count(kind) for kind in self.counts | other.counts},
            {
                kind: (self.examples.get(kind, ()) + other.examples.get(kind, ()))[:3]
                for kind in self.examples | other.examples
            },
            self.layouts | other.layouts,
            self.ends | other.ends,
        )

    def count(self, kind: Kind) -> int:
        return self.counts.get(kind, 0)

    @property
    def filled(self) -> int:
        return sum(self.counts.values()) - self.count(Kind.MISSING)

    @property
    def unreadable(self) -> int:
        """Dates that neither order can read."""
        return self.count(Kind.UNREADABLE)

    def unreadable_as(self, *, day_first: bool) -> int:
        """Dates that are left unread once the file's order is settled."""
        return self.unreadable + self.count(Kind.MONTH_FIRST if day_first else Kind.DAY_FIRST)


def settle_dates(evidence: dict[str, DateEvidence], asked: str | None, stored: dict[str, str]) -> set[str]:
    """The names of the day-first sources.

    A file's own dates decide; then the order asked for, the run's other files of its layout, and the stored order.
    """
    orders: dict[str, str] = {}
    seen: defaultdict[str, set[str]] = defaultdict(set)
    for name, dates in evidence.items():
        _refuse_mostly_unreadable(name, dates)
        if not asked:
            _refuse_year_first(name, dates)
        if order := _own_order(name, dates, asked):
            orders[name] = order
            for layout in dates.layouts:
                seen[layout].add(order)

    known = {layout: set(order.split(",")) for layout, order in stored.items()} | seen
    for name, dates in evidence.items():
        if name not in orders and dates.count(Kind.EITHER):
            candidates = {order for layout in dates.layouts for order in known.get(layout, ())}
            if len(candidates) != 1:
                example = listed(dates.examples[Kind.EITHER][:1])
                raise InputError(f"{name}: dates such as {example} could have the day or the month first. {_ASK}")
            orders[name] = candidates.pop()
    return {name for name, order in orders.items() if order == DAY_FIRST}


def _own_order(name: str, dates: DateEvidence, asked: str | None) -> str | None:
    proof = {DAY_FIRST: dates.count(Kind.DAY_FIRST), MONTH_FIRST: dates.count(Kind.MONTH_FIRST)}
    proven = [order for order, count in proof.items() if count]
    if len(proven) == 2 and not asked:
        day, month = (listed(dates.examples[kind][:1]) for kind in (Kind.DAY_FIRST, Kind.MONTH_FIRST))
        raise InputError(
            f"{name}: some dates have the day first ({day}) and some the month ({month}). {_ASK} "
            "Rows in the other order will be left undated."
        )
    if len(proven) != 1 or (asked and proof[proven[0]] <= _STRAY_SHARE * dates.filled):
        return asked
    if asked and asked != proven[0]:
        notify(f"{name}: its dates can only be {proven[0]}, so --date-order does not apply to it.")
    return proven[0]


def _refuse_year_first(name: str, dates: DateEvidence) -> None:
    """Days change more often than years do."""
    firsts, lasts = {first for first, _ in dates.ends}, {last for _, last in dates.ends}
    if len(lasts) > 2 * len(firsts) and max(lasts) <= 31:
        raise InputError(
            f"{name}: its dates seem to start with a year of two digits. Save them with four, as in 2021-03-02. "
            f"If the year comes last after all, give --date-order {DAY_FIRST} or --date-order {MONTH_FIRST}."
        )


def _refuse_mostly_unreadable(name: str, dates: DateEvidence) -> None:
    if dates.unreadable * 2 > dates.filled:
        raise InputError(
            f"{name}: {dates.unreadable:,} of {dates.filled:,} dates cannot be read, such as "
            f"{listed(dates.examples[Kind.UNREADABLE])}. Name another column with --date-column, "
            f"or go on without dates with --date-column {NO_DATES}."
        )
