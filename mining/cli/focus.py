"""Mine some of OUT's rows as results of their own, with their own clusters and report. No input file is read.

`headlines update --out NEW` later adds the selected rows that OUT has gained.
"""

import argparse

import mining
from mining.cli.flags import add_settings, given_settings
from mining.cli.options import add_optional, add_selection, given_selection
from mining.cli.summary import summarise
from mining.cli.terminal import Answer
from mining.settings import groups
from mining.settings.reading import ReadingSettings

EXAMPLE = "headlines focus results --cluster 3 --out cluster-3 --clusters 6"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUT [QUERY] --out NEW [selection] [settings]"
    parser.add_argument("parent", metavar="OUT", help="where a run published")
    add_optional(parser, "query", metavar="QUERY", help="the same as --match QUERY")
    parser.add_argument("--out", required=True, metavar="NEW", help="another folder, or s3://BUCKET/PREFIX")
    parser.add_argument("--job", metavar="FILE", help="a TOML file of settings, which flags override")
    add_selection(parser)
    add_settings(parser, [group for group in groups() if group is not ReadingSettings])


def execute(arguments: argparse.Namespace) -> Answer:
    selection = given_selection(arguments)
    if arguments.query is not None:
        selection["match"] = [arguments.query, *selection.get("match", [])]
    # The setting `cluster` is Slurm's or Kubernetes's, and only a job file gives it.
    settings = {name: value for name, value in given_settings(arguments).items() if name != "cluster"}
    return summarise(mining.open(arguments.parent).focus(arguments.out, job=arguments.job, **selection, **settings))
