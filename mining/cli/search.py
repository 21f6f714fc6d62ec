"""List the headlines that match a query, the best first. A repeated text is listed once.

A query has words, "phrases in quotes", AND, OR, NOT or -, brackets, and a closing * as in climat*.
"""

import argparse
from typing import Any

import mining
from mining.cli.filters import add_limit, add_selection, given_selection
from mining.cli.terminal import Answer, table_of

EXAMPLE = "headlines search results 'climate -paris' --since 2015-09"


def configure(parser: argparse.ArgumentParser, sought: str = "QUERY") -> None:
    parser.add_argument("out", metavar="OUT", help="where a run published")
    parser.add_argument("words", nargs="+", metavar=sought, help="what to look for")
    add_limit(parser, 10, "headlines to list")
    parser.add_argument(
        "--measure",
        choices=["cosine", "jaccard", "meaning"],
        default="cosine",
        help="meaning also finds headlines in other words (default: cosine)",
    )
    parser.add_argument("--ngram", type=int, default=1, metavar="N", help="for jaccard, compare runs of N words")
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    query, rows, matches = look_up(arguments, "search")
    total = [] if matches is None else ["", f"{matches:,} {'row matches' if matches == 1 else 'rows match'}."]
    shown: list[Any] = [table_of(rows, shown_columns(rows[0])), *total] if rows else ["No headline matches."]
    return Answer({"query": query, "matches": matches, "rows": rows}, shown)


def look_up(arguments: argparse.Namespace, method: str) -> tuple[str, list[dict[str, Any]], int | None]:
    query, options = " ".join(arguments.words), {"measure": arguments.measure, "ngram": arguments.ngram}
    hits = getattr(mining.open(arguments.out), method)(query, arguments.limit, **options, **given_selection(arguments))
    rows = hits.reset_index()
    return query, rows.astype(object).where(rows.notna(), None).to_dict("records"), hits.attrs["matches"]


def shown_columns(row: dict[str, Any]) -> list[str]:
    """Of a row of `documents`, the few that fit on a line."""
    tone = "tone" if "tone" in row else "vader_compound"
    return [name for name in ("score", "date", "cluster", tone, "text") if name in row]
