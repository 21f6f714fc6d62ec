"""Volume, share and sentiment over time, phrases that burst, and sentiment by a kept column."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.periods import Days, Timeline, period_of
from mining.algorithms.series import Series
from mining.algorithms.totals import counted_column, score_sums, sum_by
from mining.analyses.trends import TrendSettings
from mining.analyses.trends.bursts import find_bursts, update_bursts
from mining.analyses.trends.history import stored_rows
from mining.analyses.trends.kept import kept_table, mark_repeats, merge_kept, tally_kept
from mining.analyses.trends.phrases import classify_words
from mining.analyses.trends.tracking import track, words_of
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.settings.periods import Unit
from mining.steps import Journal, Steps, Tables


class Trends(Steps):
    """The tally is by day, so that the period can be chosen last, and change as the corpus grows."""

    settings: TrendSettings

    def check(self) -> None:
        for phrase in self.settings.track:
            words_of(phrase)

    def survey(self, corpus: Corpus, journal: Journal) -> Corpus:
        return mark_repeats(corpus, journal).derive(classify_words, label="classify words")

    def tally(self, partition: Partition) -> Tables:
        amounts = pa.table(
            {
                "rows": np.ones(len(partition), np.bool_),
                "distinct": pc.invert(partition.column("is_duplicate")),
                **score_sums(partition.rows, partition.counted),
            }
        )
        clusters = partition.column("cluster") if partition.has("cluster") else pa.nulls(len(partition), pa.int32())
        placed = amounts.append_column("date", partition.column("date")).append_column("cluster", clusters)
        daily = sum_by([placed], ["date", "cluster"])
        return {"daily": daily.filter(daily["date"].is_valid()), **tally_kept(partition)}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {"daily": sum_by((tally["daily"] for tally in tallies), ["date", "cluster"]), **merge_kept(tallies)}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        daily, counted = tally["daily"], counted_column(self.settings)
        timeline = Timeline.of(daily, self.settings)
        series, unit = Series(daily, timeline, counted), timeline.unit
        periods, phrases = np.unique(period_of(timeline.days, unit)), sorted(set(self.settings.track))
        return {
            "volume": series.volume(),
            "trends": series.by_group(pc.unique(daily["cluster"]).sort()),
            "bursts": _bursts(corpus, journal, unit, periods, daily),
            "tracked": series.by_phrase(_tracked(corpus, journal, unit, periods, phrases), phrases),
            "kept_sentiment": kept_table(tally, journal, self.settings.keep),
        }


def _bursts(corpus: Corpus, journal: Journal, unit: Unit, periods: Days, daily: pa.Table) -> pa.Table:
    journal.findings["period"] = unit
    previous = journal.history
    if previous is None:
        return find_bursts(corpus, journal, unit, periods, daily)
    if (earlier_unit := previous.manifest.findings["period"]) == unit:
        return update_bursts(
            corpus, journal, unit, periods, _added(previous.tally("trends")["daily"], daily), previous.table("bursts")
        )
    journal.notices.append(
        f"Trends now go by {unit}, not {earlier_unit}, so bursts were found again in all stored rows."
    )
    return find_bursts(corpus, journal, unit, periods, daily)


def _added(before: pa.Table, after: pa.Table) -> pa.Table:
    taken_away = pa.table({"date": before["date"], "rows": pc.negate(before["rows"])})
    added = sum_by([after.select(["date", "rows"]), taken_away], ["date"])
    return added.filter(pc.greater(added["rows"], 0))


def _tracked(corpus: Corpus, journal: Journal, unit: Unit, periods: Days, phrases: list[str]) -> pa.Table:
    tracked_before = journal.history.manifest.settings["track"] if journal.history else []
    has_new_phrase = not set(phrases) <= set(tracked_before)
    return track(corpus, journal, phrases, stored_rows(corpus, journal, unit, periods) if has_new_phrase else None)
