"""The tables that describe the topics."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.coherence import npmi
from mining.algorithms.excerpts import examples_by_cluster
from mining.algorithms.labels import name_clusters
from mining.algorithms.periods import Timeline
from mining.algorithms.relevance import RANKED_TERMS, USUAL_WEIGHT, WEIGHTS, relevance
from mining.algorithms.top import highest
from mining.algorithms.totals import counted_column, ratio
from mining.analyses.topics import measures
from mining.analyses.topics.lda import Lda
from mining.settings import Settings
from mining.steps import Tables

_STRINGS = pa.list_(pa.string())


def as_lists(matrix: NDArray[np.generic]) -> pa.ListArray:
    """A list for each row."""
    return pa.ListArray.from_arrays(np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1], matrix.ravel())


def describe(lda: Lda, terms: pa.ChunkedArray, tally: Tables, settings: Settings) -> Tables:
    """Terms and the map come from the model, so they hold still between refits; the rest follows the corpus."""
    tops, daily = measures.likeliest(lda), tally["daily"]
    totals = {name: np.bincount(daily["topic"], daily[name], lda.k) for name in ("rows", "distinct", "weight")}
    top_terms = [terms.take(top).to_pylist() for top in tops]
    topic, label = np.arange(lda.k, dtype=np.int32), pa.array(name_clusters(top_terms), pa.string())
    share = totals["weight"] / max(totals["weight"].sum(), 1)
    together = np.asarray(tally["together"]["documents"]).reshape(*tops.shape, tops.shape[1])
    documents = int(totals[counted_column(settings)].sum())
    x, y = measures.lay_out(measures.jensen_shannon_distances(lda.probabilities)).T
    topics = {
        "topic": topic,
        "label": label,
        "size": totals["rows"].astype(np.int64),
        "share": share,
        "coherence": npmi(together, documents),
        "terms": pa.array(top_terms, _STRINGS),
        "examples": pa.array(examples_by_cluster(tally["excerpts"], lda.k), _STRINGS),
    }
    return {
        "topics": pa.table(topics),
        "topic_terms": _ranked_terms(lda, terms),
        "term_topics": pa.table({"term": terms, "probabilities": as_lists(lda.probabilities)}),
        "topic_trends": _trends(tally["daily"], Timeline.of(tally["days"], settings)),
        "topic_map": pa.table({"topic": topic, "label": label, "share": share, "x": x, "y": y}),
    }


def _ranked_terms(lda: Lda, terms: pa.ChunkedArray) -> pa.Table:
    """The terms that lead a topic at any weight of relevance, so that a reader can choose the weight."""
    sizes = lda.counts.sum(axis=0)
    overall = (lda.probabilities * (sizes / sizes.sum())).sum(axis=1)
    is_ranked = np.zeros(lda.counts.shape, np.bool_)
    for topic, probabilities in enumerate(lda.probabilities.T):
        for weight in WEIGHTS:
            is_ranked[highest(relevance(probabilities, overall, weight), RANKED_TERMS), topic] = True
    columns, topics = np.nonzero(is_ranked)
    probabilities = lda.probabilities[columns, topics]
    ranked = {
        "topic": topics.astype(np.int32),
        "term": terms.take(columns),
        "probability": probabilities,
        "overall_probability": overall[columns],
        "relevance": relevance(probabilities, overall[columns], USUAL_WEIGHT),
    }
    return pa.table(ranked).sort_by([("topic", "ascending"), ("probability", "descending")])


def _trends(daily: pa.Table, timeline: Timeline) -> pa.Table:
    totals = timeline.gather(daily, ["topic"])
    _, periods = np.unique(np.asarray(totals["period"]), return_inverse=True)
    share = ratio(totals["weight"], np.bincount(periods, totals["weight"])[periods])
    return totals.drop_columns("weight").append_column("share", share)
