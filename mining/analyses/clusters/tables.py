"""The tables that describe the clusters."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.excerpts import examples_by_cluster, map_sample
from mining.algorithms.labels import LISTED_TERMS, WEIGHED_TERMS, distinctiveness, name_clusters, top_columns
from mining.analyses.clusters import ClusterSettings, geometry
from mining.analyses.clusters.model import Model
from mining.steps import Tables

_STRINGS = pa.list_(pa.string())


def describe(
    model: Model, terms: list[str], sizes: NDArray[np.int64], excerpts: pa.Table, settings: ClusterSettings
) -> Tables:
    """Words and geometry come from the model, so they hold still between refits; sizes and texts follow the corpus."""
    sums, ids = model.centres.sums, model.ids
    weights = distinctiveness(sums)
    tops = top_columns(weights, WEIGHED_TERMS)
    top_terms = [[terms[column] for column in top] for top in tops]
    labels = [
        settings.cluster_names.get(cluster, label)
        for cluster, label in zip(ids.tolist(), name_clusters(top_terms), strict=True)
    ]
    clusters = {
        "cluster": ids,
        "label": pa.array(labels, pa.string()),
        "size": sizes,
        "share": sizes / max(sizes.sum(), 1),
        "terms": pa.array([listed[:LISTED_TERMS] for listed in top_terms], _STRINGS),
        "examples": pa.array(examples_by_cluster(excerpts, len(ids)), _STRINGS),
    }
    cluster_terms = {
        "cluster": np.repeat(ids, [len(top) for top in tops]),
        "term": pa.array(top_terms, _STRINGS).flatten(),
        "weight": np.array([weights[at, k] / weights[top[0], k] for k, top in enumerate(tops) for at in top], float),
    }
    similarity = geometry.cosines(sums)
    by_cluster = {
        "clusters": pa.table(clusters),
        "cluster_terms": pa.table(cluster_terms),
        "cluster_similarity": geometry.similarity_table(similarity, ids).sort_by("other"),
    }
    return {name: table.sort_by("cluster") for name, table in by_cluster.items()} | {
        "cluster_map": _map_table(model, labels, excerpts, settings),
        "cluster_tree": geometry.ward_tree(similarity, labels, ids),
        "term_tree": geometry.term_tree(sums, terms, ids),
    }


def _map_table(model: Model, labels: list[str], excerpts: pa.Table, settings: ClusterSettings) -> pa.Table:
    texts, labels_of_texts, rows = map_sample(excerpts, len(model.centres.sums))
    x, y = geometry.lay_out(model.centres.sums / model.members, rows, settings.projection, settings.seed).T
    return pa.table(
        {
            "kind": pa.array(["centre"] * len(labels) + ["document"] * len(texts), pa.string()),
            "cluster": np.concatenate([model.ids, model.ids_of(labels_of_texts)]),
            "x": x,
            "y": y,
            "text": pa.array(labels + texts, pa.string()),
        }
    )
