"""What every group of settings shares.

A field is at once a keyword of `mining.run`, a key of a job file and a flag; its description is the flag's help.
"""

import re
from collections.abc import Mapping
from enum import Enum
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict


class Scope(Enum):
    """Put in a field's `Annotated`. A field with no scope shapes the stored models, so an update cannot change it."""

    ADJUSTABLE = "stored, and an update may change it"
    THIS_RUN = "never stored"


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)


def cause_of(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, as the end of a sentence."""
    return str(error["msg"]).removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split_at_commas(value: object) -> object:
    items = _listed(value)
    if not isinstance(items, list | tuple):
        return items
    return [name.strip() for item in items for name in str(item).split(",") if name.strip()]


Strings = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""One string or several; as a flag it is repeatable."""

Names = Annotated[tuple[str, ...], BeforeValidator(_split_at_commas)]
"""Like `Strings`, and "a,b" is two of them."""


def as_table(value: object) -> object:
    """A job file's table, from a flag that is repeated with KEY=VALUE."""
    pairs = _listed(value)
    return dict(str(pair).partition("=")[::2] for pair in pairs) if isinstance(pairs, list | tuple) else value


def _parse_span(value: object) -> object:
    if isinstance(value, list | tuple):
        return value
    ends = re.fullmatch(r"(\d+)(?:\.\.(\d+))?", str(value).strip())
    if not ends:
        raise ValueError("give a number, or a range such as 1..3")
    return int(ends[1]), int(ends[2] or ends[1])


def _ascending(span: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= span[0] <= span[1]:
        raise ValueError("a range starts at 1 or more, with its smaller end first")
    return span


Span = Annotated[tuple[int, int], BeforeValidator(_parse_span), AfterValidator(_ascending)]
"""Whole numbers from the first to the last: 3, or "1..3"."""
