"""Say what is new in OUT: new and growing stories, tracked phrases, and what needs attention. Prints Markdown."""

import argparse

import mining
from mining.cli.options import add_optional
from mining.cli.terminal import Answer
from mining.errors import InputError
from mining.settings.job_file import read_job_file
from mining.store.filesystems import redact

EXAMPLE = "headlines brief results --to brief.html"


def configure(parser: argparse.ArgumentParser) -> None:
    add_optional(parser, "out", metavar="OUT", help="where runs have published (default: the job file's)")
    parser.add_argument("--job", metavar="FILE", help="a TOML file that names OUT and the collector's inbox")
    parser.add_argument("--since", metavar="DATE", help="cover the headlines from this day on, not the last update's")
    parser.add_argument("--until", metavar="DATE", help="the last day to cover; alone, the only one")
    parser.add_argument("--to", metavar="FILE", help="write it to a .md file, or to an .html file fit for email")


def execute(arguments: argparse.Namespace) -> Answer:
    out = arguments.out or (arguments.job and read_job_file(arguments.job).get("out"))
    if not (out and isinstance(out, str)):
        raise InputError("Which results? Give OUT, or a job file that sets `out`.")
    brief = mining.open(out).brief(since=arguments.since, until=arguments.until, to=arguments.to, job=arguments.job)
    to = arguments.to and redact(arguments.to)
    return Answer(
        brief.data | {"markdown": brief.markdown, "to": to}, [f"Wrote {to}" if to else brief.markdown.rstrip()]
    )
