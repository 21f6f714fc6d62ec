import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, silhouette_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

import mining
from mining.demo import generate
from mining.settings import Settings
from mining.text.vocabulary import Vocabulary
from tests.tables import assert_same_results

SEVEN = [
    "Police arrest bank robber",
    "Police hunt second bank robber",
    "Robber escapes police custody",
    "Drought hurts wheat farmers",
    "Farmers fear longer drought",
    "Rain ends drought for farmers",
    "Police charge robber",
]


@pytest.fixture
def cluster(tmp_path_factory):
    def run(rows, **settings):
        rows = pd.DataFrame({"text": rows}) if isinstance(rows, list) else rows
        return mining.run(rows, tmp_path_factory.mktemp("out"), only="clusters", report=False, **settings)

    return run


@pytest.fixture(scope="module")
def demo(demo_rows, tmp_path_factory):
    return mining.run(demo_rows, tmp_path_factory.mktemp("demo"), only="clusters", report=False, clusters=5)


def assigned(results):
    return results.table("documents")["cluster"].to_numpy()


def test_planted_themes_become_clusters_numbered_by_size(demo, demo_rows):
    clusters, documents = demo.table("clusters"), demo.table("documents")
    assert documents["cluster"].dtype == np.int32
    assert adjusted_rand_score(demo_rows["theme"], documents["cluster"]) > 0.99
    assert clusters["cluster"].tolist() == list(range(5))
    assert clusters["size"].tolist() == np.bincount(documents["cluster"]).tolist()
    assert clusters["size"].is_monotonic_decreasing
    assert clusters["share"].tolist() == pytest.approx(clusters["size"] / len(documents))


def test_labels_are_real_words_and_examples_are_varied_members(demo):
    documents, clusters = demo.table("documents"), demo.table("clusters")
    assert clusters["label"].is_unique
    assert any("police" in label.split(", ") for label in clusters["label"])
    for row in clusters.itertuples():
        members = documents[documents["cluster"] == row.cluster]["text"]
        assert all(members.str.contains(rf"(?i)\b{term}\b").any() for term in row.terms)
        assert len(set(row.examples) & set(members)) == 5


def test_near_copies_do_not_crowd_the_examples(cluster):
    copies = [f"Police arrest bank robber after chase, day {day}" for day in range(200)]
    examples = cluster(copies + SEVEN, clusters=1, min_df=1).table("clusters")["examples"][0]
    assert len(set(examples) & set(copies)) == 1
    assert len(examples) == 5


def test_the_map_and_trees_cover_the_clusters(demo):
    points, labels = demo.table("cluster_map"), demo.table("clusters")["label"].tolist()
    centres, documents = points[points["kind"] == "centre"], points[points["kind"] == "document"]
    assert (centres["text"].tolist(), len(documents)) == (labels, 2_000)
    assert documents.groupby("cluster")[["x", "y"]].mean().to_numpy() == pytest.approx(centres[["x", "y"]], abs=0.1)
    cluster_of = dict(demo.table("documents")[["text", "cluster"]].to_numpy())
    assert documents["text"].map(cluster_of).tolist() == documents["cluster"].tolist()
    assert demo.table("cluster_tree")["label"].dropna().tolist() == labels
    assert len(demo.table("term_tree")) == 2 * 40 - 1


def test_tsne_keeps_clusters_apart(cluster, demo_rows):
    points = cluster(demo_rows[:150], clusters=5, projection="tsne").table("cluster_map")
    assert silhouette_score(points[["x", "y"]], points["cluster"]) > 0.7


