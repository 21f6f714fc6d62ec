"""The arguments that commands share, so that they are the same in each."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mining.selection import Selection

_SELECTION = ("match", "where", "since", "until", "cluster", "category", "story", "sentiment")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="the folder or s3:// URL of the results")


def add_selection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("Selecting rows").add_argument
    add("--match", action="append", metavar="QUERY", help='words, "phrases", AND, OR, NOT, -, brackets and a closing *')
    add("--where", action="append", metavar="TEST", help="COLUMN=VALUE, or COLUMN~TEXT for a part; also != !~ < >")
    add("--since", metavar="DATE", help="the first day, month or year: 2008-09-15, 2008-09 or 2008")
    add("--until", metavar="DATE", help="the last day, month or year")
    add("--cluster", type=int, action="append", metavar="ID", help="only this cluster; repeatable")
    add("--category", action="append", metavar="NAME", help="only this category; repeatable")
    add("--story", type=int, action="append", metavar="ID", help="only this story; repeatable")
    add("--sentiment", choices=["negative", "neutral", "positive"], help="only rows of this tone")


def given_selection(arguments: argparse.Namespace) -> dict[str, Any]:
    """As the keywords of a method."""
    return {name: value for name in _SELECTION if (value := getattr(arguments, name)) is not None}


def selection_of(arguments: argparse.Namespace) -> Selection:
    from mining.selection import Selection

    return Selection.of(**given_selection(arguments))


def add_limit(parser: argparse.ArgumentParser, default: int, what: str) -> None:
    parser.add_argument(
        "--limit", type=int, default=default, metavar="N", help=f"{what}, 0 for all (default: {default})"
    )


def add_optional(parser: argparse.ArgumentParser, name: str, **options: Any) -> None:
    """A positional argument that may follow options, which argparse allows only to one that it takes as required."""
    parser.add_argument(name, **options).required = False
