"""Recognising a stored file under a new name, so that its rows are not counted as read twice."""

from __future__ import annotations

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mining.ingest.plan import Plan
from mining.store.manifest import Input, whole_of
from mining.text.hashing import Hashes


@dataclass(frozen=True)
class Digest:
    """Of a source's whole rows. No renaming or recompressing changes it."""

    last_row: int
    sums: Hashes  # of the rows' hashes up to each of the plan's `stored_lengths`, and last of them all
    first_text: int
    last_text: int

    @classmethod
    def of(cls, rows: NDArray[np.int64], contents: Hashes, texts: Hashes, lengths: list[int]) -> Digest:
        running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(contents)])
        sums = running[rows.searchsorted([*lengths, rows[-1]], "right")]
        return cls(int(rows[-1]), sums, int(texts[0]), int(texts[-1]))

    def __add__(self, later: Digest) -> Digest:
        return Digest(later.last_row, self.sums + later.sums, self.first_text, later.last_text)

    @property
    def hexes(self) -> list[str]:
        return [f"{total:016x}" for total in self.sums.tolist()]

    @property
    def landmarks(self) -> list[str]:
        return [f"{self.first_text:016x}", f"{self.last_text:016x}"]


def stored_lengths(plan: Plan) -> list[int]:
    """The last row numbers of the stored files that may have moved, and perhaps grown first."""
    others = plan.missed_inputs if plan.base else []
    return sorted({last_row for known in others for last_row in known.digests.values()})


def origins_of(plan: Plan, digests: dict[int, Digest]) -> list[str]:
    """For each source, the name by which OUT knows it: its own, unless it continues a stored file that has moved."""
    others = plan.missed_inputs if plan.base else []
    by_digest = {digest: known for known in others for digest in known.digests}
    read_now = {source.name for source in plan.sources}

    def origin(number: int, name: str) -> str:
        if name in plan.stored_inputs:
            return plan.stored_inputs[name].origin
        if whole_of(name) == name and number in digests:
            for known in filter(None, map(by_digest.get, reversed(digests[number].hexes))):
                if known.source in read_now or is_gone(known):
                    return known.origin
        return whole_of(name)

    return [origin(number, source.name) for number, source in enumerate(plan.sources)]


def is_gone(known: Input) -> bool:
    """Of a stored file that is not among the inputs. Only a local one is looked for."""
    return not os.path.exists(known.source)
