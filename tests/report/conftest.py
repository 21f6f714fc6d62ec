import shutil

import pytest

import mining
from mining.demo import generate
from tests.report.browsing import Reader, chromium, report_of


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, which other modules' tests must not meet."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH: run .ci/browser")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def results(tmp_path_factory):
    """A run with every analysis that needs no language model."""
    rows, out = generate(6_000, themes=5).to_pandas(), tmp_path_factory.mktemp("results")
    return mining.run(rows, out, clusters="4..6", with_="topics,near-duplicates", keep="outlet", track="election")


@pytest.fixture(scope="module")
def opened(browser, results):
    reader = Reader(browser, report_of(results)).unfold()
    yield reader
    reader.page.close()


@pytest.fixture
def reader(opened):
    yield opened
    if opened.chosen():
        opened.choose("cluster", "")
    assert opened.problems == []
