"""Print a summary of OUT, one of its tables, or the headlines that a selection picks."""

import argparse
from typing import Any

import mining
from mining.cli.options import add_limit, add_optional, add_out, add_selection, selection_of
from mining.cli.summary import summarise
from mining.cli.terminal import Answer, headline_columns, table_of

EXAMPLE = "headlines show results --cluster 3 --order random --limit 10"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUT [TABLE] [options]"
    add_out(parser)
    add_optional(parser, "table", metavar="TABLE", help="one of the tables that the summary lists")
    add_limit(parser, 50, "rows to print")
    parser.add_argument(
        "--order",
        choices=["stored", "best", "worst", "random"],
        default="stored",
        help="best and worst go by how well a row fits its cluster or category (default: stored)",
    )
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.queries.limits import most_rows
    from mining.queries.ordering import first_rows, fit_column
    from mining.selection import StoredTable

    results, selection = mining.open(arguments.out), selection_of(arguments)
    if arguments.table is None and not selection and arguments.order == "stored":
        return summarise(results, lists_tables=True)
    name, limit = arguments.table or "documents", most_rows(arguments.limit)
    selected = selection.within(StoredTable(results.snapshot, name))
    rows = first_rows(selected, selection, arguments.order, limit).to_pylist()
    total = selected.count() if len(rows) == limit else len(rows)
    columns = selected.table.schema.names
    if name == "documents":
        columns = headline_columns(columns)
        if arguments.order != "stored" and selected.table.has(fit_column(selection)):
            columns.insert(-1, fit_column(selection))
    shown: list[Any] = [table_of(rows, columns) if rows or not selection else "No row matches."]
    if total > len(rows):
        which = {"stored": "the first", "random": "a random"}.get(arguments.order, f"the {arguments.order}")
        shown.append(f"These are {which} {limit:,} of {total:,} rows. Print more with --limit.")
    return Answer({"table": name, "rows": rows, "matches": total, "complete": total == len(rows)}, shown)
