from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import mining
from mining.text.ngrams import add_counts
from mining.text.stopwords import ENGLISH

ONLY = {"only": "ngrams", "report": False}


def zipf_texts(rows, seed):
    random = np.random.default_rng(seed)
    vocabulary = np.array(["the", "to", "of"] + [f"word{i}" for i in range(3000)])
    drawn = vocabulary[(random.zipf(1.25, (rows, 7)) - 1) % len(vocabulary)]
    return pd.DataFrame({"text": [" ".join(words[: random.integers(1, 8)]) for words in drawn]})


def assert_top_lists(table, texts, lengths=(1, 2, 3)):
    assert set(table.n) == set(lengths)
    for n in lengths:
        counter = CountVectorizer(ngram_range=(n, n))
        totals = np.asarray(counter.fit_transform(texts).sum(axis=0)).ravel()
        expected = pd.Series(totals, counter.get_feature_names_out())
        has_stop_word = expected.index.map(lambda ngram: bool(ENGLISH & set(ngram.split()))).to_series(expected.index)
        found = table[table.n == n]
        assert found["count"].tolist() == expected[found.ngram].tolist()
        assert found.has_stop_word.tolist() == has_stop_word[found.ngram].tolist()
        assert found["count"].head(1000).tolist() == expected.nlargest(1000).tolist()
        assert found[~found.has_stop_word]["count"].tolist() == expected[~has_stop_word].nlargest(1000).tolist()


@pytest.mark.parametrize("duplicates", ["skip", "count"])
def test_counts_equal_count_vectorizer(tmp_path, duplicates):
    rows = zipf_texts(6000, seed=0)
    results = mining.run(rows, tmp_path, duplicates=duplicates, partition_size=700, **ONLY)
    assert_top_lists(results.table("ngrams"), rows.text if duplicates == "count" else rows.text.unique())


def test_no_ngram_reaches_across_a_dropped_word(tmp_path):
    pieces = ["season", "episode", "6,", "a", "x-ray", "plan-b", "north-5-south", "-", "66"]
    random = np.random.default_rng(2)
    texts = [f"week{i} " + " ".join(random.choice(pieces, 5)) for i in range(150)]
    written = ["UPDATE 1-" * (i % 3 == 0) + text for i, text in enumerate(texts)]
    found = mining.run(pd.DataFrame({"text": written}), tmp_path, partition_size=60, **ONLY).table("ngrams")
    counter = CountVectorizer(ngram_range=(1, 3), token_pattern=r"\w+")
    totals = np.asarray(counter.fit_transform(texts).sum(axis=0)).ravel()
    every = zip(counter.get_feature_names_out(), totals, strict=True)
    expected = {ngram: count for ngram, count in every if min(map(len, ngram.split())) > 1}
    assert dict(zip(found.ngram, found["count"], strict=True)) == expected


def test_the_range_is_a_setting(tmp_path):
    rows = zipf_texts(500, seed=1)
    assert_top_lists(mining.run(rows, tmp_path, ngrams="4..5", **ONLY).table("ngrams"), rows.text.unique(), (4, 5))


def test_updates_stay_exact_through_deltas_compaction_and_rebuilds(tmp_path):
    nights = [zipf_texts(rows, seed) for seed, rows in enumerate([20_000] + [60] * 11 + [9_000, 60])]
    rare_files = set()
    for night, rows in enumerate(nights):
        rows.assign(date=f"2020-01-{night + 1:02d}").to_csv(tmp_path / f"{night:02d}.csv", index=False)
        results = mining.update(tmp_path / "*.csv", tmp_path / "out", duplicates="count", **ONLY)
        rare_files.add(tuple(results.manifest["ledgers"]["ledgers/ngrams-rare"]))
        if night in (1, 11, 13):
            assert_top_lists(results.table("ngrams"), pd.concat(nights[: night + 1]).text)
    assert len(rare_files) == 2, "only the large night should lead to a rebuild"


def test_cluster_phrases_equal_a_plain_loop(tmp_path):
    rows = zipf_texts(1500, seed=2)
    results = mining.run(rows, tmp_path, only="clusters,ngrams", clusters=4, partition_size=400, report=False)
    documents = results.table("documents").query("not is_duplicate")
    phrases = results.table("cluster_phrases")
    assert set(phrases.cluster) == {0, 1, 2, 3}
    for cluster, found in phrases.groupby("cluster"):
        texts = documents[documents.cluster == cluster].text.str.split()
        spans = [words[i : i + n] for words in texts for n in (2, 3) for i in range(len(words) - n + 1)]
        expected = Counter(" ".join(span) for span in spans if not ENGLISH & set(span))
        assert found["count"].tolist() == [expected[phrase] for phrase in found.phrase]
        assert found["count"].tolist() == [count for _, count in expected.most_common(20)]


@given(st.lists(st.lists(st.tuples(st.sampled_from([0, 1, 5, 2**63, 2**64 - 1]), st.integers(1, 99))), max_size=5))
def test_adding_counts_equals_a_counter(runs):
    schema = pa.schema({"key": pa.uint64(), "count": pa.uint32()})
    tables = [pa.Table.from_pylist([{"key": k, "count": c} for k, c in sorted(run)], schema) for run in runs]
    expected = sum((Counter({key: count}) for run in runs for key, count in run), Counter())
    assert [tuple(row.values()) for row in add_counts(tables).to_pylist()] == sorted(expected.items())
