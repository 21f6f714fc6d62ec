"""A fit or a refit, from the sample to the stored model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from dask.system import CPU_COUNT
from numpy.typing import NDArray

from mining.algorithms.kmeans.centres import UNASSIGNED, Centres
from mining.algorithms.kmeans.matching import count_shared
from mining.algorithms.kmeans.sample import Meanings, SampleFitter
from mining.algorithms.totals import add_arrays
from mining.analyses.clusters import ClusterSettings
from mining.analyses.clusters.choosing import candidate_ks, sweep
from mining.analyses.clusters.drift import Baseline
from mining.analyses.clusters.kmeans import DistributedKMeans
from mining.analyses.clusters.lineage import LINEAGE, Succession
from mining.analyses.clusters.model import Model
from mining.analyses.clusters.naming import name_by_meaning
from mining.analyses.clusters.passes import Clustering, refine
from mining.analyses.clusters.sample import Sample
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.meaning.rows import codes_of, space_of
from mining.features.terms.matrices import SAMPLE_ROWS, default_min_df, vocabulary_of, weights_of
from mining.process_wide import single_threaded
from mining.steps import Journal, Tables

SMALL_CORPUS_RESTARTS = 3
MOST_TERMS_FOR_MEANING = 80
"""In a typical row. Longer texts all average out to much the same meaning, and their words tell them apart."""


def fit_clusters(corpus: Corpus, journal: Journal, settings: ClusterSettings) -> Tables:
    """The model's tables, with `cluster_sweep` for a range and `lineage` after a refit."""
    previous, vocabulary = journal.previous, vocabulary_of(journal, settings)
    stored = previous.model("clusters") if previous else {}
    old = Model.from_tables(stored) if stored else None
    sample = Sample.of(corpus)
    fit, tables = _fit_and_choose(corpus, journal, settings, sample, old.labels_of(sample.earlier) if old else None)

    ids = np.arange(fit.centres.k, dtype=np.int32)
    if old:
        ids, tables["lineage"] = _succeed(corpus, journal, old, fit, stored.get("lineage", LINEAGE.empty_table()))
    next_id = max(old.next_id if old else 0, int(ids.max(initial=-1)) + 1)
    min_df = settings.min_df or default_min_df(corpus.census.counted)
    baseline = Baseline.of(corpus, vocabulary, fit.centres, sample.weights, min_df)
    space = space_of(journal)
    names = name_by_meaning(space, fit.centres, sample, vocabulary) if space and fit.centres.directions else None
    return tables | Model(fit.centres, ids, fit.counted, next_id, baseline, names).to_tables()


def _fit_and_choose(
    corpus: Corpus, journal: Journal, settings: ClusterSettings, sample: Sample, previous: NDArray[np.int32] | None
) -> tuple[Clustering, Tables]:
    ks = candidate_ks(settings.clusters, sample.weights.shape[0])
    if not sample.weights.nnz:
        journal.notices.append("No text has a usable term, so there are no clusters.")
        nothing = np.zeros(0, np.int64)
        return Clustering(Centres(np.zeros((sample.weights.shape[1], 0), np.float32), 1.0), nothing, nothing, 0.0), {}

    restarts = settings.restarts or (SMALL_CORPUS_RESTARTS if corpus.census.counted <= SAMPLE_ROWS else 1)
    is_by_meaning = sample.codes.any() and np.median(np.diff(sample.weights.indptr)) <= MOST_TERMS_FOR_MEANING
    meanings = Meanings(sample.codes, DistributedKMeans(corpus)) if is_by_meaning else None
    with single_threaded(), ThreadPoolExecutor(CPU_COUNT, "k") as pool:
        fitter = SampleFitter(sample.weights, ks[-1], settings.seed, meanings)
        starts = list(pool.map(lambda k: fitter.fit(k, restarts, previous), ks))
    fits = refine(corpus, starts)
    chosen, tables = 0, {}
    if isinstance(settings.clusters, str):
        chosen, tables["cluster_sweep"] = sweep(ks, fits, sample, vocabulary_of(journal, settings).terms)
        journal.notices.append(tables["cluster_sweep"]["reason"][chosen].as_py())
    if fits[chosen].centres.k < ks[chosen]:
        journal.notices.append(
            f"The texts are too alike for {ks[chosen]} clusters; they form {fits[chosen].centres.k}."
        )
    return fits[chosen], tables


def _succeed(
    corpus: Corpus, journal: Journal, old: Model, fit: Clustering, history: pa.Table
) -> tuple[NDArray[np.int32], pa.Table]:
    """The new clusters' ids, and the lineage with this refit's events added."""
    shared = corpus.fold(_count_shared, add_arrays, old, fit.centres, label="match clusters")
    succession = Succession(old.ids, shared, fit.sizes)
    ids = succession.new_ids(old.next_id)
    events = succession.events(ids, refit=max(history["refit"].to_pylist(), default=0) + 1)
    continued = np.isin(ids, old.ids).sum()
    kept = shared[old.ids[:, None] == ids].sum() / max(shared.sum(), 1)
    journal.notices.append(
        f"Refit: {continued} clusters continue, {len(ids) - continued} are new and {len(old.ids) - continued} are "
        f"retired; {kept:.0%} of earlier rows keep their cluster. The `lineage` table has the details."
    )
    return ids, pa.concat_tables([history, events])


def _count_shared(partition: Partition, old: Model, centres: Centres) -> NDArray[np.int64]:
    earlier = partition.earlier("cluster")
    if earlier is None:
        return np.zeros((old.centres.k, centres.k), np.int64)
    labels, _ = centres.assign(weights_of(partition), codes_of(partition))
    return count_shared(old.labels_of(np.asarray(earlier.fill_null(UNASSIGNED))), labels, old.centres.k, centres.k)
