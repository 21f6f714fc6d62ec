"""The example plug-in, found through the entry point that its own pyproject.toml declares."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import mining
from mining import registry, settings
from mining.testing import CHECKS, assert_same_results

PLUGIN = Path(__file__).parents[1] / "jobs" / "questions-plugin"
JOB = {"only": "clusters,questions", "clusters": 3}


def forget_declarations():
    registry.declared.cache_clear()
    settings.all_settings.cache_clear()


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Puts on the path what pip would, for this process and its children."""

    def install(points=None):
        declared = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]["entry-points"]
        [(group, own)] = declared.items()
        info = tmp_path_factory.mktemp("site") / "headline_questions-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: headline-questions\nVersion: 1.0\n")
        lines = [f"{name} = {target}" for name, target in (points or own).items()]
        (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))
        for folder in (info.parent, PLUGIN):
            monkeypatch.syspath_prepend(folder)
            monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        forget_declarations()

    yield install
    monkeypatch.undo()
    forget_declarations()


@pytest.fixture
def rows(demo_rows):
    rows = demo_rows[:400].drop_duplicates("headline_text").reset_index(drop=True)
    rows.loc[::7, "headline_text"] += "?"
    rows.loc[1::50, "headline_text"] += "!"
    return rows


@pytest.mark.parametrize("check", CHECKS)
def test_it_keeps_the_contract(install, check, tmp_path):
    install()
    check(tmp_path, only="questions")


@pytest.mark.system
def test_it_runs_on_threads_and_workers_in_an_update_and_in_the_report(install, rows, tmp_path):
    install()
    for place, workers in (("threads", 0), ("workers", 2)):
        mining.run(rows[:300], tmp_path / place, workers=workers, partition_size=200, **JOB)
        results = mining.update(rows[300:], tmp_path / place)
    assert_same_results(results, mining.open(tmp_path / "threads"))
    documents, asks = results.table("documents"), rows["headline_text"].str.endswith("?")
    assert documents["is_question"].tolist() == asks.tolist()
    by_cluster = documents.groupby("cluster")["is_question"].sum().to_dict()
    assert results.table("questions").set_index("cluster")["questions"].to_dict() == by_cluster
    assert f"In all, {asks.sum()} headlines ask a question." in (tmp_path / "workers" / "report.html").read_text()


def test_its_setting_is_a_flag_and_its_results_outlast_it(install, rows, headlines, tmp_path):
    without_it = dict(os.environ)
    install()
    rows.to_csv(tmp_path / "in.csv", index=False)
    assert (
        headlines(
            "run", tmp_path / "in.csv", "--out", tmp_path / "a", "--only", "questions", "--question-mark", "!"
        ).status
        == 0
    )
    assert mining.open(tmp_path / "a").table("questions")["questions"].sum() == len(rows[1::50])
    assert "question_mark" not in mining.run(rows, tmp_path / "b", only="ngrams").manifest["settings"]
    search = [sys.executable, "-m", "mining", "search", tmp_path / "a", rows["headline_text"][0]]
    assert rows["headline_text"][0][:20] in subprocess.check_output(search, env=without_it, text=True)


@pytest.mark.parametrize(
    ("target", "message"),
    [("no_such_package:DECLARATION", "cannot be loaded"), ("mining.analyses.ngrams:DECLARATION", "which is taken")],
)
def test_a_broken_plugin_is_named(install, headlines, target, message):
    install({"broken": target})
    failed = headlines("run", "--help")
    assert (failed.status, target in failed.err, message in failed.err) == (2, True, True)
