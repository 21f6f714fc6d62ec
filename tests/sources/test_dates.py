import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.errors import InputError
from mining.sources import settle_dates
from mining.sources.dates import read_dates

SPELLINGS = [
    *("17Jul2020", "17JUL2020:10:30:00", "17/Jul/2020:23:00:00 -0800", "Friday 17 July 2020 10.30 BST"),
    *("20200717", "20200717.0", "20200717T060000Z", "20200717235959", "2020-07-17", "2020/7/17", "2020年7月17日"),
    *("2020-07-17T23:59:59.123-08:00", "2020-07-17 00:00:01+1100", "Fri, 17 Jul 2020 23:26:05 -0500"),
    *("July 17, 2020", " Jul. 17th, 2020 at 5 p.m.", "17-Jul-20", " 7:51  PM ET Fri, 17 July 2020", "Jul 17 2020"),
    *("Fri Jul 17 20:19:24 +0000 2020", "1595030399", "1595030399999", "1595030399.5", "44029", "17\xa0July\xa02020"),
]


def days(values):
    return [day and day.isoformat() for day in read_dates(pa.array(values), "date").month_first.to_pylist()]


def settle(stored=None, order=None, **files):
    evidence = {name: read_dates(pa.array(values), "date").evidence for name, values in files.items()}
    return settle_dates(evidence, order, stored or {})


@pytest.mark.parametrize("value", SPELLINGS)
def test_a_date_is_the_day_as_written(value):
    assert days([value, None, ""]) == ["2020-07-17", None, None]


@pytest.mark.parametrize(
    "value",
    [
        *("Ter, 3 Dez 2019 19:42:40 -0300", "3 de diciembre de 2019", "mar, 03 dic 2019 08:00:00 +0100"),
        *("Dienstag, 3. Dezember 2019, 14.30 Uhr", "mardi 3 décembre 2019 à 14h30", "3 decembre 2019"),
        *("martedì 3 dicembre 2019 ore 9.15", "3 grudnia 2019", "3 декабря 2019 г.", "3. joulukuuta 2019"),
        *("2019. december 3.", "3 Δεκεμβρίου 2019", "3 Aralık 2019"),
    ],
)
def test_months_in_other_languages(value):
    assert days([value]) == ["2019-12-03"]


def test_spellings_may_be_mixed():
    assert set(days(SPELLINGS)) == {"2020-07-17"}


@pytest.mark.parametrize(
    "value",
    ["4 hours ago", "1 year 11 months ago", "July 2020", "2020", "20201345", "2020-02-30", "10:30", "2099010112", "²"],
)
def test_what_names_no_day_is_unreadable(value):
    dates = read_dates(pa.array([value, "NA"]), "date")
    assert (dates.month_first.null_count, dates.evidence.unreadable) == (2, 1)


@given(
    st.datetimes(datetime.datetime(1975, 1, 1), datetime.datetime(2025, 12, 31)),
    st.sampled_from(
        [
            "%Y%m%d",
            "%d-%b-%y",
            "%B %d, %Y %I:%M %p",
            "%a, %d %b %Y %T GMT",
            "%FT%T+05:30",
            "%m/%d/%Y %R",
            "%d%b%Y",
            "%d%b%Y:%R",
        ]
    ),
)
def test_formatted_times_round_trip(moment, pattern):
    assert days([moment.strftime(pattern)]) == [moment.date().isoformat()]


def test_the_order_is_settled_for_the_whole_file(load, save):
    loaded = load(save("date,title\n" + "01/02/2024,a\n" * 3 + "13/02/2024,b\nsoon,c\n,d\n"))
    assert (loaded.dates, loaded.unreadable) == (["2024-02-01"] * 3 + ["2024-02-13", None, None], 1)


def test_other_files_and_earlier_runs_settle_a_layout():
    assert settle(a=["01/02/2024"], b=["13/02/2024"]) == {"a", "b"}
    stored = {"date N/N/YYYY": "day-first"}
    assert settle(stored, c=["03/04/2024"]) == {"c"}
    assert settle(stored, "month-first", c=["03/04/2024"]) == set()


@pytest.mark.parametrize(
    "files",
    [
        {"a": ["01/02/2024"]},
        {"a": ["01/02/2024"], "other_layout": ["13.02.2024"]},
        {"a": ["01/02/2024"], "b": ["13/02/2024"], "c": ["02/13/2024"]},
        {"both": ["13/02/2024", "02/13/2024"]},
        {"year_first": ["21-03-02", "21-03-04", "21-03-05"]},
    ],
)
def test_an_unsettled_order_asks(files):
    with pytest.raises(InputError, match="--date-order"):
        settle(**files)


def test_the_option_yields_to_proof_but_not_to_a_slip():
    slip = ["01/02/2024"] * 99 + ["13/02/2024"]
    assert settle(order="month-first", slip=slip, proof=["01/02/2024", "13/02/2024"]) == {"proof"}


def test_mostly_unreadable_dates_stop_the_run_and_name_the_way_on(load, save):
    path = save("date,title\n4 hours ago,a\nyesterday,b\n20200113,c\n")
    with pytest.raises(InputError, match=r'"4 hours ago".*--date-column none'):
        load(path)
    assert load(path, date_column="none").dates == [None] * 3
