"""Fetch the feeds and NewsAPI searches of a job file's [collect] table, and add the new articles to its inbox."""

import argparse
from dataclasses import asdict

import mining
from mining.cli.terminal import Answer

EXAMPLE = "headlines collect --job jobs/feeds.toml"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--job", required=True, metavar="FILE", help="a TOML file with a [collect] table")
    parser.add_argument("--to", metavar="PLACE", help="the inbox: a folder or an s3:// URL (default: the job file's)")


def execute(arguments: argparse.Namespace) -> Answer:
    collected = mining.collect(arguments.job, **({"to": arguments.to} if arguments.to else {}))
    sources = collected.sources
    failed, unchanged = sum(bool(each.error) for each in sources), sum(each.is_unchanged for each in sources)
    offered = sum(each.offered for each in sources)
    shown = [
        f"Sources: {len(sources) - failed - unchanged:,} read, {unchanged:,} unchanged, {failed:,} failed",
        f"Articles: {collected.added:,} new, {offered - collected.added:,} seen before",
    ]
    if collected.pages:
        shown.append("Pages: " + ", ".join(f"{count:,} {outcome}" for outcome, count in collected.pages.items()))
    last_line = f"Wrote {collected.file}" if collected.file else f"Nothing new for {collected.to}"
    return Answer(asdict(collected), [*shown, *collected.notices, last_line])
