"""Markup and template syntax in the corpus, in file names and in settings is shown as text."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.demo import generate
from mining.report import charts, summary_html, write_report
from tests.report.browsing import Reader
from tests.report.tagged import with_tags

IN_TEXT = "</script><img src=x onerror=alert(1)> <b>b</b> {{7*7}} %{x} &lt; <!-- -->"
NAME = "</script><b>%{y}{{1}}$ab$"
FILE = "<img src=x onerror=alert(2)>{{7}}.csv"


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")
    rows = generate(300, themes=3).to_pandas()
    rows = rows.assign(headline_text=IN_TEXT + " " + rows["headline_text"], **{NAME: IN_TEXT})
    rows.to_csv(folder / FILE, index=False)
    settings = {"clusters": 3, "cluster_names": {0: NAME, 1: NAME}, "keep": [NAME], "track": [NAME], "with_": "topics"}
    return with_tags(mining.run(folder / FILE, folder / "out", report=False, **settings).snapshot, NAME)


@pytest.fixture(scope="module")
def reader(browser, snapshot, tmp_path_factory):
    write_report(snapshot, "report.html")
    path = tmp_path_factory.mktemp("alone") / "report.html"
    path.write_bytes(snapshot.out.read_bytes("report.html"))
    reader = Reader(browser, path).unfold()
    yield reader
    reader.page.close()


def test_nothing_becomes_an_element_or_runs(reader):
    assert reader.problems == reader.undrawn() == []
    assert reader.page.locator("img, .chart a, .chart tspan[style*=bold], .text b, td b, h3 b").count() == 0


def test_the_page_shows_it_as_written(reader):
    page = reader.page
    assert FILE in page.text_content("header p")
    assert reader.rows("inputs")[0][0] == FILE
    assert page.text_content(".card[data-cluster='0'] h3") == f"0 · {NAME}"
    assert page.text_content("[data-control=cluster] [value='0']") == f"0 · {NAME}"
    assert all(text.startswith(IN_TEXT) for text in page.locator(".card li, .panel li.text").all_text_contents())
    assert reader.rows("kept_0")[0][0] == IN_TEXT
    assert page.locator("#entities .text mark").all_text_contents() == [f"{NAME}person", "Osloplace"]


def test_chart_labels_show_it_as_written(reader):
    for chart in ("themes", "cluster_similarity", "cluster_tree", "tone_by_cluster"):
        assert {f"0 · {NAME}", f"1 · {NAME}"} < set(reader.ticks(chart))
    assert reader.ticks("top_people") == reader.ticks("top_nouns") == [NAME]
    assert f"0 · {NAME}" in reader.page.locator("#chart-cluster_map .annotation text").all_text_contents()


@pytest.mark.parametrize(("chart", "expected"), [("cluster_map", IN_TEXT), ("top_people", NAME), ("tracked", NAME)])
def test_tooltips_show_it_as_written(reader, chart, expected):
    reader.point_at(chart, 0)
    assert expected in " ".join(reader.page.locator(f"#chart-{chart} .hovertext .line").all_text_contents())
    assert reader.problems == []


def test_entities_follow_the_chosen_cluster(reader):
    reader.choose("cluster", 0)
    assert reader.trace("top_people")["x"] == [4]
    assert reader.page.text_content("#chart-top_places .annotation") == "None to show"
    reader.choose("cluster", "")
    assert reader.ticks("top_places") == ["Oslo"]


def test_the_notebook_summary_is_escaped(snapshot):
    summary = summary_html(snapshot)
    assert "<img" not in summary and "</script" not in summary
    assert NAME in html.unescape(summary)


@given(st.text(st.sampled_from("<>&%${}#;abr/ 60")))
def test_plotly_is_given_nothing_to_interpret(text):
    assert not set(charts.plain(text)) & set("<>%$")
    assert html.unescape(charts.plain(text)) == text
    assert html.unescape(charts.tooltip(text).replace("<br>", "")).replace(" ", "") == text.replace(" ", "")
