"""Run the whole job on a built-in corpus of made-up headlines."""

import argparse
from typing import Any

import mining
from mining.cli.flags import add_settings, given_settings
from mining.cli.summary import summarise
from mining.cli.terminal import Answer

EXAMPLE = "headlines demo --out demo-results"

_THEMES = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--out OUT] [options]"
    parser.add_argument("--out", default="demo-results", help="a folder, or s3://BUCKET/PREFIX (default: %(default)s)")
    add_settings(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.demo import generate
    from mining.store.folder import Folder

    name = "made-up-headlines.parquet"
    folder = Folder.at(arguments.out) / "demo-input"
    folder.write_table(name, generate(themes=_THEMES))
    settings: dict[str, Any] = {"clusters": _THEMES, "keep": "outlet", "with_": "topics,stories"}
    settings |= given_settings(arguments)
    summary = summarise(mining.run((folder / name).url, arguments.out, **settings))
    return Answer(summary.data, ["These headlines are made up. None of this is news.", "", *summary.shown])
