"""Recognising files that OUT has rows from already: grown, overwritten, renamed or recompressed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mining.ingest.plan import Plan
from mining.ingest.staging import Reading
from mining.sources import Source
from mining.store.manifest import Input
from mining.text.hashing import Hashes


@dataclass(frozen=True)
class Digest:
    """Sums of a source's row hashes, which no renaming or recompressing changes."""

    last_row: int
    sums: Hashes  # of the rows up to each of the plan's `stored_lengths`, and last of all rows

    @classmethod
    def of(cls, rows: NDArray[np.int64], hashes: Hashes, lengths: list[int]) -> Digest:
        running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashes)])
        return cls(int(rows[-1]), running[rows.searchsorted([*lengths, rows[-1]], "right")])

    def __add__(self, later: Digest) -> Digest:
        return Digest(later.last_row, self.sums + later.sums)

    def spelt(self) -> list[str]:
        return [f"{total:016x}" for total in self.sums.tolist()]


def stored_lengths(plan: Plan) -> list[int]:
    """The last row numbers of the stored files that may have moved, and perhaps grown first."""
    moved = (known for known in plan.stored_inputs.values() if known.source not in plan.unchanged)
    return sorted({last_row for known in moved for last_row in known.digests.values()})


def original_names(plan: Plan, digests: dict[int, Digest]) -> list[str]:
    """For each source, the name under which OUT knows its rows: its own, unless it is a copy of a stored one."""
    stored = plan.stored_inputs.values()
    by_name = {known.source: known.copy_of or known.source for known in stored}
    copied = {digest: by_name[known.source] for known in stored for digest in known.digests}
    moved = {
        digest: copied[digest] for known in stored if known.source not in plan.unchanged for digest in known.digests
    }

    def original(number: int, name: str) -> str:
        *beginnings, whole = digests[number].spelt() if number in digests else [""]
        grown_from = next((moved[digest] for digest in reversed(beginnings) if digest in moved), name)
        return copied.get(whole) or by_name.get(name, grown_from)

    return [original(number, source.name) for number, source in enumerate(plan.sources)]


@dataclass(frozen=True)
class Visit:
    """One reading of a source, set against what OUT had from it."""

    plan: Plan
    source: Source
    original: str
    reading: Reading
    digest: Digest | None
    added: int  # rows

    @property
    def new_blanks(self) -> int:
        earlier = sum(
            known.blank for name in {self.source.name, self.original} if (known := self.plan.stored_inputs.get(name))
        )
        return max(0, self.reading.blank - earlier)

    def record(self) -> Input:
        source = self.source
        earlier = self.plan.stored_inputs.get(source.name) or Input(
            source=source.name, size=0, version="", copy_of=self.original if self.original != source.name else None
        )
        return Input(
            source=source.name,
            size=source.size,
            version=source.version,
            documents=earlier.documents + self.added,
            blank=earlier.blank + self.new_blanks,
            digests=earlier.digests | ({self.digest.spelt()[-1]: self.digest.last_row} if self.digest else {}),
            copy_of=earlier.copy_of,
            holds_lost_rows=earlier.documents + self.added > self.reading.rows,
        )

    def notices(self) -> list[str]:
        name = self.source.name
        if self.original not in self.plan.stored_inputs:
            return []
        if self.added:
            change = "has changed" if name in self.plan.stored_inputs else f"continues {self.original}"
            return [f"{name} {change}: {self.added:,} of its {self.reading.rows:,} rows are new."]
        return [f"{name} is a copy of {self.original}, and adds nothing."] if self.original != name else []
