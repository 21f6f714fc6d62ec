"""Fit models to the inputs, mine them, and publish the tables and a report to OUT."""

import argparse

import mining
from mining.cli.flags import add_settings, given_settings
from mining.cli.summary import summarise
from mining.cli.terminal import Answer

EXAMPLE = "headlines run headlines.csv --out results"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT... --out OUT [options]"
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, folder, glob or URL; NAME=INPUT names its outlet"
    )
    parser.add_argument("--out", help="a folder, or s3://BUCKET/PREFIX")
    parser.add_argument("--job", metavar="FILE", help="a TOML file of settings, which flags override")
    add_settings(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    return summarise(mining.run(arguments.inputs, arguments.out, job=arguments.job, **given_settings(arguments)))
