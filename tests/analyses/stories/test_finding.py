import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

import mining
from mining import demo
from mining.algorithms.linkage import average_linkage
from mining.analyses.stories import gathering, windows
from mining.analyses.stories.lexicon import read_words
from mining.settings import Settings
from mining.testing import assert_same_results
from tests.analyses.stories.news import EVENTS, b_cubed, day, made_up_news, placed, run, story_of


@given(seed=st.integers(0, 10**6), least=st.floats(0.05, 0.6), has_meaning=st.booleans())
def test_linkage_is_scipys(seed, least, has_meaning):
    random = np.random.default_rng(seed)
    words = random.random((40, 15)) * (random.random((40, 15)) < 0.25)
    words[:, 0] = 0.01 * has_meaning  # meaning is compared only where a word is shared
    vectors = random.normal(size=(40, 4 * has_meaning)) / 4
    distances = squareform(10 - words @ words.T - vectors @ vectors.T, checks=False)
    expected = fcluster(linkage(distances, "average"), 10 - least, "distance")
    found = average_linkage(csr_array(words), vectors, least)
    assert (pd.factorize(found)[0] == pd.factorize(expected)[0]).all()


@pytest.mark.parametrize("seed", range(2))
def test_each_event_is_one_story_and_templates_are_none(seed, tmp_path):
    results = run(made_up_news(seed), tmp_path)
    rows, stories = placed(results), results.table("stories").set_index("story")
    ids = {event: story_of(rows, event) for event in EVENTS if event != "previews"}
    assert len(set(ids.values()) - {-1}) == len(ids)
    for event, story in ids.items():
        told, is_member = rows.event == event, rows.story == story
        assert (told & is_member).sum() >= 0.85 * max(told.sum(), is_member.sum()), event
        assert event == "fever" or stories.first_date[story] == day(EVENTS[event][2])
    assert set(stories.index[:4]) == set(ids.values())
    assert (rows.story[rows.event.isin(["column", "notice"])] >= 0).mean() < 0.01
    assert (rows.story[rows.event.isin(["column", "notice", "none"])] >= 0).mean() < 0.02


def test_two_storms_in_one_week_are_two_stories(monkeypatch, tmp_path):
    monkeypatch.setitem(EVENTS, "zelda", (*EVENTS["zelda"][:2], 49, [14, 12, 6, 3]))
    rows = placed(run(made_up_news(), tmp_path))
    told = rows[rows.event.isin(["zelda", "yorick"])]
    assert b_cubed(pd.factorize(told.event)[0], told.story) > 0.9


