"""Find the headlines nearest to a text, by TF-IDF cosine, by the words or n-grams in common, or by meaning.

The text is taken as it stands: its quotes, dashes and capitals are no operators.
"""

import argparse

from mining.cli import search
from mining.cli.terminal import Answer

EXAMPLE = 'headlines similar results "police probe fatal house fire" --measure jaccard --ngram 2'


def configure(parser: argparse.ArgumentParser) -> None:
    search.configure(parser, "TEXT")


def execute(arguments: argparse.Namespace) -> Answer:
    text, rows, _ = search.look_up(arguments, has_operators=False)
    return Answer({"query": text, "rows": rows}, [search.table_of_hits(rows)])
