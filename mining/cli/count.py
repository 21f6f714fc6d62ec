"""Count the rows that match, by period or by a column, with their share of all rows there and their tone.

A query has words, "phrases in quotes", AND, OR, NOT or -, brackets, and a closing * as in climat*.
Several queries go side by side.
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

import mining
from mining.cli.options import add_limit, add_optional, add_out, add_selection, selection_of
from mining.cli.terminal import Answer, bar, table_of
from mining.store.filesystems import redact

if TYPE_CHECKING:
    from mining.queries.counting import QueryCounts

EXAMPLE = """headlines count results '"climate change"' 'flood OR drought' --by month --to chart.html"""

_CHART_WIDTH = 24  # shared among the queries
_NARROWEST_BAR = 6
_MOST_FORMS = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUT [QUERY ...] [options]"
    add_out(parser)
    add_optional(
        parser, "queries", nargs="+", default=[], metavar="QUERY", help="by default, every selected row counts"
    )
    parser.add_argument(
        "--by",
        action="append",
        metavar="WHAT",
        help="day, week, month, year, outlet, cluster, category or a kept column; repeatable (default: a period)",
    )
    parser.add_argument(
        "--to", metavar="FILE", help="write a chart (.html) or the table (.csv, .xlsx, .jsonl, .parquet)"
    )
    add_limit(parser, 200, "lines to print")
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.queries.counting import count
    from mining.queries.limits import most_rows

    selection, limit = selection_of(arguments), most_rows(arguments.limit)
    counts = count(mining.open(arguments.out).snapshot, arguments.queries, arguments.by, selection)
    if to := arguments.to and redact(arguments.to):
        counts.write(arguments.to)
    if arguments.json:
        return Answer({"by": counts.keys, "rows": counts.table.to_pylist(), "to": to}, [])
    groups = len(counts.table) // len(counts.series)
    shown: list[Any] = [*_headings(counts), *(["", _chart(counts, min(limit, groups))] if groups else [])]
    if groups > limit:
        shown.append(f"These are the first {limit:,} of {groups:,} lines. Print more with --limit.")
    notes = ["* Only part of this period is counted."] * counts.has_partial_period + counts.notes
    notes += [f"Wrote {to}"] if to else []
    return Answer({}, shown + ["", *notes] * bool(notes))


def _headings(counts: QueryCounts) -> list[str]:
    lines = [f"Rows {counts.selection}"] if counts.selection else []
    for letter, series in zip(_letters(counts), counts.series, strict=True):
        lead = f"{letter}  " * bool(letter) + f"{series.reading}: " * bool(series.reading)
        share = f"of {counts.total:,} rows ({series.rows / max(counts.total, 1):.2%})" if counts.has_shares else "rows"
        lines.append(f"{lead}{series.rows:,} {share}")
        if forms := series.other_forms:
            listed = ", ".join(forms[:_MOST_FORMS]) + ", …" * (len(forms) > _MOST_FORMS)
            lines.append(f"{'   ' * bool(letter)}Also matched: {listed}")
    return lines


def _letters(counts: QueryCounts) -> list[str]:
    """Short names for the queries' columns."""
    return [f"#{number}" for number in range(1, len(counts.series) + 1)] if len(counts.series) > 1 else [""]


def _chart(counts: QueryCounts, groups: int) -> Any:
    letters = _letters(counts)
    rows, width = counts.table[: groups * len(letters)].to_pylist(), max(_CHART_WIDTH // len(letters), _NARROWEST_BAR)
    # With nothing selected, every share is 100%, and the rows are what is worth drawing.
    drawn = "share" if counts.has_shares else "rows"
    highest, lines = max((row[drawn] or 0 for row in rows), default=0), []
    for start in range(0, len(rows), len(letters)):
        first = rows[start]
        line = {key: "(none)" if first[key] is None else first[key] for key in counts.keys}
        if first.get("is_complete") is False:
            line[counts.period] = f"{line[counts.period]}*"
        line |= {
            name: first[name] for name in ("label", "total") if name in first and (name == "label" or counts.has_shares)
        }
        for place, (letter, row) in enumerate(zip(letters, rows[start : start + len(letters)], strict=True)):
            cells = {"rows": row["rows"], "share": row["share"], "tone": row["tone"]}
            is_shown = {"rows": True, "share": counts.has_shares, "tone": counts.tone and len(letters) <= 2}
            line |= {f"{letter} {name}".strip(): cell for name, cell in cells.items() if is_shown[name]}
            line[" " * (place + 1)] = bar((row[drawn] or 0) / (highest or 1), width)
        lines.append(line)
    return table_of(lines)
