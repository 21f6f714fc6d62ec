"""Figures worked out independently for the first 10,000 rows of "A Million News Headlines"."""

import numpy as np

import mining


def test_first_ten_thousand_abc_headlines(shared_data, tmp_path):
    source = shared_data / "abc" / "first-10000.csv"
    results = mining.run(source, tmp_path, duplicates="count", only="ngrams,sentiment", report=False)
    documents, ngrams = results.table("documents"), results.table("ngrams")

    assert documents.is_duplicate.sum() == 33
    assert np.sign(documents.polarity).value_counts().sort_index().tolist() == [1283, 6995, 1722]
    assert np.flatnonzero(documents.polarity < 0)[:5].tolist() == [7, 23, 28, 34, 40]
    largest = documents[["vader_neg", "vader_neu", "vader_pos"]].to_numpy().argmax(axis=1)
    assert np.bincount(largest).tolist() == [1049, 8577, 374]
    assert ((documents.vader_compound <= -0.05).sum(), (documents.vader_compound >= 0.05).sum()) == (3770, 2212)

    def top(n, size):
        return ngrams[ngrams.n == n].head(size)[["ngram", "count"]].to_numpy().tolist()

    assert top(2, 3) == [["to be", 126], ["anti war", 81], ["urged to", 77]]
    assert top(3, 2) == [["to face court", 24], ["anti war protesters", 22]]
