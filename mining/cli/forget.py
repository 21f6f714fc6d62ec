"""Take the rows of some sources out of OUT. The models stay, and the next update reads those files afresh."""

import argparse

import mining
from mining.cli.flags import add_settings, given_settings
from mining.cli.options import add_out
from mining.cli.summary import summarise
from mining.cli.terminal import Answer
from mining.settings.execution import ExecutionSettings

EXAMPLE = "headlines forget results incoming/wrong-dates.csv"


def configure(parser: argparse.ArgumentParser) -> None:
    add_out(parser)
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a stored file, or a folder or pattern of them")
    parser.add_argument("--report", action=argparse.BooleanOptionalAction, default=True, help="write report.html")
    add_settings(parser, [ExecutionSettings])


def execute(arguments: argparse.Namespace) -> Answer:
    return summarise(mining.forget(arguments.out, arguments.sources, **given_settings(arguments)))
