"""Add what is new in the inputs to OUT, with the settings and models stored there."""

import argparse

import mining
from mining.cli import run
from mining.cli.flags import given_settings
from mining.cli.summary import summarise
from mining.cli.terminal import Answer

EXAMPLE = "headlines update incoming/ --out results"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--refit", action="store_true", help="fit the models again on every stored row")
    run.configure(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    settings = given_settings(arguments)
    results = mining.update(arguments.inputs, arguments.out, job=arguments.job, refit=arguments.refit, **settings)
    summary = summarise(results)
    if results.published:
        return summary
    nothing = dict.fromkeys(summary.data["added"], 0)
    last_line = f"Nothing new: {summary.data['out']} stays at commit {summary.data['commit']}."
    # What the last published run found is not tonight's news.
    data = {name: value for name, value in summary.data.items() if name not in results.snapshot.manifest.findings}
    return Answer(data | {"added": nothing, "timings": {}}, [*results.notices, last_line])
