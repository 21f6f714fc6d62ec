"""What every task of a run needs to know."""

from __future__ import annotations

from dataclasses import dataclass, field

import pyarrow as pa
from propcache.api import cached_property

from mining.engine.scratch import Scratch
from mining.settings import Settings
from mining.store.commits import Tables
from mining.store.folder import Folder
from mining.store.ledger import Parts
from mining.text.vocabulary import Vocabulary
from mining.text.words import stop_list


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    out: Folder
    run_folder: str  # relative to OUT; what is written there is found again if the run is restarted
    scratch: Scratch
    models: dict[str, Tables] = field(default_factory=dict)  # by analysis, as far as they are fitted

    @cached_property
    def stop_list(self) -> frozenset[str]:
        return stop_list(self.settings)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """For analyses that need "terms"."""
        return Vocabulary(self.models["terms"]["vocabulary"], self.settings)

    def path(self, name: str, index: int) -> str:
        return f"{self.run_folder}/{name}/part-{index:05d}.parquet"

    def write_part(self, name: str, index: int, table: pa.Table) -> Parts:
        """Write one file of a table or ledger that has many."""
        self.out.write_table(self.path(name, index), table)
        return {self.path(name, index): len(table)}
