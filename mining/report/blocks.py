"""What a section is made of. Every string here is plain text: the templates escape it.

The page has one state, a value for each named control. `cluster` is the chosen cluster's id, or "" for all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

Json = dict[str, Any]
Record = dict[str, Any]
"""A row of a stored table."""


@dataclass(kw_only=True)
class Block:
    macro: ClassVar[str]  # the one in templates/blocks.html that shows it

    title: str = ""
    note: str = ""  # says what is shown, and how to read it
    span: int = 12  # twelfths of the page's width
    needs: str = ""  # a control that must have a value for the block to show
    follows: str = ""  # a control whose value changes what the block holds
    is_detail: bool = False  # folded away, at the end of its section


def details(blocks: Iterable[Block]) -> list[Block]:
    return [replace(block, is_detail=True) for block in blocks]


class Key(NamedTuple):
    """An entry of a legend."""

    label: str
    colour: str
    cluster: int | None = None


@dataclass(kw_only=True)
class Chart(Block):
    macro = "chart"

    name: str
    data: list[Json]
    layout: Json
    height: int = 280
    legend: Sequence[Key] = ()
    narrow: Json = field(default_factory=dict)
    """Parts of the layout to replace on a phone."""
    cases: dict[Any, list[Json]] = field(default_factory=dict)
    """For values of the control that it follows: the traces to draw, each laid over the one at its place in `data`."""
    picks: str = ""
    """A control that a click sets to the point's `customdata`. The points that match it stand out."""
    marks: bool = False
    """For columns: whether the picked one turns dark, in place of the others fading."""
    rankings: Json = field(default_factory=dict)
    """For bars that a slider reorders: the slider's `control`, and the `orders` of each case at each of its values."""

    @property
    def spec(self) -> Json:
        names = ("data", "layout", "narrow", "cases", "follows", "picks", "marks", "rankings")
        return {name: getattr(self, name) for name in names}


class Column(NamedTuple):
    name: str
    show: Callable[[Any], str] | None = None  # for numbers and dates, which sort by their value
    minor: bool = False  # left out on a phone


class Row(NamedTuple):
    cells: Sequence[Any]
    cluster: int | None = None
    needs: str = ""
    picks: tuple[str, Any] | None = None  # a control and a value, which its first cell sets
    is_marked: bool = False  # stands out, and is never folded away


@dataclass(kw_only=True)
class Table(Block):
    macro = "table"

    name: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    rest_in: str = ""  # the stored table with more rows than these, which the filter cannot search


def table_of(records: Iterable[Record], columns: Mapping[str, Column], **fields: Any) -> Table:
    """`columns` are by the key that they show. A record may also have `Row`'s `picks` and `is_marked`."""
    rows = [
        Row([each[key] for key in columns], picks=each.get("picks"), is_marked=each.get("is_marked", False))
        for each in records
    ]
    return Table(columns=list(columns.values()), rows=rows, **fields)


class CloudWords(NamedTuple):
    """The contents of a word cloud, heaviest first."""

    words: Sequence[tuple[str, float]]
    colour: str


@dataclass(kw_only=True)
class Cloud(Block):
    macro = "cloud"

    name: str
    cases: dict[str, CloudWords]  # by the value of the control that it follows


class MarkedPiece(NamedTuple):
    """A stretch of a text, marked if it has a tag."""

    text: str
    tag: str = ""
    colour: str = ""


class Quote(NamedTuple):
    pieces: Sequence[MarkedPiece]
    note: str = ""
    heading: str = ""


@dataclass(kw_only=True)
class Quotes(Block):
    macro = "quotes"

    quotes: Sequence[Quote]


class Panel(NamedTuple):
    value: int | str
    label: str
    facts: str
    texts: Sequence[str]
    quotes: Sequence[Quote] = ()


@dataclass(kw_only=True)
class Panels(Block):
    """One panel at a time, with a menu for the control that it follows."""

    macro = "panels"

    panels: Sequence[Panel]
    first: int = 0  # the place of the one that the page opens with


@dataclass(kw_only=True)
class Switch(Block):
    macro = "switch"

    control: str
    label: str


@dataclass(kw_only=True)
class Slider(Block):
    """From 0 to 1, in tenths."""

    macro = "slider"

    control: str
    label: str
    value: float
    ends: tuple[str, str]


@dataclass(kw_only=True)
class Cards(Block):
    macro = "cards"

    cards: Sequence[Any]


@dataclass(kw_only=True)
class Totals(Block):
    macro = "totals"

    cases: dict[int | str, dict[str, str]]  # for each cluster, and for all as "": figures by what they count


@dataclass(kw_only=True)
class Highlights(Block):
    """The first finding of each section that has a `headline`."""

    macro = "highlights"


@dataclass
class Section:
    name: str
    title: str
    findings: list[str]
    blocks: list[Block]
    headline: str = ""  # the heading under which the overview repeats the first finding
    by_cluster: dict[int, list[str]] = field(default_factory=dict)
    """The findings while a cluster is chosen. Without them, `findings` stay and are marked as being for all."""
