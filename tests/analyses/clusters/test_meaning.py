"""Clusters with the real encoder."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import mining
from mining.algorithms.kmeans.directions import Directions
from mining.algorithms.kmeans.seeding import seed_centres
from mining.algorithms.vectors import to_codes, unit
from mining.analyses.clusters.naming import Option, Poll, _by_subjects, _mixture, _told_apart
from mining.features.meaning.subjects import subjects
from mining.testing import CHECKS
from tests.tables import assert_same_results

# No two of these share a word, so words alone have nothing to go by.
UNLIKE = {
    "sport": [
        "Striker scores twice",
        "Goalkeeper saves late penalty",
        "Midfielder joins Arsenal",
        "Referee sends off defender",
        "Liverpool win league title",
        "Soccer coach praises squad",
    ],
    "food": [
        "Roast chicken recipe",
        "Chef opens bistro",
        "Baking sourdough bread",
        "Tomato salad with basil",
        "Creamy mushroom soup",
        "Pasta sauce for dinner",
    ],
    "courts": [
        "Jury convicts killer",
        "Judge denies bail",
        "Prosecutors seek life sentence",
        "Defendant pleads guilty",
        "Murder trial begins",
        "Burglar jailed by magistrate",
    ],
}
TEXTS = pd.DataFrame([(text, theme) for theme, texts in UNLIKE.items() for text in texts], columns=["text", "theme"])


@pytest.fixture
def cluster(tmp_path_factory, model):
    def run(rows, **settings):
        settings = {"only": "clusters", "report": False, "model": model, "embed_rows": 200} | settings
        return mining.run(rows, tmp_path_factory.mktemp("out"), **settings)

    return run


def test_texts_that_share_no_word_are_grouped_and_named_by_subject(cluster):
    results = cluster(TEXTS[["text"]], clusters=3)
    documents, clusters = results.table("documents"), results.table("clusters").set_index("cluster")
    assert adjusted_rand_score(TEXTS["theme"], documents["cluster"]) == 1
    label = {theme: clusters["label"][documents["cluster"][6 * place]] for place, theme in enumerate(UNLIKE)}
    assert label["sport"] in ("Soccer", "Sport")
    assert label["food"] == "Food and cooking"
    assert label["courts"] in ("Courts and trials", "Crime and justice")
    assert not clusters["is_mixture"].any()


def test_words_first_seen_at_night_find_their_cluster_and_a_stranger_fits_worst(tmp_path, model):
    TEXTS[["text"]].to_csv(tmp_path / "day.csv", index=False)
    first = mining.run(tmp_path / "day.csv", tmp_path / "out", only="clusters", clusters=3, model=model, report=False)
    (tmp_path / "night.csv").write_text(
        "text\nGrilled salmon and potatoes\nRobber sentenced in court\nQuantum router\n"
    )
    documents = mining.update(tmp_path / "night.csv", tmp_path / "out", report=False).table("documents")
    assert documents["cluster"][18:20].tolist() == first.table("documents")["cluster"][[6, 12]].tolist()
    assert documents["cluster_fit"].between(0, 1).all()
    assert documents["cluster_fit"].idxmin() == 20


def test_a_refit_keeps_ids_and_a_sweep_finds_the_themes(tmp_path, demo_rows, model):
    demo_rows[:600].to_csv(tmp_path / "first.csv", index=False)
    demo_rows[600:700].to_csv(tmp_path / "second.csv", index=False)
    settings = {"only": "clusters", "clusters": "4..6", "model": model, "embed_rows": 100, "report": False}
    before = mining.run(tmp_path / "first.csv", tmp_path / "out", **settings).table("documents")["cluster"]
    assert adjusted_rand_score(demo_rows["theme"][:600], before) > 0.95
    after = mining.update(tmp_path / "second.csv", tmp_path / "out", refit=True, report=False)
    assert (after.table("documents")["cluster"][:600] == before).mean() > 0.97
    assert set(after.table("lineage")["event"]) == {"continued"}


def test_other_languages_go_by_their_words(cluster, demo_rows):
    german = [
        f"{who} {what} nach dem {when}"
        for who in ("Die Bauern", "Die Winzer", "Die Züchter", "Die Landwirte")
        for what in ("klagen über die Ernte", "fürchten um die Ernte", "hoffen auf die Ernte")
        for when in ("Regen", "Frost", "Hagel", "Sturm", "Sommer")
    ]
    mixed = cluster(pd.DataFrame({"text": [*demo_rows["headline_text"][:300], *german]}), clusters=6)
    documents = mixed.table("documents")
    (theirs,) = set(documents["cluster"][300:])
    assert theirs not in set(documents["cluster"][:300])
    assert "Ernte" in mixed.table("clusters")["label"][theirs]

    alone = cluster(pd.DataFrame({"text": german}), clusters=2)
    assert alone.manifest["findings"]["meaning"]["model"] is None
    assert any("only English" in notice for notice in alone.notices)


@pytest.mark.parametrize("check", CHECKS)
def test_the_contract_holds_with_meaning(check, tmp_path, model):
    check(tmp_path, only="clusters", model=model, embed_rows=100)


def test_embedding_every_row_does_not_depend_on_the_partitions(cluster, demo_rows):
    rows = demo_rows[:120]
    assert_same_results(cluster(rows, embed_rows="all", partition_size=50), cluster(rows, embed_rows="all"))


@pytest.mark.slow
@pytest.mark.parametrize("embed_rows", [200, "all"])
def test_workers_give_the_tables_that_threads_give(cluster, demo_rows, embed_rows):
    on_workers = cluster(demo_rows[:600], embed_rows=embed_rows, workers=2, partition_size=150)
    assert_same_results(on_workers, cluster(demo_rows[:600], embed_rows=embed_rows))


def test_the_search_for_centres_does_as_well_as_many_starts_of_scikit_learn():
    random = np.random.default_rng(0)
    themes = np.minimum(random.geometric(0.12, 2_000), 20) - 1
    vectors = unit(random.normal(size=(20, 32))[themes] + 0.7 * random.normal(size=(2_000, 32)))
    ours = KMeans(20, init=seed_centres(vectors, 20, [0]), n_init=1).fit(vectors)
    assert ours.inertia_ <= 1.01 * KMeans(20, n_init=10, random_state=0).fit(vectors).inertia_


def test_directions_add_up_and_give_cosines_as_numpy_does():
    random = np.random.default_rng(0)
    codes, labels = to_codes(unit(random.normal(size=(50, 8)))), random.integers(-1, 3, 50).astype(np.int32)
    codes[:5] = 0
    first, second = (Directions.of(codes[rows], labels[rows], 3, np.eye(8)) for rows in (slice(20), slice(20, None)))
    sums = np.array([codes[labels == cluster].sum(axis=0) for cluster in range(3)])
    assert (first + second).totals.tolist() == sums.tolist()
    expected = np.where((labels >= 0) & codes.any(axis=1), (unit(codes) * unit(sums)[labels]).sum(axis=1), np.nan)
    assert (first + second).cosines(codes, labels) == pytest.approx(expected, abs=1e-3, nan_ok=True)


def test_labels_are_joined_as_prose_and_never_repeat():
    def option(*parts, details=()):
        return Option(parts, 1, 1, details)

    chosen = [
        option("elections", details=("Clinton", "Sanders", "Iowa")),
        option("elections", details=("Clinton", "Sanders", "Ohio")),
        option("road accidents", "air accidents"),
        option("oil and gas", "mining", "electricity and renewables"),
        option("music", "classical music and opera"),
        option("Music"),
    ]
    assert _told_apart(chosen) == [
        "Elections: Clinton, Sanders",
        "Elections: Clinton, Sanders, Ohio",
        "Road and air accidents",
        "Oil, mining and electricity",
        "Music",
        "Music (2)",
    ]


def test_the_list_of_subjects_names_only_its_own():
    listed = subjects()
    assert {name for within in listed.broad.values() for name in within} == listed.descriptions.keys()
    assert set(listed.vague) < listed.descriptions.keys()
    assert not listed.broad.keys() & listed.descriptions.keys()


@pytest.mark.parametrize(
    ("votes", "share_of_all", "label"),
    [
        ({"fires": 0.7, "rescues": 0.02}, 1, "Fires"),
        ({"East Asia": 0.3, "South Asia": 0.15, "Southeast Asia and the Pacific": 0.15}, 1, "Asia"),
        ({"match results": 0.2, "golf": 0.18, "tennis": 0.17, "cycling": 0.16, "rugby": 0.15}, 1, "Sport"),
        (
            {"match results": 0.2, "golf": 0.18, "tennis": 0.17, "cycling": 0.16, "rugby": 0.15},
            0.3,
            "Sport: golf, tennis",
        ),
    ],
)
def test_a_label_is_as_broad_as_its_members_and_says_more_if_others_share_it(votes, share_of_all, label):
    names = list(subjects().descriptions)
    own = np.array([votes.get(name, 0) for name in names])
    options = _by_subjects(Poll(names, own, own / share_of_all, cosines=own > 0, is_news=True), [])
    assert _told_apart([max(options, key=lambda option: option.merit)]) == [label]


def test_a_mixture_of_news_is_named_by_broad_subjects_and_any_other_by_terms():
    names, votes = list(subjects().descriptions), {"weather": 0.2, "wine and drink": 0.15, "space": 0.1, "golf": 0.05}
    own = np.array([votes.get(name, 0) for name in names])
    labels = [_mixture(Poll(names, own, own, own, is_news), "rain, vine, orbit").label for is_news in (True, False)]
    assert labels == ["Mixed: environment, lifestyle, science", "Mixed: rain, vine, orbit"]


def test_very_long_documents_are_clustered_by_their_words(model, tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("bdfgkmnptvz"), (3_000, 6))]
    themes = np.arange(24) % 3
    texts = [" ".join(random.choice(words[:1_500] + words[1_500 + 500 * theme :][:500], 1_200)) for theme in themes]
    options = {"only": "clusters", "clusters": 3, "language": "en", "embed_rows": 100, "report": False}
    found = mining.run(pd.DataFrame({"text": texts}), tmp_path, model=model, **options).table("documents")["cluster"]
    assert found.nunique() == len(set(zip(found, themes, strict=True))) == 3
