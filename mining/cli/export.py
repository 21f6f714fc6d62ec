"""Write one of OUT's tables, or some of its rows, to a file. The file's ending chooses the format."""

import argparse

import mining
from mining.cli.options import add_out, add_selection, given_selection
from mining.cli.terminal import Answer
from mining.store.filesystems import redact

EXAMPLE = "headlines export results documents --match 'flood OR storm' --to weather.xlsx"


def configure(parser: argparse.ArgumentParser) -> None:
    add_out(parser)
    parser.add_argument("table", metavar="TABLE", help="one of the tables that `headlines show OUT` lists")
    parser.add_argument("--to", required=True, metavar="FILE", help="ending in .parquet, .csv, .jsonl or .xlsx")
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    name, to = arguments.table, redact(arguments.to)
    rows = mining.open(arguments.out).export(name, arguments.to, **given_selection(arguments))
    return Answer({"table": name, "rows": rows, "to": to}, [f"Wrote {rows:,} rows of {name} to {to}"])
