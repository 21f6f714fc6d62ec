"""What an analysis is."""

from __future__ import annotations

from typing import Any, ClassVar

from mining.engine.corpus import Corpus
from mining.engine.partition import Partition
from mining.settings import Settings
from mining.store.commits import Tables

__all__ = ["Analysis", "Tables"]


class Analysis:
    """Override the steps that apply. One code path then serves threads, a cluster, updates and refits.

    Models and tallies are named Arrow tables of bounded size, stored as Parquet. What grows with the corpus goes
    through `itemise`, or through `Partition.send` to a ledger. No result may depend on the partitioning.
    """

    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()  # analyses that must run with this one, and before it
    slow_imports: ClassVar[tuple[str, ...]] = ()  # modules to load while the input is read

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.model: Tables = {}

    def check(self) -> None:
        """Raise `InputError` for what can be known before the long work. Runs on the driver and on each worker."""

    def fit(self, corpus: Corpus) -> Tables:
        """On the driver, in a run or refit: the tables that become `self.model`, here and in later updates."""
        return {}

    def anticipate(self, corpus: Corpus) -> None:
        """On the driver, beside the fits, if a thread is spare: work that later steps would do. It may be cut short."""

    def prepare(self, corpus: Corpus) -> None:
        """On the driver, in updates too, once every model is there: passes whose results `annotate` needs."""

    def annotate(self, partition: Partition) -> dict[str, Any]:
        """Columns for `documents`, as Arrow or NumPy arrays. A restarted run reads them back instead."""
        return {}

    def itemise(self, partition: Partition) -> Tables:
        """This partition's rows of tables that grow with the corpus."""
        return {}

    def tally(self, partition: Partition) -> Tables:
        """A bounded summary of the partition, whose rows now hold the columns of every analysis."""
        return {}

    def merge(self, tallies: list[Tables]) -> Tables:
        """One tally from several, given in input order. Must be associative; an update merges the stored one in."""
        return {}

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        """On the driver: the tables that users read, from the tally of every row that OUT will hold."""
        return {}
