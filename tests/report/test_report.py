"""What the page holds for each kind of run, and what it reads to get there."""

import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import mining
from mining.report import figures, summary_html, write_report
from mining.report.sections import build_sections
from mining.report.stored import Stored
from mining.store.folder import Folder
from tests.services import NO_SPACY_MODEL


def sections_of(results):
    return {section.name: section for section in build_sections(Stored(results.snapshot))}


def block_of(section, name):
    return next(block for block in section.blocks if getattr(block, "name", "") == name)


def specs_of(results):
    """Parsed as a browser would, which knows no NaN."""
    page = results.snapshot.out.read_bytes("report.html").decode()
    found = re.findall(r'id="chart-(\w+)".*\n\s*<script type="application/json">(.*)</script>', page)
    return {name: json.loads(spec, parse_constant=pytest.fail) for name, spec in found}


def test_it_reads_no_table_that_grows(results, monkeypatch):
    opened, really_open = [], Folder.open
    monkeypatch.setattr(Folder, "open", lambda out, name, **how: opened.append(name) or really_open(out, name, **how))
    write_report(results.snapshot, "again.html")
    assert opened and not set(opened) & set(results.snapshot.manifest.file_rows)


def test_the_command_writes_the_same_page_and_leaves_published_files_alone(results, headlines):
    out = Path(results.snapshot.out.url)
    published = {name: (out / name).stat().st_mtime_ns for name in results.snapshot.manifest.files()}
    (out / "report.html").unlink()
    assert json.loads(headlines("report", out, "--json").out) == {"report": f"{out}/report.html", "commit": 1}
    assert (out / "report.html").read_bytes() == (out / results.manifest["report"]).read_bytes()
    assert published == {name: (out / name).stat().st_mtime_ns for name in published}


def test_the_command_needs_results(headlines, tmp_path):
    answer = headlines("report", tmp_path)
    assert answer.status == 2 and "no results there" in answer.err


def test_a_notebook_gets_the_same_figures_and_a_summary(results):
    drawn, specs = figures(results.snapshot), specs_of(results)
    assert drawn.keys() == specs.keys()
    for name, figure in drawn.items():
        assert json.loads(figure.to_json())["data"][0]["y"] == specs[name]["data"][0]["y"]
    sweep = results.table("cluster_sweep")
    assert drawn["sweep_wcss"].layout.shapes[0].x0 == sweep["k"][sweep["chosen"]].item()
    summary = html.unescape(summary_html(results.snapshot))
    assert "6,000 headlines" in summary and all(label in summary for label in results.table("clusters")["label"])


@pytest.mark.parametrize(
    ("only", "section"),
    [
        ("clusters", "clusters"),
        ("ngrams", "words"),
        ("stats", "words"),
        ("sentiment", "sentiment"),
        ("trends", "trends"),
        ("topics", "topics"),
        ("near-duplicates", "repeats"),
    ],
)
def test_a_section_appears_only_if_its_analysis_ran(demo_rows, tmp_path, only, section):
    results = mining.run(demo_rows[::6], tmp_path, only=only)
    sections = sections_of(results)
    assert [name for name in sections if name != "outlets"] == ["overview", section, "method"]
    absent = next(line for line in sections["method"].findings if "not run" in line)
    assert "entities" in absent and only not in absent
    if only in ("sentiment", "trends"):
        assert sum(specs_of(results)["volume"]["data"][0]["y"]) == 500


@pytest.mark.parametrize(
    "texts",
    [["rain"], ["the", "of the"], ["!!!", "?"], ["storm hits town"] * 3, ["storm hits town", "bank cuts rates"]],
)
def test_the_smallest_corpora_get_a_page(tmp_path, texts):
    rows = pd.DataFrame({"text": texts, "date": ["2020-01-01", "2020-01-03", None][: len(texts)]})
    results = mining.run(rows, tmp_path, with_="topics,near-duplicates")
    assert figures(results.snapshot).keys() == specs_of(results).keys()
    assert all(section.findings or section.blocks for section in sections_of(results).values())


@pytest.mark.parametrize("only", ["clusters,ngrams,sentiment,stats,trends,topics,near-duplicates,stories", "sentiment"])
def test_results_with_every_row_forgotten_get_a_page(demo_csv, tmp_path, only):
    mining.run(demo_csv, tmp_path, only=only, categories={"crime": ["police"]}, report=False)
    emptied = mining.forget(tmp_path, demo_csv, report=True)
    assert sections_of(emptied)["overview"].findings == ["These results hold no rows."]
    assert figures(emptied.snapshot).keys() == specs_of(emptied).keys()


