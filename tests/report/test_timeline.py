from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.report.timeline import timeline_of_trends

START = date(2000, 1, 1)


def timeline(rows, days=None):
    """`rows` is periods by clusters."""
    rows = np.asarray(rows)
    periods, clusters = np.indices(rows.shape).reshape(2, -1)
    offsets = periods if days is None else np.asarray(days)[periods]
    columns = {
        "period": np.datetime64(START) + offsets,
        "cluster": clusters,
        "is_complete": np.ones(rows.size, bool),
        "rows": rows.ravel(),
        "vader_compound": pa.array(clusters / 10, mask=rows.ravel() == 0),
        "polarity": pa.nulls(rows.size, pa.float64()),
    }
    return timeline_of_trends(pa.table(columns), "day", "rows")


@given(st.lists(st.tuples(st.integers(50, 99), st.integers(0, 99)), min_size=2, max_size=30), st.integers(2, 30))
def test_joined_periods_equal_a_plain_loop(rows, most):
    joined = timeline(rows).within(most)
    step = joined.calendar.step
    groups = [rows[start : start + step] for start in range(0, len(rows), step)]
    assert len(groups) <= most
    assert joined.total("rows", 1).tolist() == [sum(second for _, second in group) for group in groups]
    assert joined.calendar.is_complete.tolist() == [len(group) == step for group in groups]
    means = [0.1 * sum(second for _, second in group) / sum(map(sum, group)) for group in groups]
    assert joined.mean("vader").tolist() == pytest.approx(np.where(joined.solid, means, np.nan).tolist(), nan_ok=True)


@pytest.mark.parametrize(("days", "clusters"), [(7_000, 2), (400, 500)])
def test_the_number_of_points_has_a_bound(days, clusters):
    bounded = timeline(np.ones((days, clusters), int))
    assert len(bounded.calendar.starts) <= min(750, 40_000 // clusters)
    assert bounded.total("rows").sum() == days * clusters


def test_a_stray_date_is_left_out_and_marked():
    calendar = timeline([[1], [500], [500]], days=[-9_000, 0, 1]).calendar
    assert calendar.starts == [START, START + timedelta(1)] and calendar.has_strays


def test_a_nearly_empty_period_gets_no_share():
    thin = timeline([[300, 100], [0, 1], [100, 300]])
    assert thin.share(1).tolist() == pytest.approx([0.25, np.nan, 0.75], nan_ok=True) and thin.caveat


def test_periods_that_the_table_skips_are_gaps():
    skipping = timeline([[100, 100], [100, 300]], days=[0, 3])
    assert skipping.share(1).tolist() == pytest.approx([0.5, np.nan, np.nan, 0.75], nan_ok=True)


def test_one_period_is_no_timeline():
    assert timeline([[5, 5]]) is None
