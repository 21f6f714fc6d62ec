import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mining.analyses.clusters.lineage import Succession


def test_a_split_a_merge_and_a_newcomer():
    shared = np.array([[0, 60, 40, 0], [70, 0, 0, 0], [30, 0, 0, 2]])
    succession = Succession(np.array([4, 0, 7], np.int32), shared, shared.sum(axis=0) + np.array([0, 0, 0, 30]))
    ids = succession.new_ids(next_id=9)
    assert ids.tolist() == [0, 4, 9, 10]
    assert [tuple(event.values()) for event in succession.events(ids, refit=2).to_pylist()] == [
        (2, "continued", 0, 0, 70),
        (2, "continued", 4, 4, 60),
        (2, "new", None, 9, 40),
        (2, "split", 4, 9, 40),
        (2, "new", None, 10, 32),
        (2, "retired", 7, None, 32),
        (2, "merged", 7, 0, 30),
    ]


@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2, min_side=0), elements=st.integers(0, 50)))
def test_every_id_is_continued_new_or_retired_and_none_is_reused(shared):
    old_ids = np.arange(len(shared), dtype=np.int32) * 2  # the odd ones were retired earlier
    succession = Succession(old_ids, shared, shared.sum(axis=0) + 1)
    ids = succession.new_ids(next_id=100)
    events = succession.events(ids, refit=1).to_pandas()
    assert len(set(ids)) == len(ids)
    assert all(cluster in old_ids or cluster >= 100 for cluster in ids)
    assert sorted(events[events.event.isin(["continued", "new"])].cluster) == sorted(ids)
    assert sorted(events[events.event.isin(["continued", "retired"])].previous_cluster) == sorted(old_ids)
