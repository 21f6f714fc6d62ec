"""Write one of OUT's tables, or some of its rows, to a file. The file's ending chooses the format."""

import argparse
from datetime import date

import mining
from mining.cli.terminal import Answer
from mining.store.filesystems import redact

EXAMPLE = "headlines export results documents --cluster 3 --to cluster-3.xlsx"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="where a run published")
    parser.add_argument("table", metavar="TABLE", help="one of the tables that `headlines show OUT` lists")
    parser.add_argument("--to", required=True, metavar="FILE", help="ending in .parquet, .csv, .jsonl or .xlsx")
    parser.add_argument(
        "--cluster", type=int, action="append", default=[], metavar="ID", help="only this cluster's rows; repeatable"
    )
    parser.add_argument("--since", type=_day, metavar="YYYY-MM-DD", help="only rows of this day or later")
    parser.add_argument("--until", type=_day, metavar="YYYY-MM-DD", help="only rows of this day or earlier")


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.store.export import Selection, export

    snapshot, name, to = mining.open(arguments.out).snapshot, arguments.table, redact(arguments.to)
    rows = export(Selection(snapshot, name, arguments.cluster, arguments.since, arguments.until), arguments.to)
    return Answer({"table": name, "rows": rows, "to": to}, [f"Wrote {rows:,} rows of {name} to {to}"])


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f'"{text}" is not a date such as 2020-05-31') from None
