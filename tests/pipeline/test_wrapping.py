"""Whole runs on headlines that come with outlets' names, markup, stray dates and other languages."""

import itertools
import random

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import mining
from tests.tables import assert_same_table
from tests.text.test_outlets import STORIES

WORDS_AND_SCORES = {"only": "ngrams,sentiment", "report": False}
SCORES = ["tone", "vader_neg", "vader_neu", "vader_pos", "vader_compound", "polarity", "subjectivity"]
SUFFIXES = [" - Best Hope Tribune", " | Zorblat", " (AP)", " — Quux", " | Wibble | Great news, proudly told"]
THEMES = {
    "de": [
        (["Die Bundesbank", "Die Sparkasse"], ["erhöht", "senkt"], ["die Zinsen", "den Leitzins", "die Kredite"]),
        (["Der Trainer", "Die Mannschaft"], ["gewinnt", "verliert"], ["das Finale", "den Pokal", "die Spiele"]),
        (["Das Hochwasser", "Der Sturm"], ["bedroht", "zerstört"], ["die Dörfer", "das Dorf", "die Brücken"]),
    ],
    "ja": [
        (["銀行が", "日銀は"], ["金利を", "為替を", "融資を"], ["変更", "調整"]),
        (["監督が", "選手は"], ["試合で", "決勝で", "予選で"], ["勝利", "敗退"]),
        (["台風が", "大雨は"], ["九州に", "沿岸に", "山地に"], ["接近", "上陸"]),
    ],
}


def frame(texts, **columns):
    return pd.DataFrame({"text": texts, "date": [f"2024-03-{1 + at % 28:02d}" for at in range(len(texts))]} | columns)


def assert_analysed_alike(first, second):
    for table in ("ngrams", "sentiment"):
        assert_same_table(first.table(table), second.table(table))
    assert_same_table(*(each.table("documents")[["is_duplicate", *SCORES]] for each in (first, second)))


def vader_mean(texts):
    return pytest.approx(pd.Series([SentimentIntensityAnalyzer().polarity_scores(t)["compound"] for t in texts]).mean())


@pytest.mark.parametrize("partition_size", [1000, 40])
def test_suffixes_change_no_word_repeat_or_score(tmp_path, partition_size):
    texts, chosen = STORIES + STORIES[:20], random.Random(0)
    signed = [text + chosen.choice(SUFFIXES) for text in texts]
    results = mining.run(frame(signed), tmp_path / "signed", partition_size=partition_size, **WORDS_AND_SCORES)
    assert_analysed_alike(results, mining.run(frame(texts), tmp_path / "plain", **WORDS_AND_SCORES))
    documents = results.table("documents")
    assert (documents.text.tolist(), documents.bare_text.tolist()) == (signed, texts)
    assert set(documents.outlet) == {"Best Hope Tribune", "Zorblat", "AP", "Quux", "Wibble"}
    assert results.count("tribune").rows.sum() == 0


def test_markup_changes_no_word_repeat_or_score(tmp_path):
    forms = itertools.cycle(["<b>{}</b>", '<a href="/happy" title="great">{}</a>', "{} https://example.org/best?x=1"])
    texts = STORIES[:30] + STORIES[:5][::-1]
    marked = frame([form.format(text) for form, text in zip(forms, texts, strict=False)])
    plain = mining.run(frame(texts), tmp_path / "plain", **WORDS_AND_SCORES)
    assert_analysed_alike(mining.run(marked, tmp_path / "marked", **WORDS_AND_SCORES), plain)


def test_nights_use_what_was_learned_and_learn_more(tmp_path):
    nights = [
        [f"{story} | Zorblat" for story in STORIES[:10]] + STORIES[10:60],
        [f"{STORIES[20]} | Zorblat"],
        [f"{story} - Quux" for story in STORIES[58:62]] + STORIES[62:80],
    ]
    for number, texts in enumerate(nights):
        frame(texts).assign(date=f"2024-04-0{number + 1}").to_csv(tmp_path / f"{number}.csv", index=False)
        command = mining.update if number else lambda *given: mining.run(*given, **WORDS_AND_SCORES)
        results = command(tmp_path / "*.csv", tmp_path / "out")
    documents = results.table("documents")
    assert documents.outlet.value_counts().to_dict() == {"Zorblat": 11, "Quux": 4}
    assert documents.is_duplicate.sum() == 3
    assert_analysed_alike(results, mining.run(tmp_path / "*.csv", tmp_path / "whole", **WORDS_AND_SCORES))
    assert mining.forget(tmp_path / "out", tmp_path / "0.csv").table("documents").outlet.count() == 5


