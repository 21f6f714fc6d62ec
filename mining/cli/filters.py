"""The options that narrow a search or an export."""

import argparse


def add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="DATE", help="the first day, month or year: 2008-09-15, 2008-09 or 2008")
    parser.add_argument("--until", metavar="DATE", help="the last day, month or year")
    parser.add_argument("--cluster", type=int, action="append", metavar="ID", help="only this cluster; repeatable")
