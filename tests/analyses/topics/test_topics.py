from itertools import combinations, product
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, jensenshannon, pdist, squareform
from sklearn.decomposition import LatentDirichletAllocation

import mining
from mining.algorithms import coherence
from mining.analyses.topics import measures
from mining.analyses.topics.lda import UNIT, Lda
from mining.errors import InputError
from tests.analyses.topics.perplexity import perplexity
from tests.tables import assert_same_results

WORDS = np.array(["zq" + "".join(letters) for letters in product(ascii_lowercase, repeat=2)])
PLAIN = {"only": "topics", "report": False, "stemmer": "none"}


def plant(k, documents, length, alpha, seed=0):
    """Topics, and word counts drawn from them by LDA's generative process."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(len(WORDS), 0.05), k)
    return topics, random.multinomial(length, random.dirichlet(np.full(k, alpha), documents) @ topics)


def fit(counts, k, out):
    """The fitted topics, in the columns of WORDS."""
    texts = pd.DataFrame({"text": [" ".join(np.repeat(WORDS, row)) for row in counts]})
    model = mining.run(texts, out, topics=k, min_df=1, **PLAIN).table("term_topics")
    return pd.DataFrame(np.stack(model["probabilities"]), model["term"]).reindex(WORDS).fillna(1e-7).to_numpy().T


@pytest.fixture(scope="module")
def results(demo_csv, tmp_path_factory):
    return mining.run(demo_csv, tmp_path_factory.mktemp("topics"), topics=5, **PLAIN)


@pytest.mark.parametrize(
    ("k", "documents", "length", "alpha"), [(20, 10_000, 8, 0.1), (8, 1_000, 100, 0.5), (8, 200, 3_000, 0.3)]
)
def test_planted_topics_are_recovered(k, documents, length, alpha, tmp_path):
    planted, counts = plant(k, documents, length, alpha)
    distances = cdist(planted, fit(counts, k, tmp_path), "cosine")
    assert distances[linear_sum_assignment(distances)].max() < 0.05


@pytest.mark.parametrize(("documents", "length"), [(2_500, 8), (900, 80)])
def test_held_out_perplexity_is_as_low_as_scikit_learns(documents, length, tmp_path):
    _, counts = plant(6, documents, length, 0.2)
    held_out, counts = counts[:400], counts[400:]
    theirs = LatentDirichletAllocation(6, random_state=0).fit(counts).components_
    theirs /= theirs.sum(axis=1, keepdims=True)
    assert perplexity(fit(counts, 6, tmp_path), held_out) <= 1.05 * perplexity(theirs, held_out)


def test_tables_agree_with_the_documents(results):
    documents, topics = results.table("documents"), results.table("topics")
    mixtures = np.stack(documents["topic_mixture"])
    assert mixtures.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (documents["topic"] == mixtures.argmax(axis=1)).all()
    assert (documents["topic_weight"] == mixtures.max(axis=1)).all()
    assert topics["size"].tolist() == np.bincount(documents["topic"]).tolist()
    first = ~documents["is_duplicate"]
    assert topics["share"].tolist() == pytest.approx(mixtures[first].mean(axis=0), abs=1e-4)
    topic_of = dict(zip(documents["text"], documents["topic"], strict=True))
    assert [{topic_of[text] for text in examples} for examples in topics["examples"]] == [{k} for k in range(5)]

    trends = results.table("topic_trends").pivot(index="period", columns="topic", values="share")
    periods = trends.index.searchsorted(documents["date"][first], "right")
    assert trends.to_numpy() == pytest.approx(pd.DataFrame(mixtures[first]).groupby(periods).mean(), abs=1e-4)


def test_terms_are_the_likeliest_and_relevance_follows_its_formula(results):
    model, ranked = results.table("term_topics"), results.table("topic_terms")
    probabilities = np.stack(model["probabilities"])
    assert probabilities.sum(axis=0) == pytest.approx(1, abs=1e-4)
    for topic, terms in enumerate(results.table("topics")["terms"]):
        assert list(terms) == model["term"][np.argsort(-probabilities[:, topic], kind="stable")[:10]].tolist()
        assert list(terms) == ranked["term"][ranked["topic"] == topic].head(10).tolist()
    lift = ranked["probability"] / ranked["overall_probability"]
    assert np.allclose(ranked["relevance"], 0.6 * np.log(ranked["probability"]) + 0.4 * np.log(lift), atol=1e-4)


@pytest.mark.slow
def test_partitions_and_processes_change_nothing(results, demo_csv, tmp_path):
    other = mining.run(demo_csv, tmp_path, topics=5, partition_size=1_100, workers=2, **PLAIN)
    assert_same_results(results, other)


def test_an_update_keeps_the_topics_and_a_refit_can_change_their_number(demo_rows, tmp_path):
    before = mining.run(demo_rows[:2_000], tmp_path, topics=5, **PLAIN)
    after = mining.update([demo_rows[2_000:], demo_rows[:1].assign(headline_text="xyzzy")], tmp_path, report=False)
    assert_same_results(before, after, but=set(before.tables) - {"term_topics", "topic_terms"})
    assert after.table("topics")["size"].sum() == len(demo_rows)
    assert after.table("documents").set_index("text")["topic"]["xyzzy"] == -1
    assert len(mining.update(out=tmp_path, refit=True, topics=3, report=False).table("topics")) == 3


@pytest.mark.parametrize(("texts", "expected"), [(["the", "of it"], []), (["flood"], [1]), (["rain", "Rain!"], [2])])
def test_tiny_corpora(texts, expected, tmp_path):
    assert mining.run(pd.DataFrame({"text": texts}), tmp_path, **PLAIN).table("topics")["size"].tolist() == expected


def test_more_topics_than_texts_are_refused(tmp_path):
    with pytest.raises(InputError, match="more topics than documents"):
        mining.run(pd.DataFrame({"text": ["rain falls", "shares rise"]}), tmp_path, topics=3, **PLAIN)


COUNTS = arrays(np.float32, (7, 5), elements=st.integers(0, 3))


@given(COUNTS, arrays(np.float32, (5, 3), elements=st.integers(0, 50)), st.integers(0, 7))
def test_expected_counts_add_up_exactly_and_keep_every_word(documents, model, cut):
    lda, documents = Lda(model), csr_array(documents)
    whole = lda.expected_units(documents)
    assert (whole == lda.expected_units(documents[:cut]) + lda.expected_units(documents[cut:])).all()
    assert whole.sum(axis=1) / UNIT == pytest.approx(documents.sum(axis=0), abs=1e-3)


@given(COUNTS)
def test_coherence_matches_a_plain_loop(documents):
    def npmi(a, b):
        both = (a & b).mean()
        return -1 if both == 0 else 1 if both == 1 else np.log(both / a.mean() / b.mean()) / -np.log(both)

    tops = np.array([[0, 3, 1], [4, 3, 2]])
    expected = [np.mean([npmi(*pair) for pair in combinations(documents.T[top] > 0, 2)]) for top in tops]
    assert coherence.npmi(coherence.count_together(csr_array(documents), tops), 7) == pytest.approx(expected)


def test_the_map_of_three_topics_keeps_their_jensen_shannon_distances():
    topics, _ = plant(3, 1, 1, 1)
    distances = measures.jensen_shannon_distances(topics.T)
    assert distances == pytest.approx(squareform(pdist(topics, lambda p, q: jensenshannon(p, q, 2))))
    assert squareform(pdist(measures.lay_out(distances))) == pytest.approx(distances)


def test_topic_trends_go_by_the_periods_of_trends_even_where_rows_have_no_term(tmp_path):
    texts = [
        "oil price falls",
        "team wins final",
        "oil price rises",
        "team loses final",
        *["the", "and", "of", "to", "in", "at"],
    ]
    dates = ["2020-06-10", "2020-06-11", "2020-06-12", "2020-06-13"]
    dates += ["2020-01-01", "2020-03-01", "2020-05-01", "2020-08-01", "2020-10-01", "2020-12-31"]
    rows = pd.DataFrame({"text": texts, "date": dates})
    results = mining.run(rows, tmp_path, **PLAIN | {"only": "topics,trends"})
    volume, trends = results.table("volume").query("distinct == 4"), results.table("topic_trends")
    assert volume["unit"].tolist() == ["month"]
    assert set(trends["period"]) == set(volume["period"])
    assert trends["is_complete"].all()
