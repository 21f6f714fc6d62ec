"""Compare outlets, values of a column, or periods: the themes that each covers more, its words, and its tone.

Each group is compared with the others together. Only differences that pass a corrected significance test are printed.
"""

from __future__ import annotations

import argparse
import textwrap
from typing import TYPE_CHECKING, Any

import mining
from mining.cli.options import add_limit, add_optional, add_out, add_selection, given_selection
from mining.cli.terminal import Answer, table_of
from mining.report.wording import clipped, p_value, times
from mining.store.filesystems import redact

if TYPE_CHECKING:
    from mining.queries.contrast import Contrast, Findings

EXAMPLE = "headlines contrast results --by outlet Gazette Herald --to page.html"

_THEMES_SHOWN = 5
_MOST_GROUPS_IN_FULL = 3
_NO_DIFFERENCE = "No significant difference in themes, words or their tone."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUT [--by WHAT] [VALUE ...] [options]"
    add = parser.add_argument
    add_out(parser)
    values = "the groups to compare; a period may be a range, 2008-01..2008-06 (default: the 12 largest)"
    add_optional(parser, "values", nargs="+", default=[], metavar="VALUE", help=values)
    add("--by", default="outlet", metavar="WHAT", help="a column, or day, week, month or year (default: outlet)")
    add("--to", metavar="FILE", help="write a page (.html) or the tables as one (.csv, .xlsx, .jsonl, .parquet)")
    add_limit(parser, 15, "words and phrases for each group")
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    options = {"limit": arguments.limit, "to": arguments.to} | given_selection(arguments)
    found = mining.open(arguments.out).contrast(arguments.by, arguments.values, **options)
    tables = {name: table.to_pylist() for name, table in found.tables.items()}
    shown: list[Any] = [f"Rows {found.selection}", ""] if found.selection else []
    shown.append(table_of([_overview(found, row) for row in tables["groups"]]))
    describe = _in_full if len(found.names) <= _MOST_GROUPS_IN_FULL else _in_brief
    for group in found.names:
        shown += ["", f"── {group} ──", *describe(found.about(group))]
    shown += ["", *found.notices]
    if to := arguments.to and redact(arguments.to):
        shown.append(f"Wrote {to}")
    return Answer({"by": found.by, **tables, "notices": found.notices, "to": to}, shown)


def _overview(found: Contrast, row: dict[str, Any]) -> dict[str, Any]:
    line = {found.by: row["group"], "rows": row["rows"], "counted": row["counted"]}
    if found.tone_column:
        interval = "" if row["low"] is None else f"{row['low']:+.3f} to {row['high']:+.3f}"
        verdict = "" if not row["is_significant"] else "more positive" if row["difference"] > 0 else "more negative"
        line |= {"mean tone": row["tone"], "95% interval": interval, "than the others": verdict}
    return line


def _in_brief(findings: Findings) -> list[Any]:
    lists = {
        "Covers more": [f"{row['theme']} ({_times(row)})" for row in findings.themes[:_THEMES_SHOWN]],
        "Words": [f"{row['term']} ({_times(row)})" for row in findings.words],
        "Phrases": [f"{row['term']} ({_times(row)})" for row in findings.phrases],
        "Tone differs in": [f"{row['theme']} ({row['difference']:+.2f})" for row in findings.tones[:_THEMES_SHOWN]],
    }
    lines = [f"{heading}: {'; '.join(items)}" for heading, items in lists.items() if items] or [_NO_DIFFERENCE]
    return [textwrap.fill(line, 110, subsequent_indent="    ") for line in lines] + _examples(findings)[:2]


def _in_full(findings: Findings) -> list[Any]:
    shown: list[Any] = []
    if findings.themes:
        rows = [_shares(row, "covers more", "theme") for row in findings.themes[:_THEMES_SHOWN]]
        shown += [table_of(rows), ""]
    for kind, rows in (("words", findings.words), ("phrases", findings.phrases)):
        if rows:
            shown += [table_of([_shares(row, kind, "term") for row in rows]), ""]
    if findings.tones:
        shown += [table_of([_tones(row) for row in findings.tones[:_THEMES_SHOWN]]), ""]
    if not findings.has_differences:
        shown.append(_NO_DIFFERENCE)
    return shown + _examples(findings)


def _examples(findings: Findings) -> list[str]:
    return [f"  “{clipped(row['text'], 200)}”" for row in findings.examples]


def _times(row: dict[str, Any]) -> str:
    return times(row["ratio"]) if row["other_rows"] else "only here"


def _shares(row: dict[str, Any], heading: str, column: str) -> dict[str, Any]:
    shares = {"rows": row["rows"], "share": row["share"], "others' share": row["other_share"]}
    return {
        heading: row[column],
        **shares,
        "ratio": f"{_times(row):>9}",
        "adjusted p": f"{p_value(row['p_adjusted']):>8}",
    }


def _tones(row: dict[str, Any]) -> dict[str, Any]:
    interval = f"{row['difference_low']:+.3f} to {row['difference_high']:+.3f}"
    tones = {"tone": row["tone"], "less others'": row["difference"], "95% interval": interval}
    return {
        "tone differs in": row["theme"],
        "rows": row["rows"],
        **tones,
        "adjusted p": f"{p_value(row['p_adjusted']):>8}",
    }
