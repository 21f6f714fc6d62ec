"""Learning the habits of the rows that are taken in, before any of them is hashed."""

from __future__ import annotations

import pyarrow as pa

from mining.engine.lazy import Lazy
from mining.engine.tasks import Engine
from mining.text.habits import Habits, draw_sample


def learn_habits(tables: list[Lazy], rows: int, known: Habits, engine: Engine) -> Habits:
    """From tables that hold this many rows in all."""
    if not tables:
        return Habits(known.suffixes)
    samples = engine.map(draw_sample, tables, rows, label="sample rows")
    return known.learn(draw_sample(pa.concat_tables(samples), rows))
