"""Clusters: dask-ml's k-means on vectors, refined on words and meaning together."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from propcache.api import cached_property

from mining.algorithms.excerpts import choose_excerpts, merge_excerpts
from mining.algorithms.kmeans.centres import UNASSIGNED, cluster_sizes, dot_with_own
from mining.analyses.clusters import ClusterSettings
from mining.analyses.clusters.drift import DRIFT, describe_drift, measure_drift
from mining.analyses.clusters.fitting import fit_clusters
from mining.analyses.clusters.model import Model
from mining.analyses.clusters.tables import describe
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.sampling import tickets_of
from mining.features.meaning.rows import codes_of, example_scores, space_of
from mining.features.terms.matrices import vocabulary_of, weights_of
from mining.process_wide import single_threaded
from mining.steps import Journal, Steps, Tables
from mining.store.commits import Snapshot

FIT_DECIMALS = 3  # few distinct values take little room


class Clusters(Steps):
    settings: ClusterSettings
    fit_imports = ("dask_ml.cluster.k_means",)

    @cached_property
    def fitted(self) -> Model:
        return Model.from_tables(self.model)

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        return fit_clusters(corpus, journal, self.settings)

    def annotate(self, partition: Partition) -> dict[str, Any]:
        centres, rows, codes = self.fitted.centres, weights_of(partition), codes_of(partition)
        labels, _ = centres.assign(rows, codes)
        fits = pa.array(centres.fits(rows, codes, labels).round(FIT_DECIMALS), mask=labels == UNASSIGNED)
        return {"cluster": self.fitted.ids_of(labels), "cluster_fit": fits}

    def tally(self, partition: Partition) -> Tables:
        centres, rows = self.fitted.centres, weights_of(partition)
        labels = self.fitted.labels_of(np.asarray(partition.column("cluster")))
        terms, tickets = np.diff(rows.indptr), tickets_of(partition)
        eligible = np.flatnonzero((terms > 0) & ~np.asarray(partition.column("is_duplicate")) & (labels != UNASSIGNED))
        if centres.directions:
            scores = example_scores(partition.column("cluster_fit"), rows)
        else:
            scores = dot_with_own(rows, labels, centres.profiles)
        return {
            "sizes": pa.table({"size": cluster_sizes(labels, centres.k)}),
            "excerpts": choose_excerpts(partition.column("text"), tickets, rows, labels, scores, eligible),
        }

    def merge(self, tallies: list[Tables]) -> Tables:
        return {
            "sizes": pa.table({"size": sum(np.asarray(tally["sizes"]["size"]) for tally in tallies)}),
            "excerpts": merge_excerpts([tally["excerpts"] for tally in tallies]),
        }

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        terms, sizes = vocabulary_of(journal, self.settings).terms, np.asarray(tally["sizes"]["size"])
        with single_threaded():
            tables = describe(self.fitted, terms, sizes, tally["excerpts"], space_of(journal), self.settings)
        tables |= {name: self.model[name] for name in ("cluster_sweep", "lineage") if name in self.model}
        if journal.history and sum(corpus.census.sizes):
            tables["drift"] = self._report_drift(corpus, journal, journal.history)
        elif journal.history and "drift" in journal.history.manifest.tables:
            tables["drift"] = journal.history.table("drift")
        for cluster in sorted(self.settings.cluster_names.keys() - set(self.fitted.ids.tolist())):
            name = self.settings.cluster_names[cluster]
            journal.notices.append(f'There is no cluster {cluster}, so the name "{name}" is not used.')
        return tables

    def _report_drift(self, corpus: Corpus, journal: Journal, previous: Snapshot) -> pa.Table:
        history = previous.table("drift").to_pylist() if "drift" in previous.manifest.tables else []
        drift = journal.findings["drift"] = measure_drift(corpus, self.fitted.centres, self.fitted.baseline)
        journal.notices.append(describe_drift(drift))
        return pa.Table.from_pylist([*history, {"update": len(history) + 1, **drift}], DRIFT)
