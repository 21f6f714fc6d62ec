"""What every task of a run needs to know."""

from __future__ import annotations

from dataclasses import dataclass

import pyarrow as pa
from propcache.api import cached_property

from mining.settings import Settings
from mining.settings.job import TEXT_BYTES_A_ROW
from mining.store.folder import Folder
from mining.store.ledger import FileRows
from mining.text.words import stop_list


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    out: Folder
    run_folder: str  # relative to OUT; what is written there is found again if the run is restarted
    partition_rows: int  # the most; fewer than the settings allow, if that gives every worker a partition
    command: str = "run"  # or "update", "refit" or "forget"; a refit that an update starts itself is an "update"

    @cached_property
    def stop_list(self) -> frozenset[str]:
        return stop_list(self.settings)

    @property
    def partition_bytes(self) -> int:
        """Long documents fill a partition before it has its rows."""
        return self.partition_rows * TEXT_BYTES_A_ROW

    def path(self, name: str, index: int) -> str:
        """A restart on other workers may cut other partitions, whose files must not pass for these."""
        return f"{self.run_folder}/{name}/part-{self.partition_rows}-{index:05d}.parquet"

    def write_part(self, name: str, index: int, table: pa.Table) -> FileRows:
        """Write one file of a table or ledger that has many."""
        self.out.write_table(self.path(name, index), table)
        return {self.path(name, index): len(table)}
