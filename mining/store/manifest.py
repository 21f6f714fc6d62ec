"""The record of one published state."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 1

Files = dict[str, str]
"""Small tables by name, each a Parquet file relative to OUT."""


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Counts(Record):
    """`rows_read` = `documents` + `rejected` + `blank`; the others count among `documents`."""

    rows_read: int = 0
    documents: int = 0
    rejected: int = 0
    blank: int = 0
    duplicates: int = 0
    undated: int = 0
    unreadable_dates: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(**{name: count + getattr(other, name) for name, count in self})


class Input(Record):
    source: str
    size: int
    version: str  # the ETag or the modification time
    documents: int = 0
    blank: int = 0
    digests: dict[str, int] = {}  # of its rows each time that it was read, with the last row's number
    copy_of: str | None = None
    holds_lost_rows: bool = False  # whether rows stored from it were gone when it was last read


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    commit: int
    run_id: str
    command: str  # run, update or refit
    created: str
    settings: dict[str, Any]
    versions: dict[str, str]
    inputs: list[Input]
    date_orders: dict[str, str]
    timings: dict[str, float]
    counts: Counts
    added: Counts
    reject_reasons: dict[str, int] = {}  # the commonest, with their counts
    first_date: str | None
    last_date: str | None
    notices: list[str]
    findings: dict[str, Any]  # what analyses say of this run alone, such as drift
    tables: dict[str, list[str]]
    models: dict[str, Files]
    tallies: dict[str, Files]
    ledgers: dict[str, list[str]]
    file_rows: dict[str, int]  # for the files of ledgers and of tables that grow with the corpus
    report: str | None = None

    def files(self) -> set[str]:
        """Every file that this state needs."""
        listed = [*self.tables.values(), *self.ledgers.values(), [self.report] if self.report else []]
        named = [*self.models.values(), *self.tallies.values()]
        return {path for paths in listed for path in paths} | {path for files in named for path in files.values()}
