import json
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.errors import InputError
from mining.settings import Settings
from mining.text.cleaning import clean
from mining.text.sentiment_labels import METHODS
from mining.text.tokens import Tokens
from mining.text.tone import explain_tone, score_tone
from mining.text.tone.lexicon import LISTS, read_list

BAD = [
    "Shares fall",
    "Shares plunge after record year",
    "Unemployment rises",
    "Profit falls 20 pct",
    "Global warming speeds up",
    "Rise in crime worries police",
    "Crime rate climbs",
    "Acme cuts profit forecast",
    "Sales of cancer drug drop",
    "Net loss widens",
    "Economy fails to recover",
    "Talks fail to stop violence",
    "Police failed to report abuse",
    "Farmers are not happy",
    "Club doesn't win",
    "Flood cuts highway",
    "Bomb kills 12 at wedding celebration",
    "Stocks fall from record high",
    "Stocks end lower despite upbeat data",
    "Profit was 3.5m, down from 4m",
]
GOOD = [
    "Shares rise",
    "Unemployment falls",
    "Jobless rate drops to 5%",
    "Profit soars",
    "Net loss narrows",
    "Acme cuts costs",
    "Swine flu deaths fall",
    "Recession fears ease",
    "Economy avoids recession",
    "Strike ends",
    "Unemployment improves",
    "Stocks end higher despite recession fears",
    "Sales fell but profit soared to a record high",
]
NEUTRAL = [
    "Supreme Court to hear case",
    "Acme to issue shares",
    "Crude stocks fall",
    "Interest rates rise",
    "United Nations meets on Tuesday",
    "Firm sets up sales office",
    "Best Buy names director",
    "Acme in talks with Victory Capital",
    "Gay Muslim feminist speaks in China",
    "Results for the quarter ended June 30",
    "",
    "?",
]
WORDS = "not fails to profit crime rises cuts of on as but , . ? ; killed wins shot dead Hope x 5 - 's ' é"
TEXTS = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=5)).map(" ".join)


def tones(*texts, **own_words):
    return score_tone(Tokens.split(clean(pa.array(texts, pa.string()))), own_words).tolist()


@pytest.mark.parametrize(("texts", "label"), [(BAD, "negative"), (GOOD, "positive"), (NEUTRAL, "neutral")])
def test_news_is_read_as_a_reader_would(texts, label):
    assert {
        text: tone for text, tone in zip(texts, tones(*texts), strict=True) if METHODS["tone"].label(tone) != label
    } == {}


@pytest.mark.parametrize("change", [str.lower, str.upper, str.title])
def test_the_case_of_a_feed_changes_nothing(change):
    texts = [text for text in BAD + GOOD if "'" not in text and " a " not in text]
    assert tones(*map(change, texts)) == tones(*texts)


def test_the_title_of_a_feature_counts_for_less_than_news():
    assert tones("The Art of Losing a War", "Living With Floods", "Mayor Praises 'Murder Ballad'") == [
        pytest.approx(-0.3, abs=0.1),
        pytest.approx(-0.3, abs=0.1),
        0.6,
    ]


def test_doubt_softens_a_score():
    sure, possible, asked = tones("Acme wins", "Acme may win", "Acme wins?")
    assert sure > asked > 0
    assert sure > possible > 0


@given(st.lists(TEXTS, max_size=5))
def test_a_score_is_in_range_and_depends_on_its_own_text_alone(texts):
    together = tones(*texts)
    assert together == [tones(text)[0] for text in texts]
    assert all(-1 <= tone <= 1 for tone in together)


def test_length_alone_does_not_change_a_score():
    assert tones("Profit falls. " * 500) == pytest.approx(tones("Profit falls"))
    assert tones("Profit falls. The board met on Tuesday.") < [-0.4]


def test_own_words_overrule_the_lists_in_all_their_forms():
    own = {"kill": 0, "Rate Cut": 0.4, "brexit": -0.5, "lay off": 0.1}
    texts = ["Bill killed", "Two rate cuts", "Parliament debates Brexit", "No rate-cut", "Acme lays off"]
    assert tones(*texts, **own) == pytest.approx([0, 0.4, -0.5, -0.32, 0.1])


def test_an_explanation_gives_the_score_and_its_words():
    score, reasons = explain_tone("Acme's profit fails to pick up")
    assert [score] == tones("Acme's profit fails to pick up")
    assert [(each.words, each.role, each.tone) for each in reasons] == [
        ("profit", "thing", 0),
        ("fails to", "modifier", -0.45),
        ("pick up", "move", -0.48),
    ]


def test_no_entry_is_listed_twice():
    entries = Counter(entry for name in LISTS for _, _, entries in read_list(name) for entry in entries)
    assert [entry for entry, count in entries.items() if count > 1] == []


def test_a_job_files_words_reach_a_run_and_parse(headlines, tmp_path):
    (job := tmp_path / "job.toml").write_text('only = "sentiment"\nreport = false\n[tone_words]\n"rate cut" = 0.4\n')
    results = mining.run(pd.DataFrame({"text": ["The rate cut is on the way"]}), tmp_path / "out", job=job)
    assert results.table("documents")["tone"].tolist() == [0.4]
    parsed = json.loads(headlines("parse", "The rate cut is on the way", "--job", job, "--json").out)
    assert (parsed["tone"], parsed["tone_words"]) == (0.4, [{"words": "rate cut", "role": "mood", "tone": 0.4}])


@pytest.mark.parametrize("absent", ["spacy", "en_core_web_sm"])
def test_parse_explains_tone_without_spacy(absent, headlines, monkeypatch):
    monkeypatch.setattr("mining.cli.parse.find_spec", lambda name: name != absent)
    shown = headlines("parse", "Storm passes", "--tone-words", "storm=-0.7").out
    assert "Tone: -0.70 (negative)" in shown
    assert "need spaCy" in shown


@pytest.mark.parametrize("words", ["strike", "strike=2", "strike=nan", "?=0.5", {"strike": "bad"}])
def test_a_bad_tone_word_is_refused(words):
    with pytest.raises(InputError, match="tone_words"):
        Settings.of({"tone_words": words})


@pytest.mark.parametrize(("name", "least"), [("semeval-2007-headlines", 0.68), ("financial-phrases", 0.58)])
def test_scores_agree_with_peoples_ratings(shared_data, name, least):
    rated = pd.read_csv(shared_data / "sentiment" / f"{name}.csv")
    assert np.corrcoef(tones(*rated["text"]), rated["valence"])[0, 1] >= least
