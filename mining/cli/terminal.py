"""A command's answer, on standard output."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

_LONGEST_CELL = 300
_WIDTH_OFF_A_TERMINAL = 10_000
_LONG_PIPED_CELL = 40


@dataclass(frozen=True)
class Answer:
    """A command's result, as JSON for `--json` and as lines and tables for people."""

    data: Mapping[str, Any]
    shown: Sequence[RenderableType]

    def print(self) -> None:
        console = Console(markup=False, highlight=False, emoji=False)
        for item in self.shown:
            if isinstance(item, str):
                print(printable(item))
            elif isinstance(item, Table) and not console.is_terminal:
                print(*_piped(item, console), sep="\n")
            else:
                console.print(item)


def table_of(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] | None = None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    columns = columns or (list(rows[0]) if rows else [])
    for name in columns:
        is_number = any(isinstance(row[name], int | float) for row in rows)
        table.add_column(Text(printable(name)), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(name, row[name])) for name in columns))
    return table


def headline_columns(names: Container[str]) -> list[str]:
    """Of the columns of `documents`, the few that fit on a line."""
    tone = "tone" if "tone" in names else "vader_compound"
    return [name for name in ("date", "cluster", tone, "text") if name in names]


def bar(fraction: float, width: int) -> str:
    """A bar of a chart, in eighths of a character."""
    whole, eighths = divmod(round(fraction * width * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def _piped(table: Table, console: Console) -> list[str]:
    """Narrow lines, with no padding at their ends. A headline stays on one line, for grep; other long cells wrap."""
    long = [column for column in table.columns if any(len(str(cell)) > _LONG_PIPED_CELL for cell in column.cells)]
    for column in long:
        is_headline = column is table.columns[-1] and str(column.header) in ("text", "title")
        column.max_width = None if is_headline else max(_LONG_PIPED_CELL, 2 * _LONG_PIPED_CELL // len(long))
    console.width = _WIDTH_OFF_A_TERMINAL
    with console.capture() as captured:
        console.print(table)
    header, rule, *lines = [line.rstrip() for line in captured.get().splitlines()] + [""] * (2 * (not table.columns))
    return [header, rule[: len(header)], *lines]


def printable(text: str) -> str:
    """Control characters in a headline must not drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _cell(column: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2%}" if column.endswith("share") else f"{value:z,.3f}"
    if isinstance(value, int) and column.endswith(("count", "counted", "size", "rows", "total")):
        return f"{value:,}"
    if isinstance(value, list):
        value = (" | " if column == "examples" else ", ").join(_cell(column, item) for item in value)
    text = "" if value is None else printable(str(value)).replace("\n", " ")
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
