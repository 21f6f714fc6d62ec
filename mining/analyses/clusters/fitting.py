"""A fit or a refit, from the sample to the stored model."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import UNASSIGNED, Centres
from mining.algorithms.kmeans.matching import count_shared
from mining.algorithms.kmeans.sample import SampleFitter
from mining.algorithms.totals import add_arrays
from mining.analyses.clusters import ClusterSettings
from mining.analyses.clusters.choosing import candidate_ks, sweep
from mining.analyses.clusters.drift import Baseline
from mining.analyses.clusters.lineage import LINEAGE, Succession
from mining.analyses.clusters.model import Model
from mining.analyses.clusters.passes import Clustering, refine
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.terms.matrices import SAMPLE_ROWS, default_min_df, sample_counts, vocabulary_of, weights_of
from mining.process_wide import single_threaded
from mining.steps import Journal, Tables
from mining.store.commits import Snapshot
from mining.text.vocabulary import Vocabulary

SMALL_CORPUS_RESTARTS = 3


def fit_clusters(corpus: Corpus, journal: Journal, settings: ClusterSettings) -> Tables:
    """The model's tables, with `cluster_sweep` for a range and `lineage` after a refit."""
    previous, vocabulary = journal.previous, vocabulary_of(journal, settings)
    stored = previous.model("clusters") if previous else {}
    old = Model.from_tables(stored) if stored else None
    sample = vocabulary.weigh(sample_counts(corpus))
    familiar = _translate(old.centres, previous, vocabulary) if old and previous else None
    fit, tables = _fit_and_choose(corpus, journal, settings, sample, familiar)

    ids = np.arange(fit.centres.k, dtype=np.int32)
    if old:
        ids, tables["lineage"] = _succeed(corpus, journal, old, fit, stored.get("lineage", LINEAGE.empty_table()))
    next_id = max(old.next_id if old else 0, int(ids.max(initial=-1)) + 1)
    baseline = Baseline.of(
        corpus, vocabulary, fit.centres, sample, settings.min_df or default_min_df(corpus.census.counted)
    )
    return tables | Model(fit.centres, ids, fit.counted, next_id, baseline).to_tables()


def _fit_and_choose(
    corpus: Corpus, journal: Journal, settings: ClusterSettings, sample: csr_array, familiar: Centres | None
) -> tuple[Clustering, Tables]:
    ks = candidate_ks(settings.clusters, sample.shape[0])
    if not sample.nnz:
        journal.notices.append("No text has a usable term, so there are no clusters.")
        nothing = np.zeros(0, np.int64)
        return Clustering(Centres(np.zeros((sample.shape[1], 0), np.float32), 1.0), nothing, nothing, 0.0), {}

    restarts = settings.restarts or (SMALL_CORPUS_RESTARTS if corpus.census.counted <= SAMPLE_ROWS else 1)
    previous = familiar.assign(sample)[0] if familiar else None
    with single_threaded():
        fitter = SampleFitter(sample, ks[-1], settings.seed)
        starts = [fitter.fit(k, restarts, previous) for k in ks]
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


def _translate(centres: Centres, previous: Snapshot, vocabulary: Vocabulary) -> Centres:
    """Stored centres in the columns of the new vocabulary."""
    columns = vocabulary.columns(np.asarray(previous.model("terms")["vocabulary"]["key"]))
    sums = np.zeros((len(vocabulary), centres.k), np.float32)
    sums[columns[columns >= 0]] = centres.sums[columns >= 0]
    return Centres(sums, centres.smoothing)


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
    labels, _ = centres.assign(weights_of(partition))
    return count_shared(old.labels_of(np.asarray(earlier.fill_null(UNASSIGNED))), labels, old.centres.k, centres.k)
