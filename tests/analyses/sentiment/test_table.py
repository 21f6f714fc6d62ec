from collections import Counter
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import mining
from mining.algorithms.tones import Tone
from mining.text.sentiment_labels import LABELS


@pytest.mark.parametrize("duplicates", ["skip", "count"])
def test_totals_are_those_of_the_documents(demo_rows, tmp_path, duplicates):
    rows = demo_rows.assign(publish_date=demo_rows.publish_date.where(demo_rows.index % 9 > 0))
    settings = {"only": "clusters,sentiment", "clusters": 3, "duplicates": duplicates, "partition_size": 700}
    results = mining.run(rows, out=tmp_path, report=False, **settings)
    documents, table = results.table("documents"), results.table("sentiment")
    documents["period"] = documents.date.map(lambda day: day.replace(day=1), na_action="ignore").fillna(date.max)
    table["period"] = table.period.fillna(date.max)

    for method, scores, band in (
        ("tone", documents.tone, 0.4),
        ("vader", documents.vader_compound, 0.05),
        ("textblob", documents.polarity, 1e-300),
    ):
        labelled = documents.assign(
            label=np.select([scores <= -band, scores >= band], ["negative", "positive"], "neutral"),
            score=scores.where(~documents.is_duplicate | (duplicates == "count")),
            is_first=~documents.is_duplicate,
        )
        expected = labelled.groupby(["period", "cluster", "label"]).agg(
            count=("score", "count"), mean=("score", "mean"), rows=("text", "size"), distinct=("is_first", "sum")
        )
        found = table[table.method == method].drop(columns="method").reset_index(drop=True)
        pd.testing.assert_frame_equal(found, expected.reset_index(), check_dtype=False)


def test_known_values_of_real_headlines(shared_data, tmp_path):
    path = shared_data / "abc" / "first-10000.csv"
    results = mining.run(path, out=tmp_path, only="sentiment", duplicates="count", report=False)
    table = results.table("sentiment")
    counts = table.groupby(["method", "label"])["count"].sum()
    assert counts["textblob"].tolist() == [1283, 6995, 1722]
    assert counts["vader"][["negative", "positive"]].tolist() == [3770, 2212]
    assert table.cluster.isna().all()


@given(st.tuples(*[st.integers(0, 10**6)] * 3).filter(any))
@example((106, 877, 17))
def test_whole_percents_add_up_to_a_hundred(counts):
    percents = Tone(Counter(dict(zip(LABELS, counts, strict=True)))).percents
    assert sum(percents.values()) == 100
    assert all(
        abs(percents[label] - 100 * count / sum(counts)) < 1 for label, count in zip(LABELS, counts, strict=True)
    )
