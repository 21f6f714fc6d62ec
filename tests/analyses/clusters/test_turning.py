import shutil

import pytest

import mining
from tests.report.browsing import Reader, chromium


@pytest.fixture
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH: run .ci/browser")
    with chromium() as browser:
        yield browser


def test_the_map_turns_by_dragging_and_by_keys_and_turns_back(browser, demo_rows, tmp_path):
    results = mining.run(demo_rows[:300], tmp_path, only="clusters", clusters=5)
    reader = Reader(browser, tmp_path / "report.html").settle()
    chart, flat = reader.page.locator("#chart-cluster_map"), reader.trace("cluster_map")["x"]

    def until(is_flat):
        is_same = "Math.abs(document.getElementById('chart-cluster_map').data[0].x[0] - x) < 1e-9"
        reader.page.wait_for_function(f"([x, wanted]) => ({is_same}) === wanted", arg=[flat[0], is_flat])

    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    reader.page.mouse.move(box["x"] + 50, box["y"] + 50)
    reader.page.mouse.down()
    reader.page.mouse.move(box["x"] + 50 + 196, box["y"] + 50)  # a quarter turn
    reader.page.mouse.up()
    until(is_flat=False)
    depths = results.table("cluster_map").query("kind == 'document'")["z"]
    assert reader.trace("cluster_map")["x"] == pytest.approx(depths.tolist(), abs=0.02)
    chart.press("Home")
    until(is_flat=True)
    chart.press("ArrowLeft")
    until(is_flat=False)
    assert reader.problems == []
