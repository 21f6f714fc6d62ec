"""Results that a release wrote: made-up headlines, with every analysis, as a run and an update."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mining
from mining.demo import generate
from tests.services import NO_SPACY_MODEL

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(RELEASED.glob("format-*.zip")), ids=lambda path: path.stem)
def out(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "results")
    return tmp_path / "results"


def test_every_table_opens_whole(out):
    listed = json.loads((out / "commits" / "000002.json").read_text())["tables"]
    results = mining.open(out)
    assert results.tables == sorted(listed)
    for name, files in listed.items():
        stored = pd.concat([pd.read_parquet(out / file) for file in files], ignore_index=True)
        pd.testing.assert_frame_equal(results.table(name), stored)
    assert len(results.documents) == 400


def test_they_can_be_searched_and_reported(out, headlines):
    text = mining.open(out).table("documents").text.iloc[-1]
    assert mining.open(out).similar(text).score.iloc[0] == pytest.approx(1)
    assert headlines("report", out).status == 0
    assert mining.open(out).table("clusters").label[0] in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize("refit", [False, True])
def test_an_update_adds_to_them_as_to_new_results(out, refit, tmp_path):
    pytest.importorskip("en_core_web_sm", reason=NO_SPACY_MODEL)
    stored = mining.open(out).table("documents", ["date", "text"])
    new = generate(100, seed=1).select(["publish_date", "headline_text"]).to_pandas()
    night = [new, stored.tail(20)]
    updated = mining.update(night, out, refit=refit)
    fresh = mining.run([stored, *night], tmp_path / "fresh", only="ngrams", report=False)
    assert updated.manifest["counts"] == fresh.manifest["counts"]
    pd.testing.assert_frame_equal(updated.table("ngrams"), fresh.table("ngrams"))


def test_a_kept_column_whose_name_an_analysis_has_taken_since_moves_aside(tmp_path):
    out, night = tmp_path / "results", tmp_path / "night.csv"
    shutil.unpack_archive(RELEASED / "format-1.zip", out)
    manifest = json.loads((out / "commits" / "000002.json").read_text())
    manifest["settings"] |= {"only": ["clusters", "sentiment"], "with_": [], "keep": ["tone"]}
    for path in (out / name for name in manifest["tables"]["documents"]):
        rows = pq.read_table(path)
        pq.write_table(rows.append_column("tone", pa.repeat("grave", len(rows))), path)
    (out / "commits" / "000002.json").write_text(json.dumps(manifest))
    night.write_text("date,headline,tone\n2024-01-02,Floods kill three,light\n")
    documents = mining.update(night, out, keep="tone").table("documents")
    assert documents["tone_"].tolist() == ["grave"] * 400 + ["light"]
    assert documents["tone"].iloc[-1] < 0


def test_format_1_keeps_its_rows_and_models_and_learns_how_each_file_was_read(tmp_path):
    out, night = tmp_path / "results", tmp_path / "night.csv"
    shutil.unpack_archive(RELEASED / "format-1.zip", out)
    night.write_text("date,headline,Outlet\n")
    # As that release would have left it with --keep Outlet, and after an --encoding that then held for every night.
    manifest = json.loads((out / "commits" / "000002.json").read_text())
    manifest["settings"] |= {"encoding": "latin-1", "only": ["clusters", "ngrams"], "with_": []}
    manifest["settings"]["keep"] = ["Outlet"]
    for path in (out / name for name in manifest["tables"]["documents"]):
        rows = pq.read_table(path)
        pq.write_table(rows.append_column("Outlet", pa.repeat("wire", len(rows))), path)
    (out / "commits" / "000002.json").write_text(json.dumps(manifest))
    before = mining.open(out).table("documents", ["source", "row", "date", "text", "is_duplicate", "cluster"])
    assert not mining.update(night, out).published

    night.write_text("date,headline,Outlet\n2024-01-02,Zürich votes,wire\n", "utf-8")
    results = mining.update(night, out, report=False)
    after = results.table("documents", list(before.columns))
    pd.testing.assert_frame_equal(after[:400], before)
    assert after.text[400] == "Zürich votes"
    assert results.table("documents").filter(regex="(?i)outlet").to_dict("list") == {"outlet": ["wire"] * 401}
    assert results.manifest["format_version"] == 2
    assert results.manifest["models"]["clusters"] == manifest["models"]["clusters"]
    assert [each["options"].get("encoding") for each in results.manifest["inputs"]] == [None, "latin-1", None]
