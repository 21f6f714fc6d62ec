"""What every analysis must do, whatever it computes."""

import importlib.util

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from mining import registry, testing

HAS_SPACY_MODEL = all(importlib.util.find_spec(name) for name in ("spacy", "en_core_web_sm"))
_APART = ("categories", *([] if HAS_SPACY_MODEL else ["entities", "pos"]))  # categories need a table
AVAILABLE = [name for name in registry.analyses() if name not in _APART]
EVERYTHING = {"only": AVAILABLE, "clusters": 5, "keep": "outlet"}


def test_tables_do_not_depend_on_the_partitioning(tmp_path):
    testing.check_partitioning(tmp_path, **EVERYTHING)


@pytest.mark.system
@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(cuts=st.sets(st.integers(120, 749), min_size=2, max_size=3), duplicates=st.sampled_from(["skip", "count"]))
def test_updates_equal_a_full_run_with_the_same_models(tmp_path_factory, cuts, duplicates):
    testing.check_updates(tmp_path_factory.mktemp("nights"), sorted(cuts), duplicates=duplicates, **EVERYTHING)


@pytest.mark.parametrize("analysis", AVAILABLE)
def test_each_runs_alone_on_a_few_undated_rows(analysis, tmp_path):
    testing.check_small_inputs(tmp_path, only=analysis)
