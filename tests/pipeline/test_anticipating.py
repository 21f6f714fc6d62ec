"""Work done ahead, beside the fits, must leave no trace in the results."""

import threading
from contextlib import nullcontext

import pandas as pd
import pytest

import mining
from mining import pipeline
from mining.analyses.clusters import Clusters
from mining.pipeline.anticipating import _SpareThread


def mine(source, out):
    results = mining.run(source, out, only="clusters,ngrams,sentiment", partition_size=1_000, report=False)
    return {name: results.table(name) for name in results.tables}, results.manifest["file_rows"]


@pytest.fixture(scope="module")
def unanticipated(demo_csv, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "anticipating", lambda *_: nullcontext())
        return mine(demo_csv, tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("last_pass", ["send ngrams", "count ngrams", "spell ngrams", "index words", "score sentiment"])
def test_it_may_be_cut_short_within_any_pass(last_pass, unanticipated, demo_csv, tmp_path, monkeypatch):
    reached, compute, fit = threading.Event(), _SpareThread._compute, Clusters.fit

    def compute_one_then_stop(spare, wanted, counted, label):
        if label == last_pass:
            compute(spare, counted[:1], counted[:1], label)
            spare.is_over.set()
            reached.set()
        return compute(spare, wanted, counted, label)

    monkeypatch.setattr(_SpareThread, "_compute", compute_one_then_stop)
    monkeypatch.setattr(Clusters, "fit", lambda *arguments: reached.wait(60) and fit(*arguments))
    tables, file_rows = mine(demo_csv, tmp_path)
    assert file_rows == unanticipated[1]
    for name, table in unanticipated[0].items():
        pd.testing.assert_frame_equal(tables[name], table)
