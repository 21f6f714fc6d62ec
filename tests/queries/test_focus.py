"""A focus against a run on the same rows."""

import json
import shutil

import pandas as pd
import pytest

import mining
from tests.store.test_released import RELEASED

LIGHT = {"only": "ngrams,sentiment", "report": False}
ROWS = ["source", "row", "date", "text", "outlet", "theme"]
WANTED = {"match": "police OR price* OR win", "where": "outlet~paper"}


@pytest.fixture
def nights(demo_rows, tmp_path):
    paths = [tmp_path / f"night-{night}.csv" for night in range(3)]
    for night, path in enumerate(paths):
        demo_rows[night::3].to_csv(path, index=False)
    return paths


@pytest.fixture(scope="module")
def parent(demo_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("focus")
    demo_rows.to_csv(folder / "news.csv", index=False)
    settings = {"only": "clusters", "clusters": 5, "keep": "theme", "add_stop_words": "police", "partition_size": 700}
    results = mining.run(folder / "news.csv", folder / "whole", report=False, **settings)
    (folder / "news.csv").unlink()
    return results


def assert_is_the_selection(focus, parent, tmp_path, **selection):
    rows = parent.table("documents", ROWS, **selection)
    pd.testing.assert_frame_equal(focus.table("documents", ROWS), rows)
    alone = mining.run(rows[["date", "text"]], tmp_path / "alone", replace=True, **LIGHT)
    assert focus.manifest["counts"] == alone.manifest["counts"]
    assert focus.table("documents").tone.tolist() == alone.table("documents").tone.tolist()
    pd.testing.assert_frame_equal(focus.table("ngrams"), alone.table("ngrams"))
    days = parent.count(by="day", **selection).query("total > 0")
    assert (
        focus.table("parent_volume")[["rows", "parent_rows"]].values.tolist() == days[["rows", "total"]].values.tolist()
    )


def test_a_cluster_gives_sub_themes_and_a_report(parent, headlines, tmp_path):
    out = tmp_path / "inside"
    answer = headlines("focus", parent.snapshot.out, "--cluster", 1, "--out", out, "--clusters", 3, "--json")
    assert json.loads(answer.out)["focus"]["selection"] == {"cluster": [1]}
    focus, members = mining.open(out), parent.table("documents", ROWS, cluster=1)
    pd.testing.assert_frame_equal(focus.table("documents", ROWS), members)
    assert len(focus.table("clusters")) == 3
    assert focus.manifest["settings"]["add_stop_words"] == ["police"]
    page = (out / "report.html").read_text("utf-8")
    assert "the rows of “whole” in cluster 1" in page
    assert f"{len(members):,} of its 3,000 rows" in page
    months = parent.count(by="month", cluster=1)
    assert list(focus.figures()["parent_share"].data[0].y) == pytest.approx(months.share.tolist(), abs=1e-6)
    label = parent.table("clusters").set_index("cluster").label[1]
    assert f"in cluster 1 ({label})" in headlines("show", out).out


def test_updates_follow_the_parent_through_nights_and_a_forget(nights, tmp_path):
    whole, out = tmp_path / "whole", tmp_path / "focus"
    parent = mining.run(nights[0], whole, keep="theme", partition_size=400, **LIGHT)
    first = parent.focus(out, **WANTED, partition_size=15, **LIGHT)
    assert_is_the_selection(first, parent, tmp_path, **WANTED)
    assert not mining.update(out=out).published

    for night in nights[1:]:
        parent = mining.update(night, whole, report=False)
    grown = mining.update(out=out, report=False)
    assert_is_the_selection(grown, parent, tmp_path, **WANTED)
    assert grown.manifest["added"]["documents"] == len(grown.table("documents")) - len(first.table("documents"))

    parent = mining.update(pd.DataFrame({"text": ["Nothing wanted"], "theme": ["x"]}), whole, report=False)
    assert_is_the_selection(mining.update(out=out, report=False), parent, tmp_path, **WANTED)

    mining.forget(whole, nights[1], report=False)
    parent = mining.open(shutil.move(whole, tmp_path / "moved"))
    with pytest.raises(mining.InputError, match="If they have moved"):
        mining.update(out=out)
    assert_is_the_selection(mining.update(tmp_path / "moved", out, report=False), parent, tmp_path, **WANTED)
    assert_is_the_selection(mining.update(out=out, refit=True, report=False), parent, tmp_path, **WANTED)


def test_a_parent_made_again_is_not_taken_for_the_old_one(nights, tmp_path):
    whole, out = tmp_path / "whole", tmp_path / "focus"
    mining.run(nights[0], whole, keep="theme", **LIGHT).focus(out, **WANTED, only="clusters", clusters=2, report=False)
    shutil.rmtree(whole)
    parent = mining.run(nights[1:], whole, keep="theme", **LIGHT)
    updated = mining.update(out=out, report=False)
    pd.testing.assert_frame_equal(updated.table("documents", ROWS), parent.table("documents", ROWS, **WANTED))
    assert updated.table("clusters")["size"].sum() <= len(updated.table("documents"))


def test_what_would_lose_rows_or_makes_no_sense_is_refused(parent, nights, headlines, tmp_path):
    whole, out, other = parent.snapshot.out, tmp_path / "focus", tmp_path / "other"
    parent.focus(out, cluster=0, **LIGHT)
    mining.run(nights[0], other, **LIGHT)
    for arguments, message in [
        (["focus", whole, "--out", whole, "--replace"], "place of its parent"),
        (["focus", whole, "--out", other], "--replace"),
        (["focus", whole, "zzyzx", "--out", tmp_path / "none"], "no rows matching zzyzx"),
        (["update", nights[0], "--out", out], "takes its rows from"),
        (["forget", out, "news.csv"], "Forget them there"),
        (["run", nights[0], "--out", out], "--replace"),
    ]:
        answer = headlines(*arguments)
        assert (answer.status, message in answer.err) == (2, True), arguments
    for keywords, message in [({"keep": "desk"}, 'without "desk"'), ({"encoding": "utf-8"}, "reads no files")]:
        with pytest.raises(mining.InputError, match=message):
            parent.focus(out, **keywords)
    assert not (tmp_path / "none").exists()
    assert parent.focus(out, cluster=1, **LIGHT).manifest["commit"] == 2


def test_an_outlets_name_stays_out_of_the_words(demo_rows, tmp_path):
    frame = pd.DataFrame({"text": demo_rows.headline_text[:600] + " - BBC News"})
    focus = mining.run(frame, tmp_path / "whole", **LIGHT).focus(tmp_path / "focus", where="row<=20", **LIGHT)
    assert set(focus.table("documents").outlet) == {"BBC News"}
    assert "bbc" not in focus.table("ngrams").ngram.tolist()
    german = mining.open(tmp_path / "whole").focus(tmp_path / "focus", where="row<=20", language="de", **LIGHT)
    assert set(german.table("documents").language) == {"de"}


@pytest.mark.slow
def test_a_focus_borrows_its_parents_word_vectors(demo_rows, model, tmp_path, monkeypatch):
    settings = {"only": "clusters", "clusters": 2, "report": False}
    parent = mining.run(demo_rows[:400], tmp_path / "whole", model=model, **settings)
    monkeypatch.setattr("mining.features.meaning.encoder.load_encoder", None)
    assert parent.focus(tmp_path / "focus", cluster=0, **settings).snapshot.model("meaning") == parent.snapshot.model(
        "meaning"
    )
    assert not parent.focus(tmp_path / "focus", cluster=0, model="none", **settings).snapshot.model("meaning")


def test_results_of_format_1_can_be_focused(tmp_path):
    shutil.unpack_archive(RELEASED / "format-1.zip", tmp_path / "old")
    old, columns = mining.open(tmp_path / "old"), ["source", "row", "text"]
    focus = old.focus(tmp_path / "focus", sentiment="negative", **LIGHT)
    pd.testing.assert_frame_equal(
        focus.table("documents", columns), old.table("documents", columns, sentiment="negative")
    )
    assert "tone" in focus.table("documents")
    assert not mining.update(out=tmp_path / "focus").published


@pytest.mark.parametrize("bucket", ["minio"], indirect=True)
def test_a_focus_works_in_object_storage(nights, bucket, tmp_path):
    mining.run(nights[0], f"{bucket}/whole", keep="theme", **LIGHT).focus(f"{bucket}/focus", **WANTED, **LIGHT)
    parent = mining.update(nights[1], f"{bucket}/whole", report=False)
    assert_is_the_selection(mining.update(out=f"{bucket}/focus", report=False), parent, tmp_path, **WANTED)


@pytest.mark.slow
def test_a_focus_works_on_workers(nights, tmp_path):
    parent = mining.run(nights, tmp_path / "whole", keep="theme", partition_size=700, **LIGHT)
    focus = parent.focus(tmp_path / "focus", **WANTED, workers=2, partition_size=50, **LIGHT)
    assert_is_the_selection(focus, parent, tmp_path, **WANTED)
