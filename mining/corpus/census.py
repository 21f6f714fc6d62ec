"""What tokenising finds out about the rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pyarrow.compute as pc

from mining.corpus.partition import Partition
from mining.text.language import LanguageSigns


@dataclass(frozen=True)
class Census:
    sizes: tuple[int, ...] = ()  # of the partitions
    counted: int = 0
    distinct: int = 0
    language: LanguageSigns = field(default_factory=LanguageSigns)
    dates: tuple[date, ...] = ()  # the first and the last, if any row is dated

    @classmethod
    def of(cls, partition: Partition) -> Census:
        words, span = partition.words.tokens, pc.min_max(partition.column("date")).as_py()
        return cls(
            sizes=(len(partition),),
            counted=int(partition.counted.sum()),
            distinct=partition.column("is_duplicate").false_count,
            language=LanguageSigns.of(words.where(np.repeat(partition.counted, words.lengths))),
            dates=(span["min"], span["max"]) if span["min"] else (),
        )

    @property
    def words(self) -> int:
        """In the counted rows."""
        return self.language.words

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
            self.language + later.language,
            (min(dates), max(dates)) if dates else (),
        )
