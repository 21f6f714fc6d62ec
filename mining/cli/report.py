"""Write OUT/report.html again from the stored tables, without mining anything."""

import argparse

import mining
from mining.cli.options import add_out
from mining.cli.terminal import Answer

EXAMPLE = "headlines report results"

# The copy at the top of OUT. The one that a manifest names is part of a published state, and never changes.
_PAGE = "report.html"


def configure(parser: argparse.ArgumentParser) -> None:
    add_out(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.report import write_report

    snapshot = mining.open(arguments.out).snapshot
    write_report(snapshot, _PAGE)
    report = str(snapshot.out / _PAGE)
    return Answer({"report": report, "commit": snapshot.manifest.commit}, [f"Report: {report}"])
