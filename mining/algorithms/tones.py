"""The `sentiment` table, summed over its months."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from mining.text.sentiment_labels import LABELS, METHODS


@dataclass
class Tone:
    counts: Counter[str] = field(default_factory=Counter)
    score: float = 0  # the sum over its texts

    def share(self, label: str) -> float:
        return self.counts[label] / max(self.counts.total(), 1)

    @property
    def percents(self) -> dict[str, int]:
        """Whole numbers that add up to 100: those that rounding down would cost most are rounded up."""
        exact = {label: divmod(100 * self.counts[label], max(self.counts.total(), 1)) for label in LABELS}
        spare = 100 - sum(whole for whole, _ in exact.values()) if self.counts.total() else 0
        raised = sorted(exact, key=lambda label: -exact[label][1])[:spare]
        return {label: whole + (label in raised) for label, (whole, _) in exact.items()}

    @property
    def mean(self) -> float:
        return self.score / max(self.counts.total(), 1)


def tones_by_cluster(sentiment: pa.Table) -> dict[str, dict[int | None, Tone]]:
    """By method, the leading one first, and then by cluster. None stands for the whole corpus."""
    present = sentiment["method"].unique().to_pylist()
    scored = sentiment.append_column("score", pc.multiply(sentiment["mean"].fill_null(0), sentiment["count"]))
    sums = scored.group_by(["method", "cluster", "label"], use_threads=False)
    tones: dict[str, dict[int | None, Tone]] = {method: defaultdict(Tone) for method in METHODS if method in present}
    for row in sums.aggregate([("count", "sum"), ("score", "sum")]).to_pylist():
        for cluster in {None, row["cluster"]}:
            tone = tones[row["method"]][cluster]
            tone.counts[row["label"]] += row["count_sum"]
            tone.score += row["score_sum"]
    return tones
