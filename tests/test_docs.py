"""The commands and snippets that the docs show do run, and the docs name every setting and table."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import mining
from mining.demo import generate
from mining.settings import all_settings, flag
from tests.test_contract import AVAILABLE, HAS_SPACY_MODEL

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The folder that the docs assume."""
    folder = tmp_path_factory.mktemp("docs")
    generate(2_000).drop_columns("theme").to_pandas().to_csv(folder / "headlines.csv", index=False)
    shutil.copytree(ROOT / "jobs", folder / "jobs")
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    mining.run(folder / "headlines.csv", folder / "results", keep="outlet")
    return folder, shutil.copytree(folder, tmp_path_factory.mktemp("copy") / "docs")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_shows_runs(page, prepared, headlines, monkeypatch):
    if page.name == "entities.md" and not HAS_SPACY_MODEL:
        pytest.skip("spaCy's English model is not installed")
    folder, original = prepared
    shutil.rmtree(folder)
    monkeypatch.chdir(shutil.copytree(original, folder))
    names = {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(block, names)
            continue
        for line in block.replace("\\\n", "").splitlines():
            if line.startswith("headlines "):
                result = headlines(*shlex.split(line, comments=True)[1:])
                assert result.status == 0, f"{line}\n{result.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_listed():
    page = (ROOT / "docs" / "settings.md").read_text()
    assert [
        name for name in all_settings().model_fields if f"`{flag(name)}" not in page and f"`[{name}]`" not in page
    ] == []


def test_every_table_is_listed(demo_rows, tmp_path):
    results = mining.run(demo_rows[:300], tmp_path, only=AVAILABLE, clusters="2..3", keep="outlet", report=False)
    page = (ROOT / "docs" / "tables.md").read_text()
    assert [name for name in results.tables if f"`{name}`" not in page] == []
