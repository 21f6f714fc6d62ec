"""The contrast against SciPy and plain loops."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mining
from mining.demo import generate
from mining.queries.contrast import distinctive, wordings
from mining.queries.contrast.statistics import adjusted, compare_means, compare_shares
from mining.text.stopwords import ENGLISH

HOSTILE = "<b>Herald</b>"


def g_test(rows, size, other_rows, other_size):
    table = [[rows, size - rows], [other_rows, other_size - other_rows]]
    return stats.chi2_contingency(table, lambda_="log-likelihood")


@given(st.lists(st.tuples(st.integers(1, 500), st.integers(1, 10**6)), min_size=2, max_size=4))
def test_shares_are_tested_as_in_scipy(groups):
    counts, sizes = np.array([[rows for rows, _ in groups]]), np.array([sum(group) for group in groups])
    found = compare_shares(counts, sizes)
    for group, (rows, size) in enumerate(zip(counts[0], sizes, strict=True)):
        expected = g_test(rows, size, counts.sum() - rows, sizes.sum() - size)
        assert found.g2[0, group] == pytest.approx(expected.statistic, abs=1e-6)
        assert found.p[0, group] == pytest.approx(expected.pvalue, rel=1e-4)
        assert found.ratio[0, group] == pytest.approx(rows / size / ((counts.sum() - rows) / (sizes.sum() - size)))


@given(st.lists(st.integers(30, 300), min_size=2, max_size=4), st.integers(0, 1_000))
def test_tones_are_tested_as_in_scipy(sizes, seed):
    random = np.random.default_rng(seed)
    groups = [random.normal(random.normal(0, 0.1), random.uniform(0.1, 0.5), size) for size in sizes]
    found = compare_means(*(np.array([[np.sum(tones**power) for tones in groups]]) for power in range(3)))
    for group, tones in enumerate(groups):
        welch = stats.ttest_ind(tones, np.concatenate(groups[:group] + groups[group + 1 :]), equal_var=False)
        expected = [*stats.ttest_1samp(tones, 0).confidence_interval(), *welch.confidence_interval(), welch.pvalue]
        measures = found.low, found.high, found.difference_low, found.difference_high, found.p
        assert [measure[0, group] for measure in measures] == pytest.approx(expected)


@given(st.lists(st.floats(0, 1), min_size=1))
def test_p_is_corrected_as_in_scipy(p):
    *corrected, untested = adjusted(np.array([*p, np.nan]))
    assert corrected == pytest.approx(np.atleast_1d(stats.false_discovery_control(p)).tolist())
    assert np.isnan(untested)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    rows = generate(3_000, themes=5).to_pandas()
    random, theme = np.random.default_rng(2024), rows.theme.iloc[0]
    is_gazette = random.random(len(rows)) < np.where(rows.theme == theme, 0.85, 0.4)
    texts = rows.headline_text.str.lower().str.replace(r"[^a-z]+", " ", regex=True).str.strip()
    texts[~is_gazette & (random.random(len(rows)) < 0.3)] += " wins wonderful state of joy after wonderful night"
    halves = {f"half{number}": random.choice(["a", "b"], len(rows)) for number in range(8)}
    papers = {"paper": np.where(is_gazette, "Gazette", HOSTILE), "many": [f"v{row % 13}" for row in range(len(rows))]}
    frame = pd.DataFrame({"date": rows.publish_date, "text": texts} | papers | halves)
    frame = pd.concat([frame, frame[:300], frame[:100].assign(paper="Gazette")])
    settings = {"only": "clusters,sentiment", "clusters": 5, "partition_size": 1_000, "report": False}
    return mining.run(frame, tmp_path_factory.mktemp("contrast"), keep=[*papers, *halves], **settings)


@pytest.fixture(scope="module")
def counted(results):
    """Each text once for each paper that ran it."""
    documents = results.table("documents")
    return documents.assign(tone=documents.get("tone", documents.vader_compound)).drop_duplicates(["paper", "text"])


def wordings_of(text):
    words = [word for word in text.split() if len(word) > 1]
    runs = [words[at : at + size] for size in (1, 2, 3) for at in range(len(words) - size + 1)]
    fit = (run for run in runs if not {run[0], run[-1]} & ENGLISH and (len(run) < 3 or run[1] in ENGLISH))
    return {" ".join(run) for run in fit}


def test_words_and_phrases_are_those_that_a_loop_finds(results, counted, monkeypatch):
    monkeypatch.setattr(wordings, "_MERGED_AT_ONCE", 2_000)
    papers = {paper: rows.text for paper, rows in counted.groupby("paper")}
    uses = {paper: Counter(term for text in texts for term in wordings_of(text)) for paper, texts in papers.items()}
    (one, other), sizes = uses.values(), [len(texts) for texts in papers.values()]
    terms = [term for term, rows in (one + other).items() if rows >= 5]
    p = stats.false_discovery_control([g_test(one[term], sizes[0], other[term], sizes[1]).pvalue for term in terms])
    expected = {term: each for term, each in zip(terms, p, strict=True) if each < 0.01}

    words = results.contrast("paper", limit=0).words
    assert dict(zip(words.term, words.p_adjusted, strict=True)) == pytest.approx(expected, rel=1e-6, abs=0)
    assert words.rows.tolist() == [uses[paper][term] for paper, term in zip(words.group, words.term, strict=True)]
    assert {"wonderful", "wonderful night", "state of joy"} <= set(words.term[words.group == HOSTILE])


def test_themes_and_tones_are_those_of_the_rows(results, counted):
    found = results.contrast("paper", ["Gazette", HOSTILE])
    own, others = (counted[counted.paper == paper] for paper in ("Gazette", HOSTILE))
    [group, _] = found.groups.itertuples()
    assert (group.rows, group.counted) == ((results.table("documents").paper == "Gazette").sum(), len(own))
    assert (group.tone, group.difference) == pytest.approx((own.tone.mean(), own.tone.mean() - others.tone.mean()))
    assert group.is_significant
    for row in found.themes.query("group == 'Gazette'").itertuples():
        rows = [(each.cluster == row.cluster).sum() for each in (own, others)]
        assert (row.rows, row.p) == pytest.approx((rows[0], g_test(rows[0], len(own), rows[1], len(others)).pvalue))
    assert found.themes.iloc[0].cluster == counted.cluster.iloc[0]
    for row in found.tone.query("group == 'Gazette' and p.notna()").itertuples():
        tones = [each.tone[each.cluster == row.cluster].astype(float) for each in (own, others)]
        assert row.p == pytest.approx(stats.ttest_ind(*tones, equal_var=False).pvalue)
    for row in found.examples.itertuples():
        assert row.term in wordings_of(row.text)
        assert row.text in counted.text[counted.paper == row.group].tolist()
    assert set(found.examples.group) == {"Gazette", HOSTILE}


@pytest.mark.parametrize("half", range(8))
def test_random_halves_do_not_differ(results, half):
    found = results.contrast(f"half{half}")
    assert found.words.empty
    assert not any(table.is_significant.any() for table in (found.groups, found.themes, found.tone))
    assert len(found.examples) > 6


def test_a_huge_corpus_has_its_words_sampled(results, monkeypatch):
    monkeypatch.setattr(distinctive, "MOST_WORDED_ROWS", 1_000)
    [word] = results.contrast("paper").words.query("term == 'wonderful'").itertuples()
    assert word.share == pytest.approx(0.3, abs=0.07)
    assert word.rows / word.share < 510


def test_periods_and_selections(results):
    dates = results.table("documents").date.dropna().astype(str)
    first, middle, last = dates.min(), *sorted(set(dates))[-2:]
    spans = results.contrast("date", [f"{first}..{middle}", last])
    assert spans.groups.rows.tolist() == [(dates <= middle).sum(), (dates == last).sum()]
    months = results.contrast("month", where="paper=Gazette").groups
    assert months.group.is_monotonic_increasing
    assert set(zip(months.group, months.rows, strict=True)) <= set(
        results.count(by="month", where="paper=Gazette")[["month", "rows"]].itertuples(index=False)
    )
    assert "12 largest of 13" in results.contrast("many").notices[0]


def test_the_command_prints_and_writes(results, headlines, tmp_path):
    out = results.snapshot.out
    printed = headlines("contrast", out, "--by", "paper", "--to", tmp_path / "page.html").out
    assert [part for part in ("covers more", "state of joy", "more negative") if part not in printed] == []
    page = (tmp_path / "page.html").read_text("utf-8")
    assert ("state of joy" in page, HOSTILE in page) == (True, False)
    answer = json.loads(
        headlines("contrast", out, "--by", "many", "v1", "v2", "--json", "--to", tmp_path / "a.csv").out
    )
    assert [group["group"] for group in answer["groups"]] == ["v1", "v2"]
    assert set(pd.read_csv(tmp_path / "a.csv").table) == {"groups", "themes", "tone", "examples"}


@pytest.mark.parametrize("texts", [["?", "!", "?"], ["Oil falls", "Gold rises", "Oil falls"]])
def test_a_few_undated_rows_with_no_clusters_or_tone_are_answered(texts, headlines, tmp_path):
    frame = pd.DataFrame({"text": texts, "paper": ["A", "B", "A"]})
    results = mining.run(frame, tmp_path / "out", only="ngrams", keep="paper", report=False)
    assert results.contrast("paper").groups[["rows", "counted"]].to_numpy().tolist() == [[2, 1], [1, 1]]
    assert results.count().rows.tolist() == [3]
    assert results.count(by="is_duplicate").rows.tolist() == [2, 1]
    for command in (["contrast", "--by", "paper"], ["count", "absent"], ["count", "--by=paper", "--where=paper=C"]):
        for name in ("page.html", "table.xlsx"):
            answer = headlines(command[0], tmp_path / "out", *command[1:], "--to", tmp_path / name)
            assert (answer.status, answer.err) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "paper", "Gazette"], "two groups or more"),
        (["--by", "paper", "--where", "paper=Gazette"], 'only the paper "Gazette"'),
        (["--by", "paper", "Gazette", "Times"], 'has the paper "Times". Choose from'),
        (["--by", "month", "2020", "2020-03"], "overlap"),
        (["--by", "many", *(f"v{number}" for number in range(13))], "at most 12"),
    ],
)
def test_mistakes_are_explained(results, headlines, arguments, message):
    answer = headlines("contrast", results.snapshot.out, *arguments)
    assert (answer.status, message in answer.err) == (2, True)
