"""Topics, by latent Dirichlet allocation."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.algorithms.coherence import count_together
from mining.algorithms.excerpts import choose_excerpts, merge_excerpts
from mining.algorithms.kmeans.centres import UNASSIGNED
from mining.algorithms.periods import rows_by_day
from mining.algorithms.totals import sum_by
from mining.analyses.topics import TopicSettings
from mining.analyses.topics.fitting import fit_topics
from mining.analyses.topics.lda import UNIT, Floats, Lda
from mining.analyses.topics.measures import likeliest
from mining.analyses.topics.tables import as_lists, describe
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.sampling import tickets_of
from mining.features.terms.matrices import counts_of, vocabulary_of
from mining.steps import Journal, Steps, Tables


class Topics(Steps):
    settings: TopicSettings
    fit_imports = ("dask_ml.cluster.k_means",)

    @cached_property
    def lda(self) -> Lda:
        return Lda(_as_matrix(self.model["counts"]["counts"].combine_chunks()))

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        return {"counts": pa.table({"counts": as_lists(fit_topics(corpus, journal, self.settings).counts)})}

    def annotate(self, partition: Partition) -> dict[str, Any]:
        counts = counts_of(partition)
        has_terms = np.diff(counts.indptr) > 0
        mixtures = self.lda.mixtures(counts)
        main = mixtures.argmax(axis=1) if self.lda.k else 0
        return {
            "topic": np.where(has_terms, main, UNASSIGNED).astype(np.int32),
            "topic_weight": pa.array(mixtures.max(axis=1, initial=0), mask=~has_terms),
            "topic_mixture": as_lists(mixtures),
        }

    def tally(self, partition: Partition) -> Tables:
        topics, counts = np.asarray(partition.column("topic")), counts_of(partition)
        eligible = np.flatnonzero((topics != UNASSIGNED) & ~np.asarray(partition.column("is_duplicate")))
        tickets = tickets_of(partition)
        weights = np.asarray(partition.column("topic_weight").fill_null(0))
        together = count_together(counts[np.flatnonzero(partition.counted)], likeliest(self.lda))
        return {
            "daily": _tally_days(partition, topics, self.lda.k),
            "days": rows_by_day(partition.column("date")),
            "together": pa.table({"documents": together.ravel()}),
            "excerpts": choose_excerpts(partition.column("text"), tickets, counts, topics, weights, eligible),
        }

    def merge(self, tallies: list[Tables]) -> Tables:
        return {
            "daily": sum_by((tally["daily"] for tally in tallies), ["date", "topic"]),
            "days": sum_by((tally["days"] for tally in tallies), ["date"]),
            "together": pa.table({"documents": sum(np.asarray(tally["together"]["documents"]) for tally in tallies)}),
            "excerpts": merge_excerpts([tally["excerpts"] for tally in tallies]),
        }

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        return describe(self.lda, vocabulary_of(journal, self.settings).table["term"], tally, self.settings)


def _tally_days(partition: Partition, topics: NDArray[np.int32], k: int) -> pa.Table:
    """For each day and topic, the rows whose main topic it is, and its weight in the day's counted rows."""
    rows = np.flatnonzero(topics != UNASSIGNED)
    dates = partition.column("date").take(rows).dictionary_encode(null_encoding="encode")
    days, size = np.asarray(dates.indices), len(dates.dictionary)
    cells, is_first = days * k + topics[rows], ~np.asarray(partition.column("is_duplicate"))[rows]
    on_day = csr_array((partition.counted[rows], (days, rows)), shape=(size, len(topics)), dtype=np.int64)
    daily = {
        "date": dates.dictionary.take(np.repeat(np.arange(size), k)),
        "topic": np.tile(np.arange(k, dtype=np.int32), size),
        "rows": np.bincount(cells, minlength=size * k),
        "distinct": np.bincount(cells[is_first], minlength=size * k),
        "weight": (on_day @ (_as_matrix(partition.column("topic_mixture")) * UNIT).astype(np.int64)).ravel(),
    }
    return pa.table(daily)


def _as_matrix(lists: pa.ListArray) -> Floats:
    return np.asarray(lists.flatten()).reshape(len(lists), len(lists[0]) if len(lists) else 0)
