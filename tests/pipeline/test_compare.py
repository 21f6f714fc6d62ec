import json

import dask.dataframe as dd
import numpy as np
import pytest
from scipy.stats import t as student
from sklearn.metrics import adjusted_rand_score

import mining

VARIANTS = {"all terms": {}, "few terms": {"max_terms": 12}}


@pytest.fixture(scope="module")
def comparison(demo_rows):
    return mining.compare(demo_rows[:400], VARIANTS, label_column="theme", seeds=3, restarts=1)


def test_the_better_variant_shows_in_the_summary(comparison):
    means = comparison.summary.pivot(index="measure", columns="variant", values="mean")
    assert means["all terms"][["k", "nmi", "ari", "stability"]].tolist() == pytest.approx([5, 1, 1, 1], abs=0.02)
    assert means["few terms"]["nmi"] < 0.8
    assert means["few terms"]["unassigned_share"] > 0.1


def test_a_run_is_what_the_job_gives(comparison, demo_rows, tmp_path):
    results = mining.run(
        demo_rows[:400], tmp_path, only="clusters", report=False, clusters=5, restarts=1, seed=2, max_terms=12
    )
    expected = adjusted_rand_score(demo_rows["theme"][:400], results.table("documents")["cluster"])
    assert comparison.runs.set_index(["variant", "seed"])["ari"]["few terms", 2] == pytest.approx(expected)


def test_spread_and_welch_test_follow_their_formulas(demo_rows):
    rows = dd.from_pandas(demo_rows, npartitions=3)
    comparison = mining.compare(rows, ["clusters=8", "clusters=11"], seeds=3, sample=300, restarts=1)
    first, second = comparison.runs["wcss"].to_numpy().reshape(2, 3)
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / 3
    t = (first.mean() - second.mean()) / variances.sum() ** 0.5
    p_value = 2 * student.sf(abs(t), variances.sum() ** 2 / (variances**2 / 2).sum())
    assert comparison.rows == 300
    assert comparison.tests.set_index("measure").loc["wcss", ["t", "p_value"]].tolist() == pytest.approx([t, p_value])
    assert comparison.summary.query("measure == 'wcss'")["std"].tolist() == pytest.approx((3 * variances) ** 0.5)


def test_the_command_gives_strict_json(headlines, demo_csv):
    variants = ["--variant", "default", "--variant", "stop-words=none stemmer=lemma"]
    done = headlines("compare", demo_csv, *variants, "--seeds", 2, "--sample", 200, "--restarts", 1, "--json")
    answer = json.loads(done.out, parse_constant=pytest.fail)
    assert [run["variant"] for run in answer["runs"]] == ["default"] * 2 + ["stop-words=none stemmer=lemma"] * 2
    assert [answer["tests"][0][name] for name in ("measure", "difference", "p_value")] == ["k", 0, None]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "two or more"),
        (["--variant", "default"], "two or more"),
        (["--variant", "lemma"], "pairs such as"),
        (["--variant", "text-column=outlet"], 'cannot set "text-column"'),
        (["--variant", "stemmer=axe"], "stemmer"),
        (["--variant", "tf=log", "--seeds", 1], "--seeds"),
        (["--variant", "tf=log", "--label-column", "missing"], "missing"),
    ],
)
def test_bad_requests_are_refused(headlines, demo_csv, arguments, message):
    done = headlines("compare", demo_csv, "--variant", "default", *arguments)
    assert (done.status, message in done.err) == (2, True), done.err
