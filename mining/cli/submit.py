"""Start a job detached, where its [cluster] table says: on Slurm, on Kubernetes, or from a background process."""

import argparse
from dataclasses import asdict

from mining.cli.terminal import Answer

EXAMPLE = "headlines submit --job deploy/slurm/job.toml --dry-run"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--job", required=True, metavar="FILE", help="a TOML file with inputs, out and settings")
    parser.add_argument("--update", action="store_true", help="submit `headlines update` instead of `headlines run`")
    parser.add_argument("--dry-run", action="store_true", help="print what would be submitted, and submit nothing")


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.engine.submitting import prepare

    submission = prepare(arguments.job, update=arguments.update)
    if arguments.dry_run:
        rendered = submission.render()
        return Answer({"submission": rendered}, [rendered])
    job = submission.start()
    return Answer(asdict(job), [f"Submitted job {job.id}", f"Log: {job.log}", f"To end it: {job.cancel}"])
