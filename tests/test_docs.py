"""The manual's snippets run, its links lead somewhere, and it names every command, setting, table and column.

`sh` and `python` blocks are run. `console` blocks need data that the tests lack, so their commands are only parsed.
"""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import mining
from mining.cli import COMMANDS, build_parser
from mining.collector.settings import CollectSettings
from mining.demo import generate
from mining.settings import Settings, all_settings, flag
from mining.settings.execution import Cluster
from tests.test_contract import AVAILABLE, HAS_SPACY_MODEL

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(block):
    lines = re.findall(r"^(?:\$ )?headlines (.*)", block.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def pages_with(languages):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, languages)], ids=lambda page: page.name
    )


def unnamed(names, *pages):
    text = "".join(page.read_text() for page in pages)
    return [name for name in names if not re.search(rf"`\[?{re.escape(name)}(?![\w-])", text)]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The folder that the manual assumes, and a copy to restore it from. Results know their inputs by path."""
    folder = tmp_path_factory.mktemp("docs")
    generate(2_000).drop_columns("theme").to_pandas().to_csv(folder / "headlines.csv", index=False)
    mining.run(folder / "headlines.csv", folder / "results", keep="outlet", clusters=8, report=False)
    return folder, shutil.copytree(folder, tmp_path_factory.mktemp("copy") / "docs")


@pytest.mark.system
@pages_with("sh|python")
def test_what_a_page_shows_runs(page, prepared, headlines, monkeypatch):
    if page.name == "entities.md" and not HAS_SPACY_MODEL:
        pytest.skip("spaCy's English model is not installed")
    folder, original = prepared
    shutil.rmtree(folder)
    monkeypatch.chdir(shutil.copytree(original, folder))
    names = {}
    for language, block in blocks(page, "sh|python"):
        if language == "python":
            exec(block, names)
            continue
        for command in commands(block):
            result = headlines(*command)
            assert result.status == 0, f"{command}\n{result.err}"


@pages_with("console")
def test_transcripts_use_options_that_exist(page):
    for _, block in blocks(page, "console"):
        for command in commands(block):
            assert build_parser(command[0]).parse_args(command).command == command[0]


@pages_with("toml")
def test_job_files_are_valid(page):
    for _, block in blocks(page, "toml"):
        job = tomllib.loads(block)
        if "collect" in job:
            assert CollectSettings.of(job["collect"]).to
        settings = {key: value for key, value in job.items() if key not in ("inputs", "out", "collect", "project")}
        assert len(Settings.of(settings).model_fields_set) >= len(settings)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"\]\(.*?\)|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_command_and_setting_is_listed():
    flags = [flag(name) for name in all_settings().model_fields if name != "cluster"]
    assert unnamed([*COMMANDS, *flags, "cluster"], DOCS / "settings.md") == []
    assert unnamed(Cluster.model_fields, DOCS / "deploying.md") == []
    assert unnamed(CollectSettings.model_fields, DOCS / "collecting.md") == []


def test_every_table_and_column_is_listed(demo_rows, tmp_path):
    settings = {"only": AVAILABLE, "categories": {"Crime": ["Police arrest suspect"]}, "clusters": "2..3"}
    results = mining.run(demo_rows[:300], tmp_path, keep="outlet", report=False, **settings)
    assert unnamed(results.tables, DOCS / "tables.md") == []
    columns = {column for table in results.tables for column in results.snapshot.schema(table).names}
    assert unnamed(sorted(columns), *DOCS.glob("*.md")) == []
