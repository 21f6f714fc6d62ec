"""List the headlines that match a query, the best first. A repeated text is listed once.

A query has words, "phrases in quotes", AND, OR, NOT or -, brackets, and a closing * as in climat*.
"""

import argparse
from typing import Any

import mining
from mining.cli.options import add_limit, add_out, add_selection, selection_of
from mining.cli.terminal import Answer, headline_columns, table_of
from mining.report.wording import counted

EXAMPLE = "headlines search results 'climate -paris' --since 2015-09"


def configure(parser: argparse.ArgumentParser, sought: str = "QUERY") -> None:
    add_out(parser)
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
    query, rows, matches = look_up(arguments, has_operators=True)
    total = ["", f"{counted(matches, 'rows')} match{'es' * (matches == 1)}."] if rows and matches else []
    return Answer({"query": query, "matches": matches, "rows": rows}, [table_of_hits(rows), *total])


def look_up(arguments: argparse.Namespace, *, has_operators: bool) -> tuple[str, list[dict[str, Any]], int | None]:
    from mining.queries import ranking
    from mining.queries.index import Index

    query, index = " ".join(arguments.words), Index(mining.open(arguments.out).snapshot)
    rank = ranking.search if has_operators else ranking.similar
    hits = rank(index, query, arguments.measure, arguments.ngram, selection_of(arguments), arguments.limit)
    return query, hits.best.to_pylist(), hits.matches


def table_of_hits(rows: list[dict[str, Any]]) -> Any:
    return table_of(rows, ["score", *headline_columns(rows[0])]) if rows else "No headline matches."
