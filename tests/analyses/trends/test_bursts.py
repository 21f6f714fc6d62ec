from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import power_divergence

import mining
from mining import demo
from mining.analyses.trends import counting
from mining.analyses.trends.significance import PhraseCounts, candidates

TABLES = ("volume", "trends", "bursts", "tracked")


def run(rows, out, **options):
    return mining.run(rows, out=out, only="trends", report=False, **options)


def update(rows, out, **options):
    return mining.update(rows, out=out, only="trends", report=False, **options)


def assert_same(found, expected):
    for name in TABLES:
        assert found.snapshot.table(name).to_pylist() == expected.snapshot.table(name).to_pylist(), name


@pytest.fixture(scope="module")
def corpus():
    return demo.generate(8_000).to_pandas()[["publish_date", "headline_text"]]


def told(day, texts):
    return pd.DataFrame({"publish_date": date.fromisoformat(day), "headline_text": texts})


def filler(count, seed, words=6):
    syllables = np.random.default_rng(seed).choice(["ba", "de", "ki", "lo", "mu", "na", "po", "ru"], (count, words, 4))
    return [" ".join(map("".join, text)) for text in syllables]


def test_planted_bursts_are_found_each_as_one_phrase(corpus, tmp_path):
    bursts = run(corpus, tmp_path).table("bursts")
    assert bursts.phrase.tolist() == [burst.phrase for burst in demo.BURSTS]
    assert bursts.period.tolist() == [burst.first_day.replace(day=1) for burst in demo.BURSTS]
    for burst in bursts.to_dict("records"):
        holders = set(corpus.headline_text[corpus.headline_text.str.contains(burst["phrase"])])
        assert burst["count"] == len(holders)
        assert len(set(burst["examples"]) & holders) == 3
        assert set(burst["phrase"].split()) <= set(burst["related"])


@pytest.mark.parametrize("period", ["day", "week", "month"])
def test_shuffled_dates_give_no_bursts(corpus, tmp_path, period):
    shuffled = corpus.assign(publish_date=np.random.default_rng(0).permutation(corpus.publish_date))
    assert run(shuffled, tmp_path, period=period).table("bursts").empty


def test_evidence_is_the_g_test():
    def counts(*numbers):
        return PhraseCounts(np.array([2, 4], np.uint64), np.array(numbers, np.uint32))

    (found,) = candidates(counts(60, 940), [counts(10, 2_990)]).to_pylist()
    assert found["evidence"] == pytest.approx(power_divergence([60, 10], [17.5, 52.5], lambda_=0).statistic)
    assert (found["key"], found["count"], found["expected"]) == (2, 60, pytest.approx(10 / 3))


def test_more_of_the_same_is_no_burst(corpus, tmp_path):
    flood = demo.generate(6_000, seed=1).to_pandas().headline_text
    flood = told("2023-03-15", flood[~flood.str.contains("heist|meltdown|volcanic")])
    assert date(2023, 3, 1) not in run(pd.concat([corpus, flood]), tmp_path).table("bursts").period.tolist()


def test_a_story_outranks_a_more_frequent_template_and_calendar_words_never_burst(corpus, tmp_path):
    story = [f"Glacier {text}" for text in filler(40, 1)]
    template = [f"{text} Ltd 2022/23 parent results" for text in filler(120, 2, words=1)]
    calendar = [f"{text} in March Q1 2023" for text in filler(120, 3)]
    bursts = run(pd.concat([corpus, told("2023-03-15", story + template + calendar)]), tmp_path).table("bursts")
    march = bursts[bursts.period == date(2023, 3, 1)]
    assert march.phrase.tolist() == ["glacier", "parent results"]
    assert march.repetition.iloc[1] > 0.5


def test_a_pair_of_everyday_words_can_burst(corpus, tmp_path):
    story = told("2023-03-15", [f"Police shares {text}" for text in filler(15, 1)])
    assert "police shares" in run(pd.concat([corpus, story]), tmp_path).table("bursts").phrase.tolist()


def test_what_comes_every_quarter_stops_being_news(corpus, tmp_path):
    days = [f"{year}-{month:02d}-15" for year in (2022, 2023) for month in (2, 5, 8, 11)]
    seasons = [told(day, [f"Earnings {text}" for text in filler(40, seed)]) for seed, day in enumerate(days)]
    bursts = run(pd.concat([corpus, *seasons]), tmp_path).table("bursts")
    assert bursts.period[bursts.phrase == "earnings"].max() <= date(2022, 5, 1)


