"""What every analysis must do, whatever it computes."""

import importlib.util

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import mining
import mining.pipeline
from mining.settings.job import ANALYSES
from tests.tables import assert_same_results

HAS_SPACY_MODEL = all(importlib.util.find_spec(name) for name in ("spacy", "en_core_web_sm"))
AVAILABLE = [name for name in ANALYSES if HAS_SPACY_MODEL or name not in ("entities", "pos")]
EVERYTHING = {"only": AVAILABLE, "clusters": 5, "keep": "outlet", "report": False}
ABOUT_ONE_UPDATE = ("drift",)


@pytest.fixture(scope="module")
def rows(demo_rows):
    """With a stretch of repeats and one of texts without words, so that small partitions have nothing to count."""
    rows = demo_rows.iloc[::4].reset_index(drop=True)
    rows.loc[200:330, "headline_text"] = rows.loc[5, "headline_text"]
    rows.loc[400:530, "headline_text"] = ["?" * (1 + i % 70) for i in range(131)]
    return rows


@pytest.fixture(scope="module")
def whole(rows, tmp_path_factory):
    return mining.run(rows, tmp_path_factory.mktemp("whole"), **EVERYTHING)


@pytest.mark.parametrize("partition_size", [61, 400])
def test_tables_do_not_depend_on_the_partitioning(rows, whole, tmp_path, partition_size):
    assert_same_results(mining.run(rows, tmp_path, partition_size=partition_size, **EVERYTHING), whole)


@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(cuts=st.sets(st.integers(120, 749), min_size=2, max_size=3), duplicates=st.sampled_from(["skip", "count"]))
def test_updates_equal_a_full_run_with_the_same_models(rows, tmp_path_factory, cuts, duplicates):
    folder = tmp_path_factory.mktemp("nights")
    bounds = [0, *sorted(cuts), len(rows)]
    for night in range(len(bounds) - 1):
        rows[bounds[night] : bounds[night + 1]].to_csv(folder / f"{night}.csv", index=False)
        updated = mining.update(folder / "*.csv", folder / "updated", duplicates=duplicates, **EVERYTHING)

    fit = mining.pipeline.fit

    def fit_then_take_the_stored_model(analysis, corpus):
        files = fit(analysis, corpus)
        analysis.model = corpus.workspace.models[analysis.name] = updated.snapshot.model(analysis.name)
        return files

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mining.pipeline, "fit", fit_then_take_the_stored_model)
        full = mining.run(folder / "*.csv", folder / "full", duplicates=duplicates, **EVERYTHING)
    assert updated.manifest["counts"] == full.manifest["counts"]
    assert_same_results(updated, full, but=ABOUT_ONE_UPDATE)


@pytest.mark.parametrize("analysis", AVAILABLE)
@pytest.mark.parametrize("texts", [["Oil price falls", "Team wins the final", "Oil price rises"], ["the", "?"]])
def test_each_runs_alone_on_a_few_undated_rows(analysis, texts, tmp_path):
    results = mining.run(pd.DataFrame({"text": texts}), tmp_path, only=analysis)
    assert results.table("documents").text.tolist() == texts
    assert (tmp_path / "report.html").stat().st_size > 0
