"""Write one of OUT's tables, or some of its rows, to a file. The file's ending chooses the format."""

import argparse

import mining
from mining.cli.filters import add_filters
from mining.cli.terminal import Answer
from mining.store.filesystems import redact

EXAMPLE = "headlines export results documents --cluster 3 --to cluster-3.xlsx"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="where a run published")
    parser.add_argument("table", metavar="TABLE", help="one of the tables that `headlines show OUT` lists")
    parser.add_argument("--to", required=True, metavar="FILE", help="ending in .parquet, .csv, .jsonl or .xlsx")
    add_filters(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.store.export import Selection, export

    snapshot, name, to = mining.open(arguments.out).snapshot, arguments.table, redact(arguments.to)
    rows = export(Selection(snapshot, name, arguments.cluster, arguments.since, arguments.until), arguments.to)
    return Answer({"table": name, "rows": rows, "to": to}, [f"Wrote {rows:,} rows of {name} to {to}"])
