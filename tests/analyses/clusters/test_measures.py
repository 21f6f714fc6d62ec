import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import dendrogram, ward
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mining.algorithms.labels import name_clusters, top_columns
from mining.analyses.clusters import geometry
from mining.analyses.clusters.choosing import candidate_ks, choose
from mining.analyses.clusters.layout import lay_out
from mining.analyses.clusters.measures import coherence, separation, within_sum_of_squares


def random_clustering(seed):
    random = np.random.default_rng(seed)
    dense = random.random((30, 8)) * (random.random((30, 8)) < 0.4)
    dense[np.arange(30), random.integers(8, size=30)] += 1
    labels = np.append(random.integers(3, size=26), [0, 1, 2, 3]).astype(np.int32)  # the last is alone
    return normalize(dense), labels


@given(st.integers(0, 1000))
def test_separation_matches_all_pairs(seed):
    dense, labels = random_clustering(seed)
    distances, together = pdist(dense, "cosine"), pdist(labels[:, None]) == 0
    found = separation(csr_array(dense), labels)
    assert found.silhouette == pytest.approx(silhouette_score(dense, labels, metric="cosine"), abs=1e-6)
    assert (found.within, found.between) == pytest.approx((distances[together].mean(), distances[~together].mean()))


def test_one_cluster_has_no_silhouette_or_distance_between():
    found = separation(csr_array(np.eye(3)), np.zeros(3, np.int32))
    assert found.within == 1
    assert np.isnan([found.silhouette, found.between, found.ratio]).all()


def test_sum_of_squares_matches_a_loop():
    dense, labels = random_clustering(0)
    expected = sum(((dense[labels == k] - dense[labels == k].mean(axis=0)) ** 2).sum() for k in range(4))
    assert within_sum_of_squares(dense.T @ np.eye(4)[labels], np.bincount(labels)) == pytest.approx(expected)


def test_coherence_matches_a_loop():
    dense, _ = random_clustering(0)
    dense[dense[:, 0] > 0, 1] = 0

    def npmi(first, second):
        has_first, has_second = dense[:, first] > 0, dense[:, second] > 0
        joint = np.mean(has_first & has_second)
        return math.log(joint / has_first.mean() / has_second.mean()) / -math.log(joint) if joint else -1

    tops = [np.array([0, 1, 2]), np.array([3, 4, 5, 6])]
    expected = np.mean([np.mean([npmi(*pair) for pair in combinations(top, 2)]) for top in tops])
    assert coherence(csr_array(dense), tops) == pytest.approx(expected)


def test_ward_tree_matches_scipy():
    dense = random_clustering(0)[0][:9]
    tree = geometry.ward_tree(geometry.cosines(dense.T), list("abcdefghi"), np.arange(9)).to_pandas()
    expected = ward(dense)
    assert tree[9:][["left", "right", "height"]].to_numpy(float) == pytest.approx(expected[:, :3], abs=1e-4)
    drawn = dendrogram(expected, labels=list("abcdefghi"), no_plot=True)["ivl"]
    assert tree[:9].sort_values("position").label.tolist() == drawn


def test_the_map_is_pca_of_directions_when_the_centres_span_every_direction():
    dense, _ = random_clustering(0)
    means = np.random.default_rng(0).random((8, 8))
    expected = PCA(3).fit_transform(normalize(np.vstack([means.T, dense])))
    points = lay_out(np.vstack([means.T, dense]) @ means, np.zeros(len(dense), np.int32), "pca", 0)
    assert pdist(points) == pytest.approx(pdist(expected), abs=1e-4)


@pytest.mark.parametrize("k", [1, 2, 20, 150])
def test_islands_keep_clusters_apart_even_if_they_are_twins(k):
    random = np.random.default_rng(k)
    means, labels = random.normal(size=(k, 30)), np.minimum(random.geometric(min(3 / k, 0.5), 2_000) - 1, k - 1)
    means[-1] = means[0]
    texts = means[labels] + 3 * random.normal(size=(2_000, 30))
    points = lay_out(np.vstack([means, texts]) @ means.T, labels, "islands", 0)
    assert np.isfinite(points).all()
    flat = points[k:, :2]
    assert (labels[NearestNeighbors(n_neighbors=1).fit(flat).kneighbors()[1][:, 0]] == labels).mean() > 0.95
    assert k <= 2 or points[:, 2].std() > 0.05 * flat.std()


@pytest.mark.parametrize(
    ("silhouettes", "k"),
    [
        ([0.1, 0.18, 0.16, 0.15, 0.14, 0.2], 3),  # a later climb does not count
        ([0.1, 0.09, 0.12, 0.15, 0.152, 0.14], 5),  # nor does a dip, or a slight gain
        ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 7),
    ],
)
def test_the_first_peak_is_chosen(silhouettes, k):
    position, reason = choose(range(2, 8), silhouettes)
    assert position + 2 == k
    assert reason.startswith(f"Chose k = {k}")


@pytest.mark.parametrize(("texts", "k"), [(1, 1), (7, 2), (249, 11), (800, 20), (40_000, 20)])
def test_small_corpora_get_fewer_clusters(texts, k):
    assert list(candidate_ks(None, texts)) == [k]


def test_top_columns_break_ties_by_column_and_leave_out_absent_terms():
    weights = np.array([[1, 0], [2, 0], [1, 3], [1, 0]], np.float32)
    assert [top.tolist() for top in top_columns(weights, 3)] == [[1, 0, 2], [2]]


def test_labels_skip_echoes_and_never_repeat():
    terms = ["australia", "australian", "test", "cricket", "india"]
    assert name_clusters([terms, terms, terms, ["new zealand", "zealand", "rugby"]]) == [
        "australia, test, cricket",
        "australia, test, cricket, india",
        "australia, test, cricket (2)",
        "new zealand, rugby",
    ]
