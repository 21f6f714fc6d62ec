"""How many rows an answer may have."""

import sys
from numbers import Integral

from mining.errors import InputError


def most_rows(limit: object) -> int:
    """A limit of 0 means all of them, in every command."""
    if not isinstance(limit, Integral) or int(limit) < 0:
        raise InputError(f"limit = {limit!r}: give a number of rows, or 0 for all.")
    return min(int(limit) or sys.maxsize, sys.maxsize - 1)
