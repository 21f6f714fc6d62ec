import json
import os
import shutil

import pytest

import mining
from mining.store.folder import Folder
from tests.tables import assert_same_results

JOB = {"only": "clusters,ngrams", "report": False}


@pytest.fixture(scope="module")
def whole(tmp_path_factory, demo_rows):
    """Two nights of files that overlap, and have links and a reject."""
    folder = tmp_path_factory.mktemp("whole")
    rows = demo_rows[:600].assign(link=[f"https://example.org/{n}" for n in range(600)])
    rows.loc[550, "headline_text"] = ""
    (folder / "in").mkdir()
    for name, part in (("1.csv", rows[:400]), ("2.csv", rows[300:])):
        part.to_csv(folder / "in" / name, index=False)
        results = mining.update(folder / "in", folder / "out", **JOB)
    return results


@pytest.fixture
def out(whole, tmp_path):
    return shutil.copytree(whole.snapshot.out.url, tmp_path / "out")


@pytest.fixture
def inputs(whole):
    return whole.snapshot.out.url.removesuffix("out") + "in"


def zeroed(content):
    third = len(content) // 3
    return content[:third] + bytes(third) + content[2 * third :]


def flipped(content):
    return content[:-20] + bytes([content[-20] ^ 1]) + content[-19:]


HARMS = [zeroed, flipped, lambda content: content[:-9], lambda _: None]


def harm(path, change):
    content = change(path.read_bytes())
    path.unlink() if content is None else path.write_bytes(content)


def test_damage_to_any_file_stops_an_update_and_a_prune(whole, out, inputs, headlines):
    for number, name in enumerate(sorted(whole.snapshot.manifest.files())):
        content = (out / name).read_bytes()
        harm(out / name, HARMS[number % len(HARMS)])
        for command in (("update", inputs, "--out", out), ("prune", out, "--keep", 1)):
            failed = headlines(*command)
            assert failed.status == 2
            assert f"{name}: this stored file is damaged" in failed.err
            assert ("--replace" if "/documents/" in name else "--refit") in failed.err
        (out / name).write_bytes(content)
    assert len(list((out / "commits").iterdir())) == 2


def test_damage_that_leaves_no_trace_in_a_listing_is_found_when_the_file_is_read(whole, out, inputs, headlines):
    path = out / whole.manifest["ledgers"]["ledgers/sightings"][0]
    was = path.stat()
    harm(path, lambda content: content[:100] + bytes(1000) + content[1100:])
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    for command in (("update", shutil.copy(f"{inputs}/1.csv", out.parent), "--out", out), ("prune", out, "--keep", 1)):
        assert f"{path}: this stored file is damaged" in headlines(*command).err


@pytest.mark.parametrize("change", HARMS[2:])
def test_reading_a_damaged_table_names_it(change, whole, out, headlines):
    harm(out / whole.manifest["tables"]["clusters"][0], change)
    failed = headlines("show", out)
    assert failed.status == 2
    assert "clusters.parquet: this stored file is damaged" in failed.err


@pytest.mark.parametrize("change", HARMS[2:])
def test_a_query_names_a_damaged_file_of_documents(change, whole, out, headlines):
    harm(out / whole.manifest["tables"]["documents"][0], change)
    assert "cannot be rebuilt" in headlines("show", out, "documents", "--since", "2000-01-01").err


def test_a_refit_rebuilds_all_but_the_documents(whole, out, inputs, tmp_path):
    for number, name in enumerate(sorted(whole.snapshot.manifest.files() - {*whole.manifest["tables"]["documents"]})):
        harm(out / name, HARMS[number % len(HARMS)])
    assert mining.update(out=out, refit=True, report=False).manifest["counts"]["documents"] == 599
    mended, full = mining.update(inputs, out, report=False), mining.run(inputs, tmp_path / "full", **JOB)
    assert mended.manifest["counts"] == full.manifest["counts"]
    assert_same_results(mended, full, but=["drift"])

    harm(out / mended.manifest["tables"]["documents"][0], zeroed)
    with pytest.raises(mining.InputError, match="cannot be rebuilt"):
        mining.update(out=out, refit=True)


def test_going_back_a_commit_does_not_bring_its_damage_along(whole, out, inputs):
    harm(out / whole.manifest["tables"]["documents"][-1], zeroed)
    (out / "commits" / "000002.json").unlink()
    assert_same_results(mining.update(inputs, out, report=False), whole)


def test_removing_a_damaged_manifest_is_advised_only_if_there_is_an_earlier_one(out, headlines):
    newest = out / "commits" / "000002.json"
    newest.write_text(json.dumps(json.loads(newest.read_text()) | {"first_date": "1999-01-01"}))
    assert "remove it to go back to commit 1" in headlines("show", out).err
    (out / "commits" / "000001.json").unlink()
    assert "remove" not in headlines("show", out).err


def test_rows_without_a_manifest_are_not_pruned_or_buried_and_can_be_mined_again(out, inputs, headlines, tmp_path):
    shutil.rmtree(out / "commits")
    everything = Folder.at(out).names()
    for command in (("prune", out, "--keep", 1), ("update", inputs, "--out", out)):
        assert f"headlines run '{out}/runs/**/documents'" in headlines(*command).err
    assert Folder.at(out).names() == everything
    salvaged = mining.run(f"{out}/runs/**/documents", tmp_path / "salvaged", only="ngrams", report=False)
    assert salvaged.manifest["counts"]["documents"] == 599


@pytest.mark.parametrize("bucket", ["minio"], indirect=True)
def test_damage_in_object_storage(whole, inputs, bucket):
    source, out = whole.snapshot.out, Folder.at(f"{bucket}/out")
    out.each(lambda name: out.write_bytes(name, source.read_bytes(name)), source.names())
    assert not mining.update(inputs, out.url).published
    name = whole.manifest["ledgers"]["ledgers/texts"][0]
    out.write_bytes(name, zeroed(out.read_bytes(name)))
    with pytest.raises(mining.InputError, match=f"{name}: this stored file is damaged"):
        mining.update(inputs, out.url)
