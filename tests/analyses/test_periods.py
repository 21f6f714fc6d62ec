from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.algorithms import periods

FREQUENCIES = {"day": "D", "week": "W-SUN", "month": "M", "year": "Y"}


def days(*written):
    return np.array(written, "datetime64[D]")


@given(st.dates(date(1700, 1, 1), date(2200, 1, 1)), st.sampled_from(list(FREQUENCIES)))
def test_periods_follow_the_calendar(day, unit):
    expected, first = pd.Period(day, FREQUENCIES[unit]), periods.period_of(days(day), unit)
    assert first.item() == expected.start_time.date()
    assert periods.last_days(first, unit).item() == expected.end_time.date()


@pytest.mark.parametrize(("span", "unit"), [(1, "day"), (45, "day"), (120, "week"), (365, "month"), (20_000, "year")])
def test_the_default_period_suits_the_span(span, unit):
    assert periods.suitable_unit(days("1990-01-01") + np.arange(span), np.ones(span, int)) == unit


def test_a_stray_date_neither_coarsens_the_period_nor_fills_the_calendar():
    seen = days("1970-01-01", "2024-03-01", "2024-03-03")
    assert periods.suitable_unit(seen, np.array([1, 500, 500])) == "day"
    assert periods.calendar(seen, "day").tolist() == days(*seen[:2], "2024-03-02", seen[2]).tolist()


@pytest.mark.parametrize(
    "strays", [["1970-01-01"] * 4, ["2023-06-01"], ["2204-03-02"], ["1900-01-01", "2014-03-05", "2042-01-01"], []]
)
def test_a_few_strays_among_twenty_rows_are_known(strays):
    seen = np.concatenate([days("2024-03-01") + np.arange(20), days(*strays)])
    rows = np.ones(len(seen), int)
    assert periods.are_strays(seen, rows).tolist() == [False] * 20 + [True] * len(strays)
    assert periods.suitable_unit(seen, rows) == "day"


@pytest.mark.parametrize(
    "seen",
    [
        days("1990-01-20") + 365 * np.arange(30),
        np.concatenate([days("2015-01-01") + np.arange(30), days("2024-01-01") + np.arange(300)]),
        days("2020-01-01", "2024-01-01"),
    ],
)
def test_sparse_or_distant_rows_are_not_strays(seen):
    assert not periods.are_strays(seen, np.ones(len(seen), int)).any()
