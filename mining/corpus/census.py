"""What tokenising finds out about the rows."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pyarrow.compute as pc

from mining.corpus.partition import Partition


@dataclass(frozen=True)
class Census:
    sizes: tuple[int, ...] = ()  # of the partitions
    counted: int = 0
    distinct: int = 0
    words: int = 0  # in the counted rows
    with_outlet: int = 0
    languages: Counter[str] = field(default_factory=Counter)  # rows by code
    dates: tuple[date, ...] = ()  # the first and the last, if any row is dated

    @classmethod
    def of(cls, partition: Partition) -> Census:
        span = pc.min_max(partition.column("date")).as_py()
        languages = pc.value_counts(partition.column("language")).to_pylist()
        return cls(
            sizes=(len(partition),),
            counted=int(partition.counted.sum()),
            distinct=partition.column("is_duplicate").false_count,
            words=int(np.asarray(partition.feature("words").value_lengths())[partition.counted].sum()),
            with_outlet=len(partition) - partition.column("outlet").null_count,
            languages=Counter({each["values"]: each["counts"] for each in languages}),
            dates=(span["min"], span["max"]) if span["min"] else (),
        )

    @property
    def starts(self) -> list[int]:
        """The position in the corpus of each partition's first row."""
        return list(np.cumsum([0, *self.sizes[:-1]]).tolist())

    def __add__(self, later: Census) -> Census:
        dates = self.dates + later.dates
        return Census(
            self.sizes + later.sizes,
            self.counted + later.counted,
            self.distinct + later.distinct,
            self.words + later.words,
            self.with_outlet + later.with_outlet,
            self.languages + later.languages,
            (min(dates), max(dates)) if dates else (),
        )
