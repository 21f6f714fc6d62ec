import json
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import mining
from mining.queries import index, ranking
from mining.selection import lexicon
from tests.queries.oracles import jaccard, terms_of

QUICK = {"clusters": 2, "report": False}


@pytest.fixture(scope="module")
def results(plain_rows, tmp_path_factory):
    out = tmp_path_factory.mktemp("search")
    return mining.run(plain_rows, out, only="clusters,sentiment", clusters=5, partition_size=2_500, report=False)


@pytest.fixture(scope="module")
def documents(results):
    return results.table("documents")


@pytest.fixture(scope="module")
def queries(documents):
    texts = documents.text[::397].tolist()
    return texts + [" ".join(text.split()[:2]) for text in texts] + [f"{texts[0]} zzyzx {texts[0]} {texts[1]}"]


@pytest.fixture(scope="module")
def cosines(documents):
    return fit_cosines(documents.text[~documents.is_duplicate], documents.text)


@pytest.fixture(autouse=True)
def pruning_in_small_corpora(monkeypatch):
    monkeypatch.setattr(ranking, "_SCORED_FIRST", 5)


def fit_cosines(counted, texts, analyzer=terms_of, **options):
    vectoriser = TfidfVectorizer(analyzer=analyzer, **options).fit(counted)
    vectors = vectoriser.transform(texts)
    return lambda query: (vectors @ vectoriser.transform([query]).T).toarray()[:, 0]


def assert_ranked(hits, documents, scores, allowed, limit=10):
    expected = documents.assign(score=scores)[allowed & (scores > 0)].drop_duplicates("text")
    np.testing.assert_allclose(hits.score, expected.score.nlargest(limit), atol=2e-6)
    np.testing.assert_allclose(hits.score, expected.score[hits.index], atol=2e-6)
    assert hits.text.tolist() == documents.text[hits.index].tolist()
    assert hits.index.tolist() == hits.sort_values(["score", "document"], ascending=[False, True]).index.tolist()


def test_search_ranks_as_scikit_learn_does(results, documents, queries, cosines):
    for query in queries:
        assert_ranked(results.search(query), documents, cosines(query), ~documents.is_duplicate)
    assert_ranked(results.search(queries[0], 10**30), documents, cosines(queries[0]), ~documents.is_duplicate, 10**6)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_jaccard_ranks_as_a_loop_does(results, documents, queries, n):
    for query in queries[::9] + queries[-1:]:
        scores = np.array([jaccard(query, text, n) for text in documents.text])
        assert_ranked(results.similar(query, measure="jaccard", ngram=n), documents, scores, ~documents.is_duplicate)


def test_filters_apply_before_the_limit(results, documents, queries, cosines):
    first, middle = ~documents.is_duplicate, documents.date.sort_values().iloc[len(documents) // 2]
    tone = documents.tone
    for filters, allowed in [
        ({"since": middle}, documents.date >= middle),
        ({"until": str(middle)}, documents.date <= middle),
        (
            {"since": f"{middle:%Y-%m}", "until": f"{middle:%Y-%m}"},
            documents.date.astype(str).str[:7] == f"{middle:%Y-%m}",
        ),
        ({"cluster": 1}, first & (documents.cluster == 1)),
        ({"cluster": [0, 2], "sentiment": "negative"}, first & documents.cluster.isin([0, 2]) & (tone <= -0.4)),
        ({"sentiment": "neutral"}, first & (tone.abs() < 0.4)),
        (
            {"sentiment": "positive", "until": middle.year},
            (tone >= 0.4) & (documents.date <= date(middle.year, 12, 31)),
        ),
    ]:
        for query in queries[::5]:
            assert_ranked(results.search(query, **filters), documents, cosines(query), allowed)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"only": "sentiment"}, {}),
        ({"only": "sentiment", "duplicates": "count", "word_pairs": True}, {}),
        ({"duplicates": "count", "word_pairs": True, "min_df": 50, "norm": "none"}, {}),
        ({"tf": "log", "idf": False}, {"sublinear_tf": True, "use_idf": False}),
        ({"stemmer": "none", "stop_words": "none"}, {"analyzer": partial(terms_of, stemmer="none", stop_words=())}),
    ],
)
def test_search_follows_any_run(plain_rows, tmp_path, settings, options):
    results = mining.run(plain_rows[:1_500], tmp_path, **{"only": "clusters", "partition_size": 600} | QUICK | settings)
    documents = results.table("documents")
    first = ~documents.is_duplicate
    cosines = fit_cosines(documents.text[first | ("duplicates" in settings)], documents.text, **options)
    for query in documents.text[::300]:
        assert_ranked(results.search(query), documents, cosines(query), first)


def test_a_corpus_beyond_the_cache_gives_the_same_hits(results, queries, monkeypatch):
    monkeypatch.setattr(index, "CACHED_BYTES", 0)
    monkeypatch.setattr(lexicon, "_ROWS_AT_ONCE", 0)
    streamed = mining.open(results.snapshot.out.url)
    pd.testing.assert_frame_equal(streamed.search(queries[0]), results.search(queries[0]))
    assert not streamed._index._cache


