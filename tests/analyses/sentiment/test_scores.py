import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textblob import TextBlob
from textblob._text import EMOTICONS
from textblob.en import sentiment as textblob_lexicon
from vaderSentiment import vaderSentiment

from mining.analyses.sentiment.scores import LONGEST_SENTENCE, LONGEST_WHOLE, cut_short, score
from mining.text.cleaning import clean_one
from mining.text.tokens import Tokens

VADER = vaderSentiment.SentimentIntensityAnalyzer()
SPACES = [character for character in map(chr, range(sys.maxunicode)) if character.isspace()]
CLEANED_SPACES = {ord(space): clean_one(f"a{space}b")[1:-1] for space in SPACES}


def ours(texts):
    """White space arrives as cleaning leaves it, while the libraries get the text untouched."""
    array = pa.array([text.translate(CLEANED_SPACES) for text in texts], pa.string())
    return np.column_stack(list(score(array, Tokens.split(array)).values()))


def libraries(texts):
    return np.array([[*VADER.polarity_scores(text).values(), *TextBlob(text).sentiment] for text in texts])


def assert_as_the_libraries(texts):
    # From Python 3.12 VADER's `sum` is compensated, which can tip the last digit of a compound score.
    is_wrong = np.abs(ours(texts) - libraries(texts)) > [0, 0, 0, 1.0001e-4, 0, 0]
    assert [text for text, wrong in zip(texts, is_wrong.any(axis=1), strict=True) if wrong] == []


RULE_WORDS = (
    "no not never n't isn't don'ts shan't least at very so this without doubt or nor but kind of sort just enough "
    "the bomb to die for kiss death bad ass bus stop yeah right beating heart really more barely good great ill apt "
    "war complex a is Mr vs U.S 8 x o D p 😀 💔 ® ♥ KİLL ǅ Ⓐ é END-OF-SENTENCE"
)
IDIOMS = [*vaderSentiment.SPECIAL_CASES, "kind of", "sort of", "just enough", "never so", "without doubt"]
words = st.one_of(
    st.sampled_from(RULE_WORDS.split()),
    st.sampled_from(RULE_WORDS.split()[:42] + IDIOMS),
    st.sampled_from(sorted(VADER.lexicon)),
    st.sampled_from(sorted(textblob_lexicon)),
)
faces = st.sampled_from(sorted(set().union(*EMOTICONS.values())))
marks = st.text("""..,;:!?()-'"’“*|/=>""", max_size=3)
cased = st.builds(lambda word, case: case(word), words, st.sampled_from([str, str, str.upper, str.capitalize]))
token = st.one_of(cased, cased, st.tuples(marks, cased, marks).map("".join), marks, faces, faces.map(" ".join))
gap = st.sampled_from([" "] * 8 + ["", "  ", "\n\n", "\t", "\xa0"])
tricky_texts = st.lists(st.tuples(token, gap).map("".join), max_size=7).map("".join)
wordy_texts = st.lists(cased, max_size=8).map(" ".join)


@settings(max_examples=150)
@given(st.lists(tricky_texts | wordy_texts | st.text(max_size=12), min_size=1, max_size=12))
def test_any_text_scores_as_in_the_libraries(texts):
    assert_as_the_libraries(texts)


def test_punctuation_that_textblob_reads_in_its_own_way():
    assert_as_the_libraries(
        ["Ill. plant shuts", "RNC: [Old] attacks", ":)no", "barely :' P to filthy", "very ... good"]
    )


def test_every_lexicon_word_scores_as_in_the_libraries():
    assert_as_the_libraries([*VADER.lexicon, *(f"{word.capitalize()}. news" for word in textblob_lexicon)])


def test_every_kind_of_white_space_parts_words():
    assert_as_the_libraries([text for space in SPACES for text in (f"not{space}good", f"rain :{space})")])


def test_tweets_score_as_in_the_libraries(shared_data):
    assert_as_the_libraries(pd.read_csv(shared_data / "sentiment" / "vader-tweets.csv").text.tolist())


@pytest.mark.slow
def test_a_year_of_wire_headlines_scores_as_in_the_libraries(shared_data):
    frame = pd.read_csv(shared_data / "reuters" / "2008.csv.xz", keep_default_na=False)
    assert_as_the_libraries(frame.headline_text.unique().tolist())


def test_no_texts_give_empty_columns():
    assert ours([]).shape == (0, 6)


def test_a_long_document_gets_the_mean_of_its_sentences_that_have_a_score():
    parts = ["Mr. Speaker, the U.S. economy is very strong.", 'They said "it is not good."', "We meet today."] * 20
    shares = np.average(libraries(parts)[:, :3], axis=0, weights=[len(part) for part in parts])
    compound = libraries(parts[:2])[:, 3].mean()
    expected = [libraries(["Great news"])[0], [*shares, compound, *libraries([" ".join(parts)])[0, 4:]]]
    np.testing.assert_allclose(ours(["Great news", " ".join(parts)]), expected)


def test_like_texts_get_like_scores_at_any_length():
    passage = "The board met on Monday. One member was happy with the plan. The next vote is in May. "
    scores = ours([(passage * times).strip() for times in (1, 5, 7, 11, 13, 100)])
    assert np.ptp(scores, axis=0).max() < 0.05
    by_length = ours([(passage * 20)[:length].strip() for length in range(200, 1100)])[:, :4]
    assert np.abs(np.diff(by_length, axis=0)).max() < 0.1  # one more happy word, and no step


def test_length_is_counted_in_characters():
    assert_as_the_libraries(["Good. Très bad. " + "é" * (LONGEST_WHOLE - 16)])


@pytest.mark.parametrize("text", ["good but bad " * 2_000, "😀" * 20_000, "a" * 30_001 + " b", "!" * 9_999])
def test_text_without_sentences_is_cut_into_short_stretches_and_none_is_lost(text):
    stretches = cut_short(text)
    assert max(map(len, stretches)) <= LONGEST_SENTENCE
    assert "".join(stretches).replace(" ", "") == text.replace(" ", "")
    assert np.abs(ours([text])).max() <= 1