def test_the_sweep_and_similarities_match_scikit_learn(cluster, demo_rows):
    rows = demo_rows.drop_duplicates("headline_text")[:600]
    results = cluster(rows, clusters="3..7", restarts=1)
    sweep, labels = results.table("cluster_sweep").set_index("k"), assigned(results)
    assert sweep["chosen"].to_dict() == {3: False, 4: False, 5: True, 6: False, 7: False}
    assert sweep["terms"].map(len).tolist() == [3, 4, 5, 6, 7]
    assert sweep["reason"][5] in results.notices

    weights = normalize(tfidf_of(results, rows["headline_text"]))
    means = np.array([weights[labels == k].mean(axis=0) for k in range(5)])
    assert sweep["wcss"][5] == pytest.approx(((weights - means[labels]) ** 2).sum(), rel=1e-4)
    assert sweep["silhouette"][5] == pytest.approx(silhouette_score(weights, labels, metric="cosine"), abs=1e-4)
    assert sweep["largest_share"][5] == pytest.approx(np.mean(labels == 0))
    similarity = results.table("cluster_similarity").pivot(index="cluster", columns="other", values="similarity")
    assert similarity.to_numpy() == pytest.approx(cosine_similarity(means), abs=1e-4)


def tfidf_of(results, texts):
    vocabulary = Vocabulary(results.snapshot.model("terms")["vocabulary"], Settings())
    return vocabulary.weigh(vocabulary.count(pa.array(texts.tolist()))).toarray()


@pytest.mark.parametrize("themes", [3, 8, 15])
def test_auto_finds_the_number_of_themes(cluster, themes):
    results = cluster(generate(1_500, themes=themes).to_pandas(), clusters="auto", restarts=1)
    assert len(results.table("clusters")) == themes


def test_partitioning_changes_nothing(cluster, demo_rows):
    assert_same_results(*(cluster(demo_rows, clusters=9, partition_size=size) for size in (10_000, 277)))


def test_seven_sentences(cluster):
    assert assigned(cluster(SEVEN)).tolist() == [0, 0, 0, 1, 1, 1, 0]


@pytest.mark.parametrize("k", [1, 3, 6, 7])
def test_any_k_up_to_the_number_of_documents_is_met(cluster, k):
    assert set(assigned(cluster(SEVEN, clusters=k))) == set(range(k))


@pytest.mark.parametrize("k", [8, "2..8"])
def test_more_clusters_than_documents_are_refused(cluster, k):
    with pytest.raises(mining.InputError, match="more clusters than documents, of which 7"):
        cluster(SEVEN, clusters=k)


@pytest.mark.parametrize("k", [0, -1, 2.5, True, "many", "9..3", "2..400", 501])
def test_a_bad_number_of_clusters_is_refused(k):
    with pytest.raises(mining.InputError, match="clusters"):
        Settings.of({"clusters": k})


def test_equal_texts_share_a_cluster_and_texts_without_terms_have_none(cluster):
    results = cluster([*SEVEN, SEVEN[3], "the of and", "1999"])
    assert assigned(results)[7:].tolist() == [assigned(results)[3], -1, -1]
    assert results.table("clusters")["size"].tolist() == [4, 4]


@pytest.mark.parametrize("k", [None, "auto"])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [(["the", "of it"], [-1, -1]), (["storm"], [0]), (["storm 1", "storm 2", "storms"], [0, 0, 0])],
)
def test_corpora_with_little_to_cluster(cluster, texts, expected, k):
    results = cluster(texts, clusters=k, projection="tsne")
    assert assigned(results).tolist() == expected
    assert len(results.table("clusters")) == max(expected) + 1


def test_google_news_stories_are_told_apart(cluster, shared_data):
    titles = pd.read_csv(shared_data / "labelled" / "google-news-titles.csv", keep_default_na=False)
    labels = assigned(cluster(titles, clusters=152, duplicates="count", restarts=1))
    assert normalized_mutual_info_score(titles["label"], labels) > 0.885


def test_one_cluster_has_null_for_the_measures_that_need_two(cluster):
    sweep = cluster(SEVEN, clusters="1..2").snapshot.table("cluster_sweep").to_pylist()
    assert [(row["silhouette"] is None, row["chosen"]) for row in sweep] == [(True, False), (False, True)]
