"""Rank headlines by the cosine between their TF-IDF vector and the query's. A repeated text is listed once."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mining
from mining.cli.filters import add_filters
from mining.cli.terminal import Answer, table_of

EXAMPLE = 'headlines search results "fish meow orange" --since 2008-09'

_SHOWN = ("score", "date", "cluster", "vader_compound", "text")
_NLTK_OPTIONAL_IMPORTS = ("scipy.stats", "sklearn")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="where a run published")
    parser.add_argument("words", nargs="+", metavar="TEXT", help="what to look for")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="headlines to list (default: 10)")
    add_filters(parser)
    parser.add_argument("--sentiment", choices=["negative", "neutral", "positive"], help="by VADER's compound score")


def execute(arguments: argparse.Namespace, **measure: Any) -> Answer:
    query = " ".join(arguments.words)
    filters = {name: getattr(arguments, name) for name in ("since", "until", "cluster", "sentiment")}
    with _quick_nltk():
        hits = mining.open(arguments.out).similar(query, arguments.limit, **measure, **filters).reset_index()
    rows = hits.astype(object).where(hits.notna(), None).to_dict("records")
    shown = table_of(rows, [name for name in _SHOWN if name in hits]) if rows else "No headline matches."
    return Answer({"query": query, "rows": rows}, [shown])


@contextmanager
def _quick_nltk() -> Iterator[None]:
    """NLTK spends nine tenths of its import on libraries that it can do without, and stemming never uses them."""
    hidden = [name for name in _NLTK_OPTIONAL_IMPORTS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail at once
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
