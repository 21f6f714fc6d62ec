import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from mining.algorithms.kmeans.centres import Centres, from_fixed_point, sum_by_cluster
from mining.algorithms.kmeans.sample import SampleFitter
from mining.algorithms.kmeans.soft import soften

counts = arrays(np.float32, st.tuples(st.integers(1, 12), st.just(6)), elements=st.sampled_from([0, 0, 1, 2, 5]))
SUMS = np.random.default_rng(0).random((6, 3), np.float32)


def themed_rows(themes, rows=600, noise=0.0, seed=0):
    """Each theme has 15 words of its own, and noise comes from 15 that all share."""
    random = np.random.default_rng(seed)
    theme = random.integers(themes, size=rows)
    words = np.where(random.random((rows, 5)) < noise, themes, theme[:, None]) * 15 + random.integers(
        15, size=(rows, 5)
    )
    dense = np.zeros((rows, 15 * (themes + 1)), np.float32)
    np.add.at(dense, (np.arange(rows)[:, None], words), 1)
    return csr_array(normalize(dense)), theme.astype(np.int32)


@given(counts)
def test_a_row_goes_to_the_centre_that_the_formula_ranks_first(dense):
    smoothed = SUMS + 0.1
    expected = normalize(dense) @ np.sqrt(smoothed / np.linalg.norm(smoothed, 1.5, axis=0))
    labels, scores = Centres(SUMS, 0.1).assign(csr_array(dense))
    assert labels.tolist() == np.where(dense.any(axis=1), expected.argmax(axis=1), -1).tolist()
    assert scores == pytest.approx(expected.max(axis=1), rel=1e-5)


@given(counts, st.integers(0, 12))
def test_sums_are_those_of_unit_rows_and_add_up_exactly_from_parts(dense, cut):
    labels, _ = Centres(SUMS, 0.1).assign(csr_array(dense))
    whole = sum_by_cluster(csr_array(dense), labels, 3)
    parts = [sum_by_cluster(csr_array(dense[part]), labels[part], 3) for part in (slice(cut), slice(cut, None))]
    assert (whole == sum(parts)).all()
    assert from_fixed_point(whole) == pytest.approx(normalize(dense).T @ (labels[:, None] == range(3)), abs=1e-5)


def test_a_centre_that_lost_its_rows_attracts_none():
    sums = np.array([[9, 0], [0, 0]], np.float32)
    assert Centres(sums, 0.1).assign(csr_array(np.eye(2, dtype=np.float32)))[0].tolist() == [0, 0]


def test_cosines_match_scikit_learn_with_and_without_the_row_itself():
    rows, labels = themed_rows(3, 40, noise=0.3)
    centres, dense = Centres(from_fixed_point(sum_by_cluster(rows, labels, 3)), 0.1), rows.toarray()
    own = centres.sums.T[labels]
    assert centres.cosines(rows, labels) == pytest.approx(cosine_similarity(dense, own).diagonal(), abs=1e-5)
    without = cosine_similarity(dense, own - dense).diagonal()
    assert centres.cosines(rows, labels, are_members=True) == pytest.approx(without, abs=1e-5)


def test_soft_passes_repair_a_start_that_is_mostly_wrong():
    rows, theme = themed_rows(4, noise=0.2)
    random = np.random.default_rng(1)
    start = np.where(random.random(len(theme)) < 0.3, theme, random.integers(4, size=len(theme))).astype(np.int32)
    assert np.mean(soften(rows, start, 4, 0.05, passes=10) == theme) > 0.99


@pytest.mark.parametrize(("themes", "noise"), [(2, 0), (3, 0), (12, 0), (2, 0.3), (12, 0.3)])
def test_planted_themes_are_found_even_if_they_share_no_word(themes, noise):
    rows, theme = themed_rows(themes, noise=noise)
    labels, _ = SampleFitter(rows, themes, seed=0).fit(themes, restarts=1).assign(rows)
    assert adjusted_rand_score(theme, labels) > 0.98


def test_dask_ml_finds_the_first_clusters(monkeypatch):
    from dask_ml.cluster import KMeans

    fitted, fit = [], KMeans.fit
    monkeypatch.setattr(KMeans, "fit", lambda self, points: fitted.append(fit(self, points)) or self)
    rows, theme = themed_rows(5)
    SampleFitter(rows, 5, seed=0).fit(5, restarts=2)
    assert [adjusted_rand_score(theme, model.labels_) > 0.95 for model in fitted] == [True, True]


def test_previous_clusters_are_kept_unless_fresh_ones_are_clearly_better():
    rows, theme = themed_rows(6)
    fitter = SampleFitter(rows, 3, seed=0)
    for pairing in (theme // 2, theme % 3):  # equally good ways to put six themes into three clusters
        assert adjusted_rand_score(pairing, fitter.fit(3, 1, previous=pairing).assign(rows)[0]) == 1
    poor = np.minimum(theme, 2)
    assert adjusted_rand_score(poor, fitter.fit(3, 3, previous=poor).assign(rows)[0]) < 0.9
