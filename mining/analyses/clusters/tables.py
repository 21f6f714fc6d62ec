"""The tables that describe the clusters."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.excerpts import examples_by_cluster, map_sample
from mining.algorithms.kmeans.centres import Centres, unit_rows
from mining.algorithms.labels import LISTED_TERMS, WEIGHED_TERMS, distinctiveness, name_clusters, top_columns
from mining.algorithms.vectors import unit
from mining.analyses.clusters import ClusterSettings, geometry
from mining.analyses.clusters.layout import lay_out
from mining.analyses.clusters.model import Model
from mining.features.meaning.space import Space
from mining.steps import Tables

_STRINGS = pa.list_(pa.string())


def describe(
    model: Model,
    terms: list[str],
    sizes: NDArray[np.int64],
    excerpts: pa.Table,
    space: Space | None,
    settings: ClusterSettings,
) -> Tables:
    """Words and geometry come from the model, so they hold still between refits; sizes and texts follow the corpus."""
    sums, ids = model.centres.sums, model.ids
    weights = distinctiveness(sums)
    tops = top_columns(weights, WEIGHED_TERMS)
    top_terms = [[terms[column] for column in top] for top in tops]
    names = model.names or pa.table({"label": name_clusters(top_terms), "is_mixture": pa.nulls(len(ids), pa.bool_())})
    labels = _with_own_names(names["label"].to_pylist(), ids.tolist(), settings.cluster_names)
    clusters = {
        "cluster": ids,
        "label": pa.array(labels, pa.string()),
        "size": sizes,
        "share": sizes / max(sizes.sum(), 1),
        "terms": pa.array([listed[:LISTED_TERMS] for listed in top_terms], _STRINGS),
        "examples": pa.array(examples_by_cluster(excerpts, len(ids)), _STRINGS),
        "is_mixture": names["is_mixture"],
    }
    cluster_terms = {
        "cluster": np.repeat(ids, [len(top) for top in tops]),
        "term": pa.array(top_terms, _STRINGS).flatten(),
        "weight": np.array([weights[at, k] / weights[top[0], k] for k, top in enumerate(tops) for at in top], float),
    }
    similarity = _similarity(model.centres)
    by_cluster = {
        "clusters": pa.table(clusters),
        "cluster_terms": pa.table(cluster_terms),
        "cluster_similarity": geometry.similarity_table(similarity, ids).sort_by("other"),
    }
    return {name: table.sort_by("cluster") for name, table in by_cluster.items()} | {
        "cluster_map": _map_table(model, labels, excerpts, space, settings),
        "cluster_tree": geometry.ward_tree(similarity, labels, ids),
        "term_tree": geometry.term_tree(sums, terms, ids),
    }


def _with_own_names(labels: list[str], ids: list[int], given: dict[int, str]) -> list[str]:
    """A label that the user has given to another cluster gets the cluster's id beside it."""
    taken = {given[cluster] for cluster in ids if cluster in given}
    return [
        given.get(cluster, f"{label} ({cluster})" if label in taken else label)
        for cluster, label in zip(ids, labels, strict=True)
    ]


def _similarity(centres: Centres) -> NDArray[np.float64]:
    by_words = geometry.cosines(centres.sums)
    if not centres.directions:
        return by_words
    directions = unit(centres.directions.totals).astype(np.float64)
    similarity = (by_words + np.clip(directions @ directions.T, 0, 1)) / 2
    np.fill_diagonal(similarity, 1)
    return similarity


def _map_table(
    model: Model, labels: list[str], excerpts: pa.Table, space: Space | None, settings: ClusterSettings
) -> pa.Table:
    texts, labels_of_texts, rows = map_sample(excerpts, len(model.centres.sums))
    means = model.centres.sums / model.members
    products = np.vstack([means.T @ means, unit_rows(rows) @ means])
    if space and model.centres.directions:
        centres = model.centres.directions.means
        products += np.vstack([centres, space.embed_texts(texts, settings)]) @ centres.T
    x, y, z = lay_out(products, labels_of_texts, settings.projection, settings.seed).T
    return pa.table(
        {
            "kind": pa.array(["centre"] * len(labels) + ["document"] * len(texts), pa.string()),
            "cluster": np.concatenate([model.ids, model.ids_of(labels_of_texts)]),
            "x": x,
            "y": y,
            "z": z,
            "text": pa.array(labels + texts, pa.string()),
        }
    )
