"""The stored tables, as the sections read them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
from propcache.api import cached_property

from mining.algorithms.periods import are_strays, rows_by_day
from mining.algorithms.tones import Tone, tones_by_cluster
from mining.report import palette, wording
from mining.report.blocks import Column, Record
from mining.report.timeline import ShownTimeline, timeline_of_sentiment, timeline_of_trends
from mining.settings import Settings
from mining.store.commits import Snapshot
from mining.text.sentiment_labels import METHODS, Method

_LONGEST_HEADLINE = 40  # words, on average


@dataclass(frozen=True)
class ShownCluster:
    id: int
    label: str
    size: int
    share: float  # of all rows; the table's own leaves out those that have no cluster
    terms: list[str]
    examples: list[str]
    is_mixture: bool

    @property
    def colour(self) -> str:
        return palette.colour_of(self.id)

    @property
    def name(self) -> str:
        """Colours repeat past two dozen clusters, so the id goes wherever the colour does."""
        return f"{self.id} · {self.label}"


class Stored:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.manifest = snapshot, snapshot.manifest
        self._tables: dict[str, pa.Table] = {}

    def has(self, name: str) -> bool:
        return name in self.manifest.tables

    def table(self, name: str) -> pa.Table:
        if name not in self._tables:
            self._tables[name] = self.snapshot.table(name)
        return self._tables[name]

    def rows(self, name: str) -> list[Record]:
        """Empty if the table's analysis did not run."""
        return self.table(name).to_pylist() if self.has(name) else []

    def rows_by(self, name: str, column: str) -> defaultdict[Any, list[Record]]:
        groups = defaultdict(list)
        for row in self.rows(name):
            groups[row[column]].append(row)
        return groups

    @cached_property
    def clusters(self) -> dict[int, ShownCluster]:
        """By id, the largest first."""
        clusters = [
            ShownCluster(
                row["cluster"],
                wording.clipped(row["label"], 120),
                row["size"],
                row["size"] / max(self.manifest.counts.documents, 1),
                row["terms"],
                [wording.clipped(text) for text in row["examples"]],
                bool(row.get("is_mixture")),
            )
            for row in self.rows("clusters")
        ]
        return {cluster.id: cluster for cluster in sorted(clusters, key=lambda cluster: -cluster.size)}

    @cached_property
    def themes(self) -> list[ShownCluster]:
        """The clusters whose members have a subject in common, the largest first; all of them if none has."""
        return [each for each in self.clusters.values() if not each.is_mixture] or list(self.clusters.values())

    @cached_property
    def settings(self) -> Settings:
        return Settings.for_reading(self.manifest.settings)

    @cached_property
    def means(self) -> dict[str, float]:
        return {row["measure"]: row["mean"] for row in self.rows("stats") if row["mean"] is not None}

    @property
    def noun(self) -> str:
        return "documents" if self.means.get("words", 0) > _LONGEST_HEADLINE else "headlines"

    @property
    def counted(self) -> str:
        """The column that shares and means go by."""
        return "rows" if self.manifest.settings["duplicates"] == "count" else "distinct"

    @property
    def counted_noun(self) -> str:
        skips_some = self.counted == "distinct" and self.manifest.counts.duplicates
        return f"distinct {self.noun}" if skips_some else self.noun

    @property
    def size_column(self) -> Column:
        return Column(self.noun.capitalize(), wording.count)

    @property
    def tone_column(self) -> dict[str, Column]:
        """For `table_of`: the leading method's mean, if sentiment was scored."""
        return {self.method.column: Column(self.method.title, wording.signed)} if self.method else {}

    def scored(self, tone: Tone) -> str:
        """The base of a share of tone."""
        return f"{wording.counted(tone.counts.total(), self.counted_noun)} scored"

    def more_in(self, name: str, shown: int) -> str:
        """For `Table.rest_in`."""
        return name if len(self.table(name)) > shown else ""

    @property
    def unit(self) -> str:
        return str(self.manifest.findings.get("period", "month"))

    @cached_property
    def dates(self) -> tuple[date, date] | None:
        """The first and the last, but for a few strays."""
        if self.has("trends"):
            daily = self.snapshot.tally("trends")["daily"]
        else:
            files = (self.snapshot.out.read_table(path, ["date"]) for path in self.snapshot.files("documents"))
            daily = pa.concat_tables(rows_by_day(rows["date"]) for rows in files).drop_null()
        days = np.asarray(daily["date"])
        days = days[~are_strays(days, np.asarray(daily["rows"]))]
        return (days.min().item(), days.max().item()) if len(days) else None

    @cached_property
    def timeline(self) -> ShownTimeline | None:
        """None unless there are two periods to compare."""
        if self.has("trends"):
            return timeline_of_trends(self.table("trends"), self.unit, self.counted)
        return timeline_of_sentiment(self.table("sentiment")) if self.has("sentiment") else None

    @cached_property
    def tones(self) -> dict[str, dict[int | None, Tone]]:
        """By method, then by cluster; None stands for the whole corpus."""
        return tones_by_cluster(self.table("sentiment")) if self.has("sentiment") else {}

    @property
    def method(self) -> Method | None:
        """The leading one, if sentiment was scored."""
        return METHODS[next(iter(self.tones))] if self.tones else None

    @property
    def tone(self) -> dict[int | None, Tone]:
        """By the leading method, which is VADER in results that have no tone."""
        return next(iter(self.tones.values()), {})