def test_long_documents_count_once_and_are_quoted_in_part(corpus, tmp_path):
    article = " ".join(filler(60, 0))
    articles = [f"{article} {number} Glacier melts {article}" for number in range(20)]
    rows = pd.concat([corpus, told("2023-03-15", ["Comet " * 500]), told("2023-03-16", articles)])
    bursts = run(rows, tmp_path).table("bursts")
    assert "comet" not in " ".join(bursts.phrase)
    march = bursts[bursts.period == date(2023, 3, 1)]
    assert set(march["count"]) == {20}
    assert all(
        phrase in texts[0].lower() and len(texts[0]) < 310 for phrase, texts in march[["phrase", "examples"]].values
    )


@settings(max_examples=3)
@given(
    st.sets(st.integers(1, 7_999), min_size=1, max_size=3), st.sampled_from(["auto", "week"]), st.integers(900, 9_000)
)
def test_updates_equal_one_run(corpus, tmp_path_factory, cuts, period, partition_size):
    out, options = tmp_path_factory.mktemp("nights"), {"period": period, "track": "crypto,police"}
    for night in np.split(np.arange(len(corpus)), sorted(cuts)):
        results = update(corpus.iloc[night], out, partition_size=partition_size, **options)
    assert_same(results, run(corpus, tmp_path_factory.mktemp("whole"), **options))


def test_many_nights_with_late_rows_equal_one_run(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "_ENTRIES_A_FILE", 9_000)
    corpus = corpus.drop_duplicates("headline_text")
    is_late = corpus.publish_date.between(date(2022, 5, 1), date(2022, 6, 12))
    on_time = corpus[~is_late]
    burst_begins = int((on_time.publish_date < demo.BURSTS[2].first_day).sum())
    for night in np.split(np.arange(len(on_time)), burst_begins + 15 * np.arange(11)):
        update(on_time.iloc[night], tmp_path / "nights")
    assert_same(update(corpus[is_late], tmp_path / "nights"), run(corpus, tmp_path / "whole"))


def test_the_period_grows_with_the_corpus_and_a_phrase_can_be_tracked_later(corpus, tmp_path):
    assert set(update(corpus[:300], tmp_path / "nights").table("volume").unit) == {"day"}
    results = update(corpus[300:], tmp_path / "nights", track="police")
    assert any("by month, not day" in notice for notice in results.notices)
    assert_same(results, run(corpus, tmp_path / "whole", track="police"))


def test_an_update_announces_the_bursts_of_its_own_rows(corpus, tmp_path):
    update(corpus[corpus.publish_date <= demo.BURSTS[2].last_day], tmp_path)
    results = update(told("2023-07-24", [f"Glacier {text}" for text in filler(12, 1)]), tmp_path)
    assert "Top bursts in the new rows: glacier (12)." in results.notices
    assert results.manifest["findings"]["bursts"][0]["period"] == "2023-07-01"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "month", "word"),
    [("reuters/2008.csv.xz", date(2008, 9, 1), "lehman"), ("abc/distinct.csv.gz", date(2004, 12, 1), "tsunami")],
)
def test_real_stories_are_in_their_months_top_ten(shared_data, tmp_path, path, month, word):
    bursts = run(shared_data / path, tmp_path).table("bursts")
    assert word in " ".join(bursts.phrase[(bursts.period == month) & (bursts["rank"] <= 10)]).split()


def test_a_one_day_jump_in_a_daily_word_bursts(tmp_path):
    usual = [3, 5, 2, 4, 8, 3, 4, 1, 5, 9, 3, 4, 2, 5]
    days = [
        told(
            f"2016-06-{number + 1:02}", [f"Brexit {text}" for text in filler(count, number)] + filler(300, 99 - number)
        )
        for number, count in enumerate([*usual, 26])
    ]
    bursts = run(pd.concat(days), tmp_path, period="day").table("bursts")
    assert bursts[["period", "phrase", "count"]].to_numpy().tolist() == [[date(2016, 6, 15), "brexit", 26]]