def test_an_outlets_figures_cover_its_own_rows(tmp_path):
    bad, worse, good = "Flood ruins the harvest", "Gunman kills two in attack", "Town wins a splendid prize"
    ran = {"Agency": [bad, worse], "Bugle": [bad, good, good], "Clarion": [worse]}
    rows = pd.DataFrame([(outlet, text) for outlet in ran for text in ran[outlet]], columns=["outlet", "text"])
    rows = rows.assign(date=[f"2024-03-0{day}" for day in range(1, 7)], desk=["a", "a", "b", "b", "a", None])
    rows[:4].to_csv(tmp_path / "1.csv", index=False)
    mining.run(tmp_path / "1.csv", tmp_path / "out", only="sentiment,trends", keep="desk", report=False)
    rows[4:].to_csv(tmp_path / "2.csv", index=False)
    kept = mining.update(tmp_path / "2.csv", tmp_path / "out", report=False).table("kept_sentiment")
    found = {row.value: (row.rows, row.distinct, row.vader_compound) for row in kept.fillna("none").itertuples()}
    groups = ran | {"a": [bad, worse, good], "b": [bad, good], "none": [worse]}
    assert found == {name: (len(texts), len({*texts}), vader_mean({*texts})) for name, texts in groups.items()}


@pytest.mark.parametrize("only", ["trends", "ngrams"])
def test_stray_dates_set_neither_the_period_nor_the_title(tmp_path, only):
    rows = frame(STORIES[:24])
    rows.loc[21:, "date"] = ["1970-01-01", "2023-08-09", "2042-03-01"]
    results = mining.run(rows, tmp_path, only=only)
    assert "24 headlines, 1 March to 21 March 2024" in (tmp_path / "report.html").read_text()
    if only == "trends":
        volume = results.table("volume")
        assert (set(volume.unit), len(volume), volume.rows.sum()) == ({"day"}, 24, 24)


def test_other_languages_are_left_out_of_english_scores(tmp_path, headlines):
    english = ["Three die in a terrible crash", "Town wins a splendid prize", "Council meets"]
    foreign = ["Die Regierung will die Steuern senken", "Die Preise für Strom steigen weiter", "政府が減税を発表"]
    frame(english + foreign).assign(date="2024-03-01", outlet="Bugle").to_csv(tmp_path / "news.csv", index=False)
    printed = headlines("run", tmp_path / "news.csv", "--out", tmp_path / "out")
    assert "50% English, 33% German, 17% Japanese" in printed.out
    results = mining.open(tmp_path / "out")
    documents = results.table("documents")
    assert documents.language.tolist() == ["en", "en", "en", "de", "de", "ja"]
    assert documents[[*SCORES, "reading_ease"]].notna().sum(axis=1).tolist() == [8, 8, 8, 0, 0, 0]
    assert results.table("sentiment").query("method == 'vader'")["count"].sum() == 3
    assert results.table("stats").set_index("measure")["mean"]["vader_compound"] == vader_mean(english)
    for table in ("volume", "kept_sentiment"):
        assert results.table(table).vader_compound.tolist() == [vader_mean(english)]


def test_the_input_and_then_the_option_say_the_language(tmp_path):
    frame(STORIES[:2], lang=["French", None]).to_csv(tmp_path / "told.csv", index=False)
    frame(STORIES[2:3]).to_csv(tmp_path / "untold.csv", index=False)
    results = mining.run(tmp_path / "*.csv", tmp_path / "out", language="de-AT", **WORDS_AND_SCORES)
    assert results.table("documents").language.tolist() == ["fr", "de", "de"]
    results = mining.run(tmp_path / "*.csv", tmp_path / "out", language="en", **WORDS_AND_SCORES)
    assert results.table("documents").language[[0, 2]].tolist() == ["fr", "en"]


@pytest.mark.parametrize(("language", "word"), [("de", "Dörfern"), ("ja", "台風")])
def test_clusters_in_another_language_are_its_themes(tmp_path, language, word):
    space = " " * (language == "de")
    texts = [space.join(parts) for theme in THEMES[language] for parts in itertools.product(*theme)]
    results = mining.run(frame(texts), tmp_path, clusters=3)
    documents = results.table("documents")
    assert set(documents.language) == {language}
    assert adjusted_rand_score(documents.index // 12, documents.cluster) == 1
    written = [part for theme in THEMES[language] for parts in theme for part in parts]
    assert set(results.table("terms").term) <= {part.split()[-1].rstrip("がはをでに").lower() for part in written}
    assert set(results.search(word).index // 12) == {2}
    assert results.matrix([0]).values.nnz == results.matrix(texts[:1]).values.nnz == 3
