"""The report's section on questions."""

from mining.report.blocks import Section
from mining.report.stored import Stored


def build(stored: Stored) -> Section:
    asked = sum(row["questions"] for row in stored.rows("questions"))
    return Section("questions", "Questions", [f"In all, {asked:,} {stored.counted_noun} ask a question."], [])
