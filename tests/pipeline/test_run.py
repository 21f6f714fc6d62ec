import json

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mining
import mining.pipeline
from mining.features.terms.steps import TermCounts
from tests.tables import assert_same_results

LIGHT = {"only": "ngrams", "report": False}
CORE = {"only": "clusters,ngrams,sentiment", "clusters": 5, "report": False}
SEVEN = [
    "The cat chased the mouse",
    "A kitten and a cat sleep",
    "Cats purr at kittens",
    "Shares fall as markets slide",
    "Markets rally and shares rise",
    "Bank shares lead the market",
    "Rain is due on Sunday",
]


@settings(max_examples=15)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["oil up", "Oil up", "oil  up ", "gold"]),
            st.sampled_from(["2020-01-02", "1969-12-31", None]),
        ),
        min_size=1,
        max_size=25,
    ),
    partition_size=st.integers(2, 30),
)
def test_the_first_of_equal_texts_is_the_earliest_then_the_first_read(tmp_path_factory, rows, partition_size):
    frame = pd.DataFrame(rows, columns=["text", "date"])
    results = mining.run(frame, tmp_path_factory.mktemp("out"), partition_size=partition_size, **LIGHT)
    seen, expected = set(), {}
    for position in sorted(range(len(rows)), key=lambda i: (rows[i][1] or "9999", i)):
        text = " ".join(rows[position][0].split())
        expected[position] = text in seen
        seen.add(text)
    documents = results.table("documents")
    assert documents.text.tolist() == frame.text.tolist()
    assert documents.row.tolist() == list(range(1, len(rows) + 1))
    assert documents.is_duplicate.tolist() == [expected[i] for i in range(len(rows))]
    assert results.manifest["counts"]["duplicates"] == len(rows) - len(seen)


@pytest.mark.parametrize("dated", [True, False])
def test_seven_sentences(tmp_path, dated):
    frame = pd.DataFrame({"text": SEVEN} | ({"date": pd.date_range("2024-01-01", periods=7)} if dated else {}))
    results = mining.run(frame, tmp_path)
    assert results.table("clusters")["size"].sum() == 7
    assert results.notices == []
    assert results.manifest["counts"]["undated"] == (0 if dated else 7)


def test_every_record_is_accounted_for(tmp_path):
    lines = ["date,headline", *(f"2024-01-01,story {i}" for i in range(40)), ",", "2024-01-02,", "soon,story 1"]
    (tmp_path / "news.csv").write_text("\n".join(lines))
    results = mining.run(tmp_path / "news.csv", tmp_path / "out", partition_size=7, **LIGHT)
    assert results.manifest["counts"] == {
        "rows_read": 43,
        "documents": 41,
        "passed_over": 0,
        "rejected": 1,
        "blank": 1,
        "duplicates": 1,
        "undated": 1,
        "unreadable_dates": 1,
    }
    assert results.table("rejects")[["source", "row"]].to_numpy().tolist() == [[str(tmp_path / "news.csv"), 42]]


def test_partitions_are_bounded_by_rows_and_by_bytes(tmp_path):
    frame = pd.DataFrame({"text": [f"story {i}" for i in range(25)] + [f"long {i} " * 100 for i in range(4)]})
    documents = mining.run(frame, tmp_path, partition_size=10, **LIGHT).documents
    assert documents.map_partitions(len).compute(scheduler="sync").tolist() == [10, 10, 6, 1, 1, 1]
    assert documents.text.compute(scheduler="sync").tolist() == frame.text.tolist()


def test_results_open_without_this_package(demo_csv, tmp_path):
    mining.run(demo_csv, tmp_path, partition_size=1000, **CORE)
    manifest = json.loads((tmp_path / "commits" / "000001.json").read_text())
    for name, paths in manifest["tables"].items():
        files = [str(tmp_path / path) for path in paths]
        assert len(duckdb.read_parquet(files)) == sum(len(pd.read_parquet(file)) for file in files), name
    stored = {str(path.relative_to(tmp_path)) for path in (tmp_path / "runs").rglob("*.parquet")}
    assert stored == mining.open(tmp_path).snapshot.manifest.files()
    assert not list(tmp_path.rglob("scratch*"))


def test_s3_gives_the_same_tables_as_a_disk(demo_csv, tmp_path, bucket):
    import s3fs

    s3fs.S3FileSystem().put_file(demo_csv, f"{bucket}/in/headlines.csv")
    mining.run(f"{bucket}/in/", f"{bucket}/out", partition_size=1000, **CORE)
    on_disk = mining.run(demo_csv, tmp_path, partition_size=1000, **CORE)
    assert_same_results(mining.open(f"{bucket}/out"), on_disk, ignoring=["source"])


def test_a_run_that_would_drop_sources_needs_replace(demo_rows, tmp_path):
    for name, rows in {"a": demo_rows[:50], "b": demo_rows[50:100]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    mining.run(tmp_path / "a.csv", tmp_path / "out", **LIGHT)
    with pytest.raises(mining.InputError, match=r"a\.csv.*--replace"):
        mining.run(tmp_path / "b.csv", tmp_path / "out", **LIGHT)
    assert mining.run(tmp_path / "*.csv", tmp_path / "out", **LIGHT).manifest["counts"]["documents"] == 100
    assert mining.run(tmp_path / "b.csv", tmp_path / "out", replace=True, **LIGHT).manifest["commit"] == 3


def test_a_restarted_run_reuses_its_models(demo_csv, tmp_path, monkeypatch):
    def fail(*_):
        raise RuntimeError("stopped")

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(mining.pipeline, "publish", fail)
        mining.run(demo_csv, tmp_path / "out", partition_size=1000, **CORE)
    with pytest.raises(mining.InputError, match="no results"):
        mining.open(tmp_path / "out")
    with monkeypatch.context() as patch:
        patch.setattr(TermCounts, "fit", fail)
        restarted = mining.run(demo_csv, tmp_path / "out", partition_size=1000, **CORE)
    assert_same_results(restarted, mining.run(demo_csv, tmp_path / "whole", partition_size=1000, **CORE))


@pytest.mark.parametrize(
    "sentence",
    [
        "Die Regierung plant in Berlin ein neues Gesetz gegen hohe Mieten",
        "El gobierno no aprueba la nueva ley de vivienda",
        "Правительство приняло новый закон",
    ],
)
def test_other_languages_are_counted(tmp_path, sentence):
    results = mining.run(pd.DataFrame({"text": [f"{sentence} {i}" for i in range(40)]}), tmp_path, **LIGHT)
    (language,) = results.table("documents").language.unique()
    assert language != "en"
    assert results.manifest["findings"]["languages"] == {language: 40}
