"""Every text setting against scikit-learn, and the pairwise measures against SciPy."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

import mining
from mining.errors import InputError
from mining.text.stopwords import ENGLISH
from tests.queries.oracles import jaccard, stem, terms_of

QUICK = {"only": "clusters", "clusters": 2, "report": False, "partition_size": 500}


def case(**settings):
    return pytest.param(settings, id=",".join(f"{name}={value}" for name, value in settings.items()) or "defaults")


@pytest.mark.parametrize(
    "settings",
    [
        case(),
        case(stemmer="porter", tf="log", norm="l1"),
        case(stemmer="lemma", tf="binary", norm="none"),
        case(stemmer="none", tf="relative", norm="none"),
        case(tf="relative", idf=False, norm="none", min_df=1),
        case(idf=False, min_df=7),
        case(word_pairs=True),
        case(stop_words="none", max_df=0.03),
        case(stop_words="police,to", add_stop_words="in", duplicates="count"),
        case(drop_frequent=25),
        case(max_terms=100),
        case(drop_frequent=10, max_terms=100, max_df=0.05),
    ],
)
def test_matrices_and_terms_match_scikit_learn(plain_rows, tmp_path, settings):
    texts = plain_rows.text[:1_200]
    results = mining.run(plain_rows[:1_200], tmp_path, **QUICK, **settings)
    given = {"stemmer": "snowball", "tf": "raw", "idf": True, "norm": "l2", "min_df": 2, "max_df": 1.0} | settings
    stop_words = (
        {*given["stop_words"].split(","), given.get("add_stop_words")} - {"none"} if "stop_words" in given else ENGLISH
    )
    analyzer = partial(terms_of, stemmer=given["stemmer"], stop_words=stop_words, word_pairs="word_pairs" in given)
    counted = texts if "duplicates" in given else texts.drop_duplicates()
    vectoriser = CountVectorizer(analyzer=analyzer, min_df=given["min_df"], max_df=given["max_df"]).fit(counted)
    fitted = vectoriser.transform(counted)
    uses, frequency = np.asarray(fitted.sum(axis=0))[0], fitted.getnnz(axis=0)

    bag, terms = results.matrix(weighted=False)
    columns = [
        vectoriser.vocabulary_[" ".join(stem(word, given["stemmer"]) for word in term.split())] for term in terms
    ]
    # Terms that tie at a cut-off may fall on either side, so the choice is checked by its counts.
    others = np.setdiff1d(np.arange(len(uses)), columns)
    others, dropped = others[np.argsort(-uses[others])], given.get("drop_frequent", 0)
    assert uses[others[:dropped]].tolist() == sorted(uses, reverse=True)[:dropped]
    assert len(set(columns)) == min(len(uses) - dropped, given.get("max_terms", np.inf))
    assert frequency[others[dropped:]].max(initial=0) <= frequency[columns].min()

    counts = vectoriser.transform(texts)[:, columns].toarray()
    np.testing.assert_array_equal(bag.toarray(), counts)
    table = results.table("terms").set_index("term").loc[terms]
    np.testing.assert_array_equal(table["count"], uses[columns])
    np.testing.assert_array_equal(table.document_frequency, frequency[columns])
    np.testing.assert_allclose(table.idf, TfidfTransformer().fit(fitted).idf_[columns])

    norm = None if given["norm"] == "none" else given["norm"]
    weighting = TfidfTransformer(norm=norm, use_idf=given["idf"], sublinear_tf=given["tf"] == "log")
    term_frequency = {"relative": normalize(counts, "l1"), "binary": np.sign(counts)}.get(given["tf"], counts)
    expected = weighting.fit(fitted[:, columns]).transform(term_frequency)
    np.testing.assert_allclose(results.matrix().values.toarray(), expected.toarray(), rtol=1e-5)


@pytest.fixture(scope="module")
def results(plain_rows, tmp_path_factory):
    return mining.run(plain_rows[:1_200], tmp_path_factory.mktemp("matrices"), **QUICK)


def test_rows_can_be_chosen_in_many_ways(results):
    whole, documents = results.matrix().values.toarray(), results.table("documents")
    hits, mask = results.search(documents.text[3]), documents.cluster == 1
    for rows, positions in [
        ([1_100, 3, 700, 3], [1_100, 3, 700, 3]),
        (5, [5]),
        ([], []),
        (slice(-2, None), [1_198, 1_199]),
        (range(499, 502), [499, 500, 501]),
        (mask, np.flatnonzero(mask)),
        (hits, hits.index),
        (hits.index, hits.index),
        (documents.text[9].upper(), [9]),
    ]:
        np.testing.assert_array_equal(results.matrix(rows).values.toarray(), whole[list(positions)])
    assert results.pairwise(hits).index.equals(hits.index)


def test_a_bag_of_words_reads_as_a_table(tmp_path):
    results = mining.run(pd.DataFrame({"text": ["Cats chase cats", "A dog barks"]}), tmp_path, **QUICK)
    table = results.matrix(["The cat and the cats chased a zebra"], weighted=False).to_frame()
    assert table.to_dict("records") == [{"cats": 2, "chase": 1}]


@pytest.mark.parametrize(("measure", "metric"), [("cosine",) * 2, ("euclidean",) * 2, ("manhattan", "cityblock")])
def test_pairwise_measures_match_scipy(results, measure, metric):
    vectors = results.matrix().values.toarray().astype(float)
    rows = np.flatnonzero(vectors.any(axis=1))[::17]
    expected = cdist(vectors[rows], vectors[rows], metric)
    found = results.pairwise(rows, measure)
    np.testing.assert_allclose(found, 1 - expected if measure == "cosine" else expected, atol=1e-6)
    assert found.columns.tolist() == rows.tolist()


@pytest.mark.parametrize("n", [1, 2, 3])
def test_pairwise_jaccard_matches_a_loop(results, plain_rows, n):
    texts = [*plain_rows.text[:60], "", "war war war"]
    expected = [[jaccard(left, right, n) for right in texts] for left in texts]
    np.testing.assert_allclose(results.pairwise(texts, "jaccard", ngram=n), expected)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([1_200], "no document 1200"),
        ([-1], "no document -1"),
        ([1, "oil"], "not a mix"),
        (["oil", None], "none missing"),
        ([True, False], "a mask needs"),
        (pd.DataFrame({"title": ["oil"]}), 'no column "text"'),
        ([0] * 10_001, "at most 10,000"),
    ],
)
def test_mistakes_in_rows_are_explained(results, rows, message):
    with pytest.raises(InputError, match=message):
        results.pairwise(rows)


def test_a_run_without_a_vocabulary_says_how_to_get_one(tmp_path):
    results = mining.run(pd.DataFrame({"text": ["oil falls", "oil rises"]}), tmp_path, only="ngrams", report=False)
    assert results.pairwise([0, 1], "jaccard").iloc[0, 1] == pytest.approx(1 / 3)
    with pytest.raises(InputError, match="--refit --with clusters"):
        results.matrix()
    assert mining.update(out=tmp_path, refit=True, with_="clusters", report=False).matrix().values.shape == (2, 3)