def with_events(news, **events):
    """Each is a list of its headlines, from day 70 on at eight a day. Each headline gets two words of filler."""
    filler = (" ".join(text.split()[:2]) for text in news.headline[news.event == "none"])
    rows = [
        (day(70 + place // 8), f"{text} {next(filler)}", event)
        for event, texts in events.items()
        for place, text in enumerate(texts)
    ]
    return pd.concat([news, pd.DataFrame(rows, columns=["date", "headline", "event"])])


def test_a_nation_is_one_with_its_adjective_and_apart_from_another(news, tmp_path):
    greek, turkish = ["Greek", "Greece", "Greeks"] * 8, ["Turkish protests", "Turkey protests"] * 12
    rows = placed(run(with_events(news, greek=[f"{each} protests" for each in greek], turkish=turkish), tmp_path))
    told = rows[rows.event.isin(["greek", "turkish"])]
    assert b_cubed(pd.factorize(told.event)[0], told.story) > 0.9


@pytest.mark.parametrize(
    ("text", "is_notice"),
    [
        ("Acme plc - AGM Statement", True),
        ("Acme to Present at Zenith Conference", True),
        ("Quake kills dozens in the north - Xinhua", False),
        ("Premier to present at last her budget", False),
    ],
)
def test_a_notice_has_no_words(text, is_notice):
    rows, _ = read_words(pa.array([text]), pa.array(["en"]), Settings())
    assert (rows["words"][0].as_py() == []) == is_notice


def test_only_sentence_case_shows_that_a_word_is_no_name():
    texts = ["Talks on a rescue for Zelda fail", "A Gift for the Town", "storm hits the coast"]
    _, lexicon = read_words(pa.array(texts), pa.array(["en"] * 3), Settings())
    leads = dict(zip(lexicon["word"].to_pylist(), lexicon["lower_case_lead"].to_pylist(), strict=True))
    assert [leads[word] for word in ("rescue", "zelda", "gift", "storm")] == [1, -1, 0, 0]


def test_a_title_tells_the_event_and_not_how_markets_took_it(news, tmp_path):
    texts = ["Stocks tumble on Orvan reactor leak", "Stocks slide after Orvan reactor leak", "Orvan reactor leak"] * 8
    results = run(with_events(news, leak=texts), tmp_path)
    assert results.table("stories").set_index("story").title[story_of(placed(results), "leak")].startswith("Orvan")


def test_the_table_sums_up_the_members(results):
    rows, stories = placed(results), results.table("stories")
    assert stories.rows.is_monotonic_decreasing
    assert set(stories.story) == set(rows.story) - {-1}
    for story in stories.itertuples():
        own = rows[rows.story == story.story]
        daily = own.groupby("date").size()
        assert (story.first_date, story.peak_date, story.last_date) == (own.date.min(), daily.idxmax(), own.date.max())
        assert (story.rows, story.distinct, story.outlets) == (
            len(own),
            (~own.is_duplicate).sum(),
            own.outlet.nunique(),
        )
        assert story.tone == pytest.approx(own.tone[~own.is_duplicate].mean(), abs=1e-6)
        days = pd.date_range(story.first_date, story.last_date).date
        assert story.daily_rows.tolist() == daily.reindex(days, fill_value=0).tolist()
        assert story.title in own.text.tolist()
    assert set(stories.set_index("story").terms[story_of(rows, "zelda")][:2]) == {"hurricane", "zelda"}


def test_copies_join_their_story_but_make_none(news, tmp_path):
    copied = pd.concat([news[news.event == "zelda"][:5], *[news[news.event == "none"][1_500:1_501]] * 50])
    copied["link"] = [f"https://copies.example/{number}" for number in range(len(copied))]
    rows = placed(run(pd.concat([news, copied]), tmp_path))[len(news) :]
    assert rows.story.tolist() == [story_of(rows, "zelda")] * 5 + [-1] * 50
    assert story_of(rows, "zelda") > 0


def test_the_demo_has_its_three_stories(tmp_path):
    stories = run(demo.generate(10_000).to_pandas(), tmp_path, keep=[]).table("stories")[:3].sort_values("first_date")
    assert [set(terms[:2]) for terms in stories.terms] == [set(burst.phrase.split()) for burst in demo.BURSTS]
    assert stories.first_date.tolist() == [burst.first_day for burst in demo.BURSTS]


@pytest.mark.parametrize("is_dated", [True, False])
def test_split_weeks_and_undated_rows_give_the_same_for_any_partitioning(news, is_dated, monkeypatch, tmp_path):
    for module in (windows, gathering):
        monkeypatch.setattr(module, "WINDOW_ROWS", 200)
    news = news[news.date.between(day(35), day(69))].drop(columns=[] if is_dated else ["date"])
    whole = run(news, tmp_path / "whole")
    assert_same_results(run(news, tmp_path / "cut", partition_size=170), whole)
    rows = placed(whole)
    assert (rows.story[rows.event == "blast"] == story_of(rows, "blast")).mean() > 0.8
    assert story_of(rows, "blast") > 0
    assert whole.table("stories").first_date.notna().all() == is_dated


def test_stray_dates_and_missing_ones_do_no_harm(news, results, tmp_path):
    strays = news[:3].assign(date=[pd.Timestamp("1970-01-01").date(), day(9_000), None], link=None)
    rows = placed(run(pd.concat([news, strays]), tmp_path))[: len(news)]
    is_told = (news.event != "none") & (news.event != "column")
    assert rows.story[is_told].tolist() == placed(results).story[is_told].tolist()


@pytest.mark.slow
def test_google_news(shared_data, model, tmp_path):
    path = shared_data / "labelled" / "google-news-titles.csv"
    rows = placed(mining.run(path, tmp_path, only="stories", keep="label", model=model))
    assert b_cubed(rows.label.astype(int), rows.story) >= 0.83


@pytest.mark.parametrize("first", [60, 56, 49], ids=["a few days", "a week", "two weeks"])
def test_a_short_corpus_has_its_story(news, first, tmp_path):
    rows = placed(run(news[news.date.between(day(first), day(62))], tmp_path))
    is_blast = rows.event == "blast"
    assert story_of(rows, "blast") > 0
    assert (rows.story[is_blast] == story_of(rows, "blast")).mean() > 0.9
    assert (rows.story[rows.event.isin(["column", "notice", "none"])] >= 0).mean() < 0.02


@pytest.mark.slow
def test_workers_give_the_same_as_threads(news, results, tmp_path):
    assert_same_results(run(news, tmp_path, only="stories,sentiment", workers=2, partition_size=700), results)
