"""Clusters: embed a sample, run dask-ml's k-means on it, then refine over all rows."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from propcache.api import cached_property
from threadpoolctl import threadpool_limits

from mining.analyses.base import Analysis, Tables
from mining.analyses.clusters.centres import UNASSIGNED, cluster_sizes, dot_with_own
from mining.analyses.clusters.drift import DRIFT, describe_drift, measure_drift
from mining.analyses.clusters.fitting import fit_clusters
from mining.analyses.clusters.model import Model
from mining.analyses.clusters.tables import describe
from mining.analyses.excerpts import choose_excerpts, merge_excerpts
from mining.engine.corpus import Corpus, tickets_of
from mining.engine.partition import Partition
from mining.store.commits import Snapshot


class Clusters(Analysis):
    name = "clusters"
    needs = ("terms",)
    slow_imports = ("dask_ml.cluster",)

    @cached_property
    def fitted(self) -> Model:
        return Model.from_tables(self.model)

    def fit(self, corpus: Corpus) -> Tables:
        return fit_clusters(corpus)

    def annotate(self, partition: Partition) -> dict[str, Any]:
        labels, _ = self.fitted.centres.assign(partition.weights)
        return {"cluster": self.fitted.ids_of(labels)}

    def tally(self, partition: Partition) -> Tables:
        centres, rows = self.fitted.centres, partition.weights
        labels = self.fitted.labels_of(np.asarray(partition.column("cluster")))
        eligible = np.flatnonzero((labels != UNASSIGNED) & ~np.asarray(partition.column("is_duplicate")))
        tickets, scores = tickets_of(partition.keys, self.settings.seed), dot_with_own(rows, labels, centres.profiles)
        return {
            "sizes": pa.table({"size": cluster_sizes(labels, centres.k)}),
            "excerpts": choose_excerpts(partition.column("text"), tickets, rows, labels, scores, eligible),
        }

    def merge(self, tallies: list[Tables]) -> Tables:
        return {
            "sizes": pa.table({"size": sum(np.asarray(tally["sizes"]["size"]) for tally in tallies)}),
            "excerpts": merge_excerpts([tally["excerpts"] for tally in tallies]),
        }

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        terms, sizes = corpus.workspace.vocabulary.terms, np.asarray(tally["sizes"]["size"])
        with threadpool_limits(1):
            tables = describe(self.fitted, terms, sizes, tally["excerpts"], self.settings)
        tables |= {name: self.model[name] for name in ("cluster_sweep", "lineage") if name in self.model}
        if corpus.is_update and corpus.previous:
            tables["drift"] = self._report_drift(corpus, corpus.previous)
        for cluster in sorted(self.settings.cluster_names.keys() - set(self.fitted.ids.tolist())):
            name = self.settings.cluster_names[cluster]
            corpus.notices.append(f'There is no cluster {cluster}, so the name "{name}" is not used.')
        return tables

    def _report_drift(self, corpus: Corpus, previous: Snapshot) -> pa.Table:
        history = previous.table("drift").to_pylist() if "drift" in previous.manifest.tables else []
        drift = corpus.findings["drift"] = measure_drift(corpus, self.fitted.centres, self.fitted.baseline)
        corpus.notices.append(describe_drift(drift))
        return pa.Table.from_pylist([*history, {"update": len(history) + 1, **drift}], DRIFT)


ANALYSIS = Clusters
