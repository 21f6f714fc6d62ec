"""Every file in jobs/ runs."""

import runpy
import shutil
from pathlib import Path

import pytest

import mining

JOBS = Path(__file__).parents[1] / "jobs"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_million_headlines(headlines, demo_csv):
    shutil.copy(demo_csv, "abcnews-date-text.csv")
    assert headlines("run", "--job", JOBS / "million-headlines.toml").status == 0
    assert len(mining.open("results").table("clusters")) == 20


def test_nightly(headlines, demo_rows):
    Path("incoming").mkdir()
    for night, rows in enumerate([demo_rows[:900], demo_rows[900:1000]]):
        rows.to_csv(f"incoming/{night}.csv", index=False)
        assert headlines("update", "--job", JOBS / "nightly.toml").status == 0
    assert mining.open("nightly-results").manifest["counts"]["documents"] == 1000


def test_gloomiest_clusters(demo_csv, capsys):
    runpy.run_path(JOBS / "gloomiest_clusters.py")["main"](demo_csv, "out")
    moods = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[1:]]
    expected = mining.open("out").table("documents").query("cluster >= 0").groupby("cluster").vader_compound.mean()
    assert moods == pytest.approx(sorted(expected), abs=1e-5)
