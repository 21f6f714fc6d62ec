"""What an analysis does. `mining.registry.Analysis` says what it is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from mining.corpus.corpus import Columns, Corpus
from mining.corpus.partition import Partition
from mining.settings import Settings
from mining.store.commits import Snapshot, Tables
from mining.store.folder import Folder
from mining.store.ledger import FileRows, Ledger
from mining.store.ledger import all_parts as all_parts

__all__ = ["Columns", "Corpus", "Journal", "Partition", "Steps", "Tables"]

LASTING = "ledgers/lasting"
"""Where ledgers go that name no rows. `Journal.previous` has these even when the stored rows have been redone."""


@dataclass
class Journal:
    """One analysis's own part of a run: what it builds on, and what it adds to the commit besides tables."""

    out: Folder
    previous: Snapshot | None  # what an update or refit builds on
    is_update: bool  # whether `previous` holds rows, tallies and ledgers that the corpus adds to
    models: dict[str, Tables]  # of the features that the analysis needs
    ledgers: dict[str, FileRows] = field(default_factory=dict)  # assign to it to change what a ledger holds
    tables: dict[str, FileRows] = field(default_factory=dict)  # the files of big tables that `finish` writes whole
    notices: list[str] = field(default_factory=list)  # sentences for the closing summary
    findings: dict[str, Any] = field(default_factory=dict)  # JSON for the manifest

    @property
    def history(self) -> Snapshot | None:
        """In an update, the results that hold the earlier rows."""
        return self.previous if self.is_update else None

    def ledger(self, name: str) -> Ledger:
        """An update finds what the last commit left there."""
        return Ledger(self.out, self.ledgers.get(name, self.history.ledger(name) if self.history else {}))

    def extend_ledger(self, name: str, written: Iterable[FileRows]) -> None:
        self.ledgers[name] = self.ledger(name).parts | all_parts(written)


class Steps:
    """Override the steps that apply. One code path then serves threads, a cluster, updates and refits.

    Models and tallies are named Arrow tables of bounded size, stored as Parquet. What grows with the corpus goes
    through `itemise`, or through `Corpus.shuffle` to a ledger. No result may depend on the partitioning.

    The steps of different analyses run side by side, and this object is sent to the workers with each pass.
    """

    task_imports: ClassVar[tuple[str, ...]] = ()  # slow modules that its tasks use, which are loaded ahead
    fit_imports: ClassVar[tuple[str, ...]] = ()  # likewise, for `fit` on the driver

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.model: Tables = {}

    def check(self) -> None:
        """Raise `InputError` for what can be known before the long work. Runs on the driver and on each worker."""

    def survey(self, corpus: Corpus, journal: Journal) -> Corpus:
        """On the driver: passes that need no model. Later steps get the corpus that this returns."""
        return corpus

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        """On the driver, in a run or refit: the tables that become `self.model`, here and in later updates."""
        return {}

    def prepare(self, corpus: Corpus, journal: Journal) -> Corpus:
        """As `survey`, once there is a model. What a feature returns here, the analyses that need it start from."""
        return corpus

    def annotate(self, partition: Partition) -> Columns:
        """The declared columns of `documents`."""
        return {}

    def itemise(self, partition: Partition) -> Tables:
        """This partition's rows of tables that grow with the corpus."""
        return {}

    def tally(self, partition: Partition) -> Tables:
        """A bounded summary of the partition, which now has the analysis's own columns and those that it uses."""
        return {}

    def merge(self, tallies: list[Tables]) -> Tables:
        """One tally from several, given in input order. Must be associative; an update merges the stored one in."""
        return {}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        """On the driver: the tables that users read, from the tally of every row that OUT will hold."""
        return {}
