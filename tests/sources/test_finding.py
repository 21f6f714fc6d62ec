import gzip
import os
import pickle
from dataclasses import replace
from pathlib import PureWindowsPath

import dask.dataframe as dd
import fsspec
import pandas as pd
import pytest

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import find_sources, has_changed, listing, read

CSV = "title\nA story\n"
SETTINGS = ReadingSettings()


def find(*inputs, out="/nowhere"):
    return find_sources(inputs, SETTINGS, out=str(out))


def names(folder, *inputs, **options):
    return [source.name.removeprefix(f"{folder}/") for source in find(*inputs, **options)]


def test_a_folder_gives_its_data_files_and_names_the_rest(tmp_path, save, caplog):
    data = ["_2020.csv", "a.CSV.gz", "deep/er/b.jsonl", "part-00000"]
    quiet = [".hidden.csv", ".git/x.csv", "_SUCCESS", "_temporary/0/c.csv", "~$a.xlsx", "out/runs/1/documents.parquet"]
    for name in [*data, *quiet, "README.md", "chart.png", "old/commits/000001.json", "old/runs/1/a.parquet"]:
        save(CSV, name)
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert names(tmp_path, tmp_path, out=tmp_path / "out") == data
    assert "README.md, chart.png" in caplog.text
    assert "old/: passing over the results" in caplog.text


def test_results_may_go_beside_the_inputs(tmp_path, save):
    for name in ["a.csv", "runs/1/a.parquet", "commits/000001.json"]:
        save(CSV, name)
    assert names(tmp_path, tmp_path, out=tmp_path) == ["a.csv"]


def test_a_file_named_twice_appears_once(tmp_path, save, monkeypatch):
    for name in ["b.csv", "a[1].csv", "c.dat", "sub/d.csv"]:
        save(CSV, name)
    (tmp_path / "link.csv").symlink_to("b.csv")
    monkeypatch.chdir(tmp_path)
    found = names(tmp_path, "sub/../b.csv", "a[1].csv", "*.csv", "*.dat", "s*")
    assert found == ["b.csv", "a[1].csv", "c.dat", "sub/d.csv"]


@pytest.mark.parametrize(
    ("given", "message"), [("no.csv", "no such"), ("*.tsv", "no such"), (".", "old.xls is in a format")]
)
def test_what_cannot_be_read_is_named(given, message, tmp_path, save):
    save(CSV, "old.xls")
    with pytest.raises(InputError, match=message):
        find(tmp_path / given)


def test_names_that_windows_lists_with_backslashes(tmp_path, save, monkeypatch):
    for name in ["_temporary/0/a.csv", "date=20200113/b.csv"]:
        save(CSV, name)
    listed = [(parent.replace("/", "\\"), *rest) for parent, *rest in os.walk(tmp_path)]
    monkeypatch.setattr(os, "walk", lambda *_, **__: listed)
    monkeypatch.setattr(listing, "Path", PureWindowsPath)
    assert names(tmp_path, tmp_path) == ["date=20200113/b.csv"]


def test_a_change_is_seen(save):
    (source,) = find(path := save(CSV))
    assert not has_changed(pickle.loads(pickle.dumps(source)))
    path.write_text(CSV * 2)
    assert has_changed(source)
    path.unlink()
    assert has_changed(source)


def test_an_input_may_name_its_outlet(tmp_path, save, load, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(CSV, "a.csv")
    save("title,source\nA story,Wire\n", "b.csv")
    save(CSV, "outlet=Herald/c.csv")
    rows = load("Coast Post=a.csv", "Gazette=b.*", "outlet=Herald", keep="outlet").rows
    assert [row["outlet"] for row in rows] == ["Coast Post", "Gazette", "Herald"]
    assert [row["outlet"] for row in load("outlet=*/c.csv", "Post=outlet=Herald").rows] == ["Post"]


def test_object_storage(bucket, load):
    store, parquet = fsspec.filesystem("s3"), pd.DataFrame({"title": ["Another"]}).to_parquet()
    store.pipe({f"{bucket}/in/a.csv.gz": gzip.compress(CSV.encode()), f"{bucket}/in/date=20200113/b.parquet": parquet})
    store.pipe(
        {f"{bucket}/in/_SUCCESS": b"", f"{bucket}/in/out/runs/1/a.parquet": parquet, f"{bucket}/index.csv": b"x"}
    )
    first, second = find(f"{bucket}/in", out=f"{bucket}/in/out")
    loaded = load(f"{bucket}/in/*.gz", second.name)
    assert (loaded.texts, loaded.dates) == (["A story", "Another"], [None, "2020-01-13"])
    assert find(first.name) == [first]
    assert not has_changed(first)
    store.pipe(first.name, CSV.encode())
    assert has_changed(first)
    with pytest.raises(InputError, match="no such file"):
        find(f"{bucket}/nothing.csv")


def test_dataframes_are_named_for_their_content():
    frame = pd.DataFrame({"title": list("abcd")})
    assert find(frame) == find(frame.copy()) != find(frame[:3])
    parts = [replace(source, frame=source.frame.compute()) for source in find(dd.from_pandas(frame, npartitions=2))]
    assert [batch.rows["text"].to_pylist() for part in parts for batch in read(part, SETTINGS)] == [
        ["a", "b"],
        ["c", "d"],
    ]