def test_new_words_are_found_after_updates_compaction_and_a_refit(demo_rows, tmp_path):
    texts = demo_rows.headline_text.str.lower().str.replace(r"[^a-z0-9]+", " ", regex=True)
    for night in range(12):
        rows = [*texts[night * 40 : night * 40 + 40], f"quokka{night} bites tourists"]
        pd.DataFrame({"text": rows}).to_csv(tmp_path / f"{night:02}.csv", index=False)
        results = mining.update(tmp_path / "*.csv", tmp_path / "out", only="clusters", **QUICK)
    assert len(results.snapshot.files("documents")) == len(results._index._word_files) < 12
    for state in (results, mining.update(out=tmp_path / "out", refit=True, report=False)):
        documents = state.table("documents")
        cosines = fit_cosines(documents.text[~documents.is_duplicate], documents.text)
        for query in ("quokka11 biting", "quokka3", texts[100]):
            assert_ranked(state.search(query), documents, cosines(query), ~documents.is_duplicate)
        assert state.search("quokka11").text.tolist() == ["quokka11 bites tourists"]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    rows = [("2020-01-01", "Oil prices fall"), *[("2021-06-01", "Oil  prices fall ")] * 50]
    rows += [("2021-06-02", "UPDATE 2-U.S. oil output rises"), (None, "Café owners &amp; WHO clash"), (None, "???")]
    frame = pd.DataFrame(rows, columns=["date", "text"]).assign(score="theirs", outlet="Wire")
    out = tmp_path_factory.mktemp("small")
    return mining.run(frame, out, only="clusters", keep=["score", "outlet"], partition_size=20, **QUICK)


def test_a_repeated_text_is_listed_once_and_found_on_any_of_its_dates(small):
    assert small.search("oil").index.tolist() == [0, 51]
    assert small.search("oil", since="2021").index.tolist() == [1, 51]
    assert small.search("oil", 1).outlet.tolist() == ["Wire"]


@pytest.mark.parametrize(("query", "found"), [("US", [51]), ("CAFE\u0301", [52]), ("the WHO", [52]), ("update", [])])
def test_queries_are_read_as_headlines_are(small, query, found):
    assert small.search(query).index.tolist() == found


@given(st.text(min_size=1).filter(str.strip), st.sampled_from(["cosine", "jaccard"]))
def test_any_text_is_a_query(small, text, measure):
    assert small.similar(text, measure=measure).score.between(0, 1, "right").all()


def test_a_corpus_without_terms_has_no_hits(tmp_path):
    for only in ("clusters", "sentiment"):
        results = mining.run(pd.DataFrame({"text": ["of the", "?"]}), tmp_path / only, only=only, report=False)
        assert results.search("oil").empty
        assert results.similar("the", measure="jaccard").score.tolist() == [0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", " "], "Nothing to look for"),
        (["search", "oil " * 300_000], "Cut it to 1,000,000"),
        (["search", "oil", "--limit", "-1"], "0 for all"),
        (["search", "oil", "--since", "2021-02-30"], "give a day, month or year"),
        (["search", "oil", "--since", "2022", "--until", "2021"], "is after"),
        (["search", "oil", "--cluster", "9"], "no cluster 9"),
        (["search", "oil", "--sentiment", "positive"], "--refit --with sentiment"),
        (["similar", "oil", "--ngram", "2"], "only the jaccard measure"),
        (["similar", "oil", "--measure", "jaccard", "--ngram", "0"], "from 1 to 5"),
    ],
)
def test_mistakes_are_explained(small, headlines, arguments, message):
    answer = headlines(arguments[0], small.snapshot.out, *arguments[1:])
    assert answer.status == 2
    assert message in answer.err


def test_commands_print_tables_and_json(small, headlines):
    out = small.snapshot.out
    assert "Oil prices fall" in headlines("search", out, "falling", "price").out
    answer = headlines("search", out, "the 747")
    assert (answer.status, answer.out.strip()) == (0, "No headline matches.")
    assert "no terms" in answer.err
    [hit] = json.loads(headlines("similar", out, "owners clash", "--measure", "jaccard", "--json").out)["rows"]
    assert (hit["document"], hit["score"], hit["date"]) == (52, 0.5, None)


def test_a_command_loads_none_of_the_slow_libraries(small, output_and_modules):
    printed = output_and_modules("search", small.snapshot.out, "oil")
    assert "fall" in printed
    assert not {"numba", "dask", "sklearn", "scipy.stats", "pandas"} & set(printed)


def test_object_storage_gives_the_same_hits(demo_rows, bucket, tmp_path):
    remote, local = (
        mining.run(demo_rows[:600], out, only="clusters,near-duplicates", partition_size=250, **QUICK)
        for out in (f"{bucket}/out", tmp_path)
    )
    query = demo_rows.headline_text[7]
    assert remote.search(query).score.iloc[0] == 1
    pd.testing.assert_frame_equal(remote.search(query), local.search(query))
    pd.testing.assert_frame_equal(remote.pairwise([599, 7]), local.pairwise([599, 7]))
