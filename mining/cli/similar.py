"""Find the headlines nearest to a text, by TF-IDF cosine or by the share of words or n-grams in common."""

import argparse

from mining.cli import search
from mining.cli.terminal import Answer

EXAMPLE = 'headlines similar results "police probe fatal house fire" --measure jaccard --ngram 2'


def configure(parser: argparse.ArgumentParser) -> None:
    search.configure(parser)
    parser.add_argument("--measure", choices=["cosine", "jaccard"], default="cosine", help="(default: cosine)")
    parser.add_argument("--ngram", type=int, default=1, metavar="N", help="for jaccard, compare runs of N words")


def execute(arguments: argparse.Namespace) -> Answer:
    return search.execute(arguments, measure=arguments.measure, ngram=arguments.ngram)
