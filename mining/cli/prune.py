"""Delete old commits, the files that only they need, and what abandoned runs left behind."""

import argparse

from mining.cli.options import add_out
from mining.cli.terminal import Answer
from mining.report.wording import counted

EXAMPLE = "headlines prune results --keep 3"


def configure(parser: argparse.ArgumentParser) -> None:
    add_out(parser)
    parser.add_argument("--keep", type=int, required=True, metavar="N", help="how many of the newest commits stay")
    parser.add_argument("--dry-run", action="store_true", help="list what would go, and delete nothing")


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.store.folder import Folder
    from mining.store.pruning import prune

    out = Folder.at(arguments.out)
    pruned = prune(out, arguments.keep, dry_run=arguments.dry_run)
    verb = "Would remove" if arguments.dry_run else "Removed"
    shown = [
        *(pruned.files if arguments.dry_run else []),
        f"{verb} {counted(len(pruned.commits), 'commits')} and {counted(len(pruned.files), 'files')} from {out}, "
        f"keeping {counted(len(pruned.kept), 'commits')}.",
        *(f"Run {run_id} is in progress, and keeps what it needs." for run_id in pruned.in_progress),
    ]
    data = {"removed_commits": pruned.commits, "removed_files": len(pruned.files), "kept_commits": pruned.kept}
    return Answer({"out": str(out), "dry_run": arguments.dry_run, **data, "in_progress": pruned.in_progress}, shown)
