"""Tone, VADER and TextBlob scores for each row, and their totals by month and cluster."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import mean_of_fixed_point, sum_by, to_fixed_point
from mining.analyses.sentiment import ToneSettings
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.steps import Journal, Steps, Tables
from mining.text.sentiment_labels import LABELS, METHODS
from mining.text.tone import score_tone

_GROUPS = ("period", "cluster", "method", "label")


class Sentiment(Steps):
    settings: ToneSettings
    task_imports = ("mining.analyses.sentiment.scores",)

    def annotate(self, partition: Partition) -> dict[str, Any]:
        from mining.analyses.sentiment.scores import score  # TextBlob is slow to import

        scores = {"tone": score_tone(partition.tokens, self.settings.tone_words)}
        scores |= score(partition.cleaned, partition.tokens)
        is_foreign = None if partition.is_english.all() else ~partition.is_english
        return {name: pa.array(values, mask=is_foreign) for name, values in scores.items()}

    def tally(self, partition: Partition) -> Tables:
        shared = {
            "period": pc.floor_temporal(partition.column("date"), unit="month"),
            "cluster": partition.column("cluster")
            if partition.has("cluster")
            else pa.nulls(len(partition), pa.int32()),
            "count": partition.counted,
            "rows": np.ones(len(partition), np.bool_),
            "distinct": pc.invert(partition.column("is_duplicate")),
        }
        totals = []
        for name, method in METHODS.items():
            scores = np.asarray(partition.column(method.column).fill_null(0))
            signs = method.signs(scores)
            rows = pa.table(
                {**shared, "sign": signs.astype(np.int8), "sum": to_fixed_point(scores) * partition.counted}
            )
            rows = rows if partition.is_english.all() else rows.filter(partition.is_english)
            sums = sum_by([rows], ["period", "cluster", "sign"])
            sums = sums.append_column("label", pa.array(LABELS).take(pc.add(sums["sign"], 1))).drop_columns("sign")
            totals.append(sums.append_column("method", pa.repeat(name, len(sums))))
        return {"totals": sum_by(totals, _GROUPS)}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {"totals": sum_by((tally["totals"] for tally in tallies), _GROUPS)}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        totals = tally["totals"]
        totals = totals.append_column("mean", mean_of_fixed_point(totals["sum"], totals["count"]))
        return {"sentiment": totals.select([*_GROUPS, "count", "mean", "rows", "distinct"])}
