"""Print a summary of OUT, one of its tables, or the members of a cluster."""

import argparse

import mining
from mining.cli.summary import summarise
from mining.cli.terminal import Answer, table_of
from mining.errors import InputError

EXAMPLE = "headlines show results --cluster 3"

_DOCUMENT_COLUMNS = ("date", "cluster", "vader_compound", "text")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="where a run published")
    parser.add_argument("table", nargs="?", metavar="TABLE", help="one of the tables that the summary lists")
    parser.add_argument("--cluster", type=int, metavar="ID", help="only this cluster's rows; alone, its members")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="rows to print, 0 for all (default: 50)")


def execute(arguments: argparse.Namespace) -> Answer:
    results = mining.open(arguments.out)
    if arguments.table is None and arguments.cluster is None:
        return summarise(results)
    snapshot, name, cluster = results.snapshot, arguments.table or "documents", arguments.cluster
    columns = snapshot.schema(name).names
    if cluster is not None:
        if "cluster" not in columns:
            raise InputError(f'{snapshot.out}: the table "{name}" has no clusters.')
        if cluster != -1 and cluster not in snapshot.table("clusters", ["cluster"])["cluster"].to_pylist():
            raise InputError(f"{snapshot.out}: no cluster {cluster}. List them with `headlines show {snapshot.out}`.")
    if arguments.limit < 0:
        raise InputError("--limit is a number of rows, or 0 for all.")

    rows: list[dict[str, object]] = []
    limit = arguments.limit or 2**62
    for path in snapshot.files(name):
        table = snapshot.out.read_table(path)
        if cluster is not None:
            table = table.filter(table["cluster"].to_numpy() == cluster)
        rows += table.slice(0, limit + 1 - len(rows)).to_pylist()
        if len(rows) > limit:
            break
    if name == "documents":
        columns = [column for column in _DOCUMENT_COLUMNS if column in columns]
    more = [f"These are the first {limit:,} rows. Print more with --limit."] if len(rows) > limit else []
    return Answer({"table": name, "rows": rows[:limit], "complete": not more}, [table_of(rows[:limit], columns), *more])
