"""Cluster one sample with each variant of the settings and several seeds, and test whether the variants differ."""

import argparse
from typing import Any

import mining
from mining.analyses.clusters import DEFAULT_COMPARED_ROWS, DEFAULT_SEEDS, ClusterSettings
from mining.cli.flags import add_settings, given_settings
from mining.cli.terminal import Answer, table_of
from mining.features.meaning import MeaningSettings
from mining.settings.reading import ReadingSettings
from mining.settings.text import TextSettings

EXAMPLE = "headlines compare headlines.csv --variant default --variant stop-words=none"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT... --variant A --variant B [options]"
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="a file, folder, glob or URL")
    add("--variant", action="append", default=[], help='`default`, or settings such as "stemmer=lemma tf=log"')
    add("--label-column", metavar="COLUMN", help="known classes: adds NMI and ARI, and sets the default k")
    add("--seeds", type=int, default=DEFAULT_SEEDS, metavar="N", help="runs of each variant (default: %(default)s)")
    add("--seed", default=argparse.SUPPRESS, metavar="N", help="the first seed, which also draws the sample")
    add("--sample", type=int, default=DEFAULT_COMPARED_ROWS, metavar="N", help="rows to use (default: %(default)s)")
    add("--duplicates", default=argparse.SUPPRESS, metavar="skip|count", help="whether repeats of a text count")
    add("--job", metavar="FILE", help="a TOML file of the settings that the variants share")
    add_settings(parser, [ReadingSettings, TextSettings, MeaningSettings, ClusterSettings])


def execute(arguments: argparse.Namespace) -> Answer:
    options = {name: getattr(arguments, name) for name in ("job", "label_column", "seeds", "sample")}
    comparison = mining.compare(arguments.inputs, arguments.variant, **options, **given_settings(arguments))
    frames = {"runs": comparison.runs, "summary": comparison.summary, "tests": comparison.tests}
    tables = {name: each.astype(object).where(each.notna(), None).to_dict("records") for name, each in frames.items()}
    return Answer(
        {"rows": comparison.rows, **tables},
        [
            f"Mean and standard deviation over {arguments.seeds} seeds, on {comparison.rows:,} rows:",
            table_of(_in_detail(tables["summary"]), ["measure", "variant", "mean", "std"]),
            "\nWelch's t-test:",
            table_of(_in_detail(tables["tests"])),
        ],
    )


def _in_detail(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Distances between short texts differ only past the three decimals that tables usually show."""
    return [{name: f"{cell:12.5f}" if isinstance(cell, float) else cell for name, cell in row.items()} for row in rows]