def test_an_undated_corpus_says_why_nothing_is_over_time(demo_rows, tmp_path):
    sections = sections_of(mining.run(demo_rows[["headline_text"]][:200], tmp_path))
    assert "trends" not in sections
    assert sections["overview"].findings == ["The headlines have no dates, so nothing is shown over time."]


def test_rows_are_accounted_for_with_reasons_and_without_local_paths(tmp_path):
    (tmp_path / "news.csv").write_text("date,text\n2020-01-01,rain\n2020-01-01,rain\n,sun\n2020-01-02,a,b,c\n")
    results = mining.run(tmp_path / "news.csv", tmp_path / "out", only="ngrams", max_rejected=0.5)
    method = sections_of(results)["method"]
    assert [row.cells[1] for row in block_of(method, "counts").rows] == [4, 3, 1, 1, 0, 0, 0, 1]
    assert [row.cells for row in block_of(method, "rejects").rows] == [[results.table("rejects")["reason"].item(), 1]]
    assert str(tmp_path) not in (tmp_path / "out" / "report.html").read_text()


def test_what_is_new_comes_first_after_an_update_and_a_refit(demo_rows, tmp_path, headlines):
    before = mining.run(demo_rows[:900], tmp_path, clusters=4, report=False).table("clusters").set_index("cluster")
    results = mining.update(demo_rows[900:1000], tmp_path)
    news = next(iter(sections_of(results).values()))
    gains = results.table("clusters").set_index("cluster")["size"] - before["size"]
    bars = block_of(news, "gains").data[0]
    assert news.findings[0].startswith("This update added 100 headlines")
    assert dict(zip(bars["customdata"], bars["x"], strict=True)) == gains[gains > 0].to_dict()

    assert headlines("prune", tmp_path, "--keep", 1).status == headlines("report", tmp_path).status == 0
    assert block_of(sections_of(results)["new"], "gains").data[0] == bars

    refitted = mining.update(demo_rows[1000:1100], tmp_path, refit=True, clusters=2)
    news = sections_of(refitted)["new"]
    bars, events = block_of(news, "gains").data[0], [row.cells for row in block_of(news, "lineage").rows]
    assert news.findings[0].startswith("This refit added 100 headlines, dated ")
    gains = refitted.table("documents")["cluster"].tail(100).value_counts()
    assert dict(zip(bars["customdata"], bars["x"], strict=True)) == gains.to_dict()
    assert len(events) == len(refitted.table("lineage"))
    assert {was for _, was, *_ in events if was} == {f"{each} · {label}" for each, label in before["label"].items()}
    assert events[0][0] == "Retired" and events[0][-1] == "it held"
    for event, was, now, *_ in events:
        if event in ("Continued", "Renamed"):
            assert (event == "Continued") == (was == now.name)

    assert headlines("prune", tmp_path, "--keep", 1).status == 0
    assert "pruned" in block_of(sections_of(refitted)["new"], "lineage").note


def test_names_and_tags_equal_the_tables_and_a_sample_is_said_to_be_one(demo_rows, tmp_path):
    pytest.importorskip("en_core_web_sm", reason=NO_SPACY_MODEL)
    results = mining.run(demo_rows[:200], tmp_path, only="entities,pos", tag_sample=0.5)
    sections, specs = sections_of(results), specs_of(results)
    places = results.table("entities").query("kind == 'place'")[:15]
    assert specs["top_places"]["data"][0]["x"] == places["count"].tolist()
    assert specs["pos_tags"]["data"][0]["x"] == results.table("pos_tags")["count"].tolist()
    assert all("sample of 50.0%" in sections[name].findings[-1] for name in ("entities", "grammar"))

    quotes = next(block for block in sections["entities"].blocks if block.title == "Examples").quotes
    for quote, row in zip(quotes, results.table("entity_examples")[:8].itertuples(), strict=True):
        assert "".join(piece.text for piece in quote.pieces) == row.text
        names = [row.text[start:end] for start, end in zip(row.starts, row.ends, strict=True)]
        assert [piece.text for piece in quote.pieces if piece.tag] == names


def test_a_peak_in_a_span_of_periods_is_not_dated_to_the_first_of_them(tmp_path):
    years = range(1800, 2000)
    texts = [f"{'wheat harvest fails' if year < 1900 else 'airline strike ends'} in {year}" for year in years]
    rows = pd.DataFrame({"date": [f"{year}-06-01" for year in years], "text": texts})
    cards = sections_of(mining.run(rows, tmp_path, clusters=2))["clusters"].blocks[0].cards
    assert len(cards) == 2 and all(re.fullmatch(r"highest share from \d{4}", card.trend.caption) for card in cards)
