"""The record of one published state."""

from __future__ import annotations

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

FORMAT_VERSION = 2

# As Spark names the files of one write, and as Dask and Arrow name those of one folder.
_PART = re.compile(r"/part[-.]\d+(?:(-[0-9a-f-]{36})[^/]*|\.parquet)$")

Files = dict[str, str]
"""Small tables by name, each a Parquet file relative to OUT."""


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Counts(Record):
    """`rows_read` = `documents` + `passed_over` + `rejected` + `blank`; the others count among `documents`."""

    rows_read: int = 0
    documents: int = 0
    passed_over: int = 0  # rows whose article is among the documents already
    rejected: int = 0
    blank: int = 0
    duplicates: int = 0
    undated: int = 0
    unreadable_dates: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(**{name: count + getattr(other, name) for name, count in self})


class Unfinished(Record):
    """A stored row or reject that ended its file without a line ending, so its writer may not have finished it."""

    source: str
    row: int
    start: str  # of its text, or of the raw record if it was rejected
    date: str | None = None
    mark: str | None = None  # a hash of the whole row; None if it was rejected


class Input(Record):
    source: str
    size: int
    version: str  # the ETag or the modification time; empty if the file has to be read again
    documents: int = 0
    passed_over: int = 0
    blank: int = 0
    unreadable_dates: int = 0
    columns: dict[str, list[str]] = Field(default_factory=dict)  # its own names for "text", "date" and so on
    options: dict[str, Any] = Field(default_factory=dict)  # that it was read with, other than the defaults
    outlet: str | None = None  # if it was given as NAME=INPUT
    date_orders: dict[str, str] = Field(default_factory=dict)  # by layout, as its dates were read
    digests: dict[str, int] = Field(default_factory=dict)  # of its rows at each reading, with the last row's number
    landmarks: list[str] = Field(default_factory=list)  # hashes of its first and last whole headlines
    copy_of: str | None = None  # the name that it had before it was renamed
    holds_lost_rows: bool = False  # whether rows stored from it were gone when it was last read
    unfinished: Unfinished | None = None

    @property
    def origin(self) -> str:
        """The same for a file under all its names, and for all parts of one table."""
        return self.copy_of or whole_of(self.source)


def whole_of(source: str) -> str:
    """A source's name, or that of the table which it is a part of. Parts do not overlap, as exports may."""
    if source.startswith("dataframe-"):
        return source.partition("/")[0]
    return _PART.sub(r"/part-*\1", source)


class Seal(Record):
    """A stored file as it was when it was published."""

    size: int
    version: str  # the ETag or the modification time
    crc32: int | None = None  # on disk; in object storage the ETag follows the content


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    commit: int
    run_id: str
    command: str  # run, update, refit or forget
    created: str
    settings: dict[str, Any]
    versions: dict[str, str]
    inputs: list[Input]  # `Snapshot.inputs` has them all
    earlier_inputs: str | None = None  # where there are many, a table of those that `inputs` adds to or amends
    date_orders: dict[str, str]
    timings: dict[str, float]
    counts: Counts
    added: Counts
    reject_reasons: dict[str, int] = {}  # the commonest, with their counts
    first_date: str | None
    last_date: str | None
    habits: dict[str, Any] = {}  # the outlets' suffixes and the mix of languages that the rows have shown
    fitted_rows: int = 0  # how many distinct texts there were when the models were fitted
    rewritten_at: int = 0  # the last commit that wrote `documents` anew; later ones have only added rows to its end
    focus: dict[str, Any] | None = None  # if these are selected rows of other results
    notices: list[str]
    findings: dict[str, Any]  # what analyses say of this run alone, such as drift
    tables: dict[str, list[str]]
    models: dict[str, Files]
    tallies: dict[str, Files]
    ledgers: dict[str, list[str]]
    file_rows: dict[str, int]  # for the files of ledgers and of tables that grow with the corpus
    seals: dict[str, Seal] = {}
    report: str | None = None

    def files(self) -> set[str]:
        """Every file that this state needs."""
        listed = [*self.tables.values(), *self.ledgers.values()]
        listed += [list(files.values()) for files in (*self.models.values(), *self.tallies.values())]
        return {path for paths in listed for path in paths} | set(filter(None, (self.report, self.earlier_inputs)))
