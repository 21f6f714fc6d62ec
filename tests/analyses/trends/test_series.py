from datetime import date

import numpy as np
import pandas as pd
import pytest

import mining
from mining.analyses.trends import kept
from mining.errors import InputError


def run(rows, out, **settings):
    return mining.run(rows, out=out, **{"only": "trends", "report": False, **settings})


@pytest.mark.parametrize("duplicates", ["skip", "count"])
def test_tables_are_those_of_the_documents(demo_csv, tmp_path, duplicates):
    settings = {"only": "clusters,sentiment,trends", "clusters": 3, "keep": "outlet", "track": "Bank shares"}
    results = run(demo_csv, tmp_path, duplicates=duplicates, partition_size=700, **settings)
    documents = results.table("documents").assign(is_first=lambda rows: ~rows.is_duplicate)
    documents["period"] = documents.date.map(lambda day: day.replace(day=1))
    counted = "rows" if duplicates == "count" else "distinct"
    if duplicates == "skip":
        documents.loc[documents.is_duplicate, ["tone", "vader_compound", "polarity"]] = np.nan

    def assert_totals(table, keys, rows=documents, columns=("rows", "distinct", "tone", "vader_compound", "polarity")):
        sums = {"rows": ("text", "size"), "distinct": ("is_first", "sum")}
        expected = rows.groupby(keys).agg(**sums, **{name: (name, "mean") for name in columns[2:]})
        found = table[table.rows > 0].set_index(keys).sort_index()[list(columns)]
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False)

    trends, tracked, volume = results.table("trends"), results.table("tracked"), results.table("volume")
    assert_totals(volume, ["period"])
    assert_totals(trends, ["period", "cluster"])
    own = results.table("documents").sort_values("is_duplicate")
    own["is_first"] = ~own.duplicated(["outlet", "text"])
    own.loc[~own.is_first & (duplicates == "skip"), ["tone", "vader_compound", "polarity"]] = np.nan
    assert_totals(results.table("kept_sentiment").rename(columns={"value": "outlet"}), ["outlet"], own)
    assert_totals(tracked, ["period"], documents[documents.text.str.contains("bank shares")], ("rows", "distinct"))
    np.testing.assert_allclose(trends.share, trends[counted] / trends.groupby("period")[counted].transform("sum"))
    np.testing.assert_allclose(tracked.share, tracked[counted] / volume[counted])


def test_empty_periods_are_zero_and_part_periods_are_marked(tmp_path):
    rows = pd.DataFrame({"date": ["2024-01-15", "2024-02-10", "2024-04-29", None], "text": ["aa", "bb", "cc", "dd"]})
    volume = run(rows, tmp_path, period="month").table("volume")
    assert volume.period.tolist() == [date(2024, month, 1) for month in (1, 2, 3, 4)]
    assert volume.rows.tolist() == [1, 1, 0, 1]
    assert volume.is_complete.tolist() == [False, True, True, False]
    assert volume.vader_compound.isna().all()


def test_an_undated_corpus_has_only_totals_by_kept_column(demo_rows, tmp_path):
    results = run(demo_rows.drop(columns="publish_date"), tmp_path, keep="outlet", track="police")
    assert all(results.table(name).empty for name in ("volume", "trends", "bursts", "tracked"))
    assert results.table("kept_sentiment").rows.sum() == len(demo_rows)


def test_a_tracked_phrase_jumps_a_dropped_word_only_where_it_has_one(tmp_path):
    rows = pd.DataFrame({"date": "2020-01-01", "text": ["Season 6, Episode 2", "Vitamin D deficiency rises"]})
    tracked = run(rows, tmp_path, track=["season episode", "vitamin d deficiency"]).table("tracked")
    assert dict(tracked[["phrase", "rows"]].values) == {"season episode": 0, "vitamin d deficiency": 1}


def test_tracked_phrases_match_whole_words_in_a_row_once_a_document(tmp_path):
    texts = ["U.S. rates rise, US rates fall", "Bus rates rise", "Rates in the US", "Rates: IT's up"]
    rows = pd.DataFrame({"date": "2024-01-15", "text": texts})
    tracked = run(rows, tmp_path, track=["us rates", "IT", "absent"]).table("tracked")
    assert dict(tracked[["phrase", "rows"]].values) == {"us rates": 1, "IT": 1, "absent": 0}


def test_a_phrase_with_no_word_is_refused(demo_csv, tmp_path):
    with pytest.raises(InputError, match="holds no word"):
        run(demo_csv, tmp_path, track="?")


@pytest.mark.parametrize("partition_size", [50, 3_000])
def test_a_kept_column_of_ids_is_left_out(demo_rows, tmp_path, monkeypatch, partition_size):
    monkeypatch.setattr(kept, "MOST_VALUES", 100)
    rows = demo_rows[:300].assign(id=range(300))
    results = run(rows, tmp_path, keep=["id", "outlet"], partition_size=partition_size)
    assert set(results.table("kept_sentiment").column) == {"outlet"}
    assert any('leaves out "id"' in notice for notice in results.notices)
