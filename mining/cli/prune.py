"""Delete old commits, the files that only they need, and what abandoned runs left behind."""

import argparse

from mining.cli.terminal import Answer

EXAMPLE = "headlines prune results --keep 3"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="where runs have published")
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
        f"{verb} {_counted(len(pruned.commits), 'commit')} and {_counted(len(pruned.files), 'file')} from {out}, "
        f"keeping {_counted(len(pruned.kept), 'commit')}.",
        *(f"Run {run_id} is in progress, and keeps what it needs." for run_id in pruned.in_progress),
    ]
    data = {"removed_commits": pruned.commits, "removed_files": len(pruned.files), "kept_commits": pruned.kept}
    return Answer({"out": str(out), "dry_run": arguments.dry_run, **data, "in_progress": pruned.in_progress}, shown)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
