import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mining.algorithms.top import highest, places_in_group

SCORES = st.lists(st.integers(-3, 3))


@given(SCORES, st.integers(0, 8))
def test_highest_is_the_start_of_a_stable_sort(scores, count):
    expected = sorted(range(len(scores)), key=lambda position: -scores[position])[:count]
    assert highest(np.array(scores), count).tolist() == expected


@given(SCORES.map(sorted))
def test_places_count_the_equals_before(groups):
    assert places_in_group(np.array(groups)).tolist() == [groups[:i].count(group) for i, group in enumerate(groups)]
