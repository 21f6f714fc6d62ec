"""Rank headlines by the cosine between their TF-IDF vector and the query's. A repeated text is listed once."""

import argparse
from typing import Any

import mining
from mining.cli.filters import add_filters
from mining.cli.process import quick_nltk
from mining.cli.terminal import Answer, table_of

EXAMPLE = 'headlines search results "fish meow orange" --since 2008-09'

_SHOWN = ("score", "date", "cluster", "vader_compound", "text")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="where a run published")
    parser.add_argument("words", nargs="+", metavar="TEXT", help="what to look for")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="headlines to list (default: 10)")
    add_filters(parser)
    parser.add_argument("--sentiment", choices=["negative", "neutral", "positive"], help="by VADER's compound score")


def execute(arguments: argparse.Namespace, **measure: Any) -> Answer:
    query = " ".join(arguments.words)
    filters = {name: getattr(arguments, name) for name in ("since", "until", "cluster", "sentiment")}
    with quick_nltk():
        hits = mining.open(arguments.out).similar(query, arguments.limit, **measure, **filters).reset_index()
    rows = hits.astype(object).where(hits.notna(), None).to_dict("records")
    shown = table_of(rows, [name for name in _SHOWN if name in hits]) if rows else "No headline matches."
    return Answer({"query": query, "rows": rows}, [shown])
