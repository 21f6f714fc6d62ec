import io
import os

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.ingest import staging
from mining.store import s3
from mining.store.filesystems import redact
from mining.store.folder import Folder
from tests.services import ACCESS_KEY, SECRET_KEY

on_minio = pytest.mark.parametrize("bucket", ["minio"], indirect=True)


@on_minio
@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("AWS_ACCESS_KEY_ID", "stranger", "does not know this access key"),
        ("AWS_SECRET_ACCESS_KEY", "hush-hush", "the secret key is wrong"),
        ("AWS_SECRET_ACCESS_KEY", "", "no S3 credentials"),
        ("AWS_PROFILE", "absent", "Check AWS_PROFILE"),
        ("AWS_ENDPOINT_URL", "not a url", "Give AWS_ENDPOINT_URL"),
    ],
)
def test_each_mistake_in_reaching_the_store_has_its_message(
    job, bucket, tmp_path, monkeypatch, headlines, variable, value, message
):
    inputs = job.upload(bucket)
    monkeypatch.setenv(variable, value)
    for source, out in [(f"{inputs}/first.csv", tmp_path / "out"), (job.first, f"{bucket}/out")]:
        done = headlines("run", source, "--out", out)
        assert (done.status, message in done.err, "hush-hush" in done.err) == (2, True, False), done.err


def test_a_missing_bucket_is_not_a_missing_file(job, bucket, tmp_path, headlines):
    assert "no such bucket" in headlines("run", "s3://absent/news.csv", "--out", tmp_path).err
    assert "no such bucket" in headlines("run", job.first, "--out", "s3://absent/out").err
    assert "no such file" in headlines("run", f"{bucket}/news.csv", "--out", tmp_path).err


def test_keys_in_an_s3_url_are_refused_unseen(job, headlines):
    done = headlines("run", job.first, "--out", "s3://AKIA:hush/hush@bucket/out")
    assert (done.status, "keys cannot go" in done.err, "hush" in done.err) == (2, True, False)


@on_minio
def test_a_profile_gives_keys_and_endpoint(bucket, tmp_path, monkeypatch):
    Folder.at(bucket).write_bytes("a", b"1")
    (tmp_path / "config").write_text(
        f"[profile news]\nendpoint_url = {os.environ['AWS_ENDPOINT_URL']}\n"
        f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n"
    )
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_PROFILE", "news")
    assert s3.filesystem().s3.meta.endpoint_url.startswith("http://127.0.0.1:")
    assert Folder.at(bucket).read_bytes("a") == b"1"


@on_minio
def test_a_listing_goes_past_a_thousand_keys(bucket):
    folder, names = Folder.at(bucket), [f"deep/{n:04d}" for n in range(1_010)]
    folder.each(lambda name: folder.write_bytes(name, b""), names)
    assert folder.names() == names


@on_minio
def test_an_object_that_changes_during_the_run_is_noticed(job, bucket, monkeypatch):
    inputs, read = job.upload(bucket), staging.read

    def read_and_overwrite(source, settings):
        yield from read(source, settings)
        Folder.at(inputs).write_bytes("first.csv", job.second.read_bytes())

    monkeypatch.setattr(staging, "read", read_and_overwrite)
    with pytest.raises(mining.InputError, match=r"first\.csv: changed while"):
        job.run(f"{bucket}/out", inputs)
    assert Folder.at(f"{bucket}/out").names() == []


def test_only_the_first_creation_counts(bucket):
    folder = Folder.at(bucket)
    assert [folder.create("commit", data) for data in (b"first", b"second")] == [b"first", b"first"]


@pytest.mark.parametrize("size", [10, 2**16, 200_000])
def test_ranges_of_a_file_are_its_bytes(place, size):
    data = np.random.default_rng(0).bytes(size)
    place.write_bytes("file", data)
    with place.open("file") as file:
        for offset, whence, length in [(0, 0, 7), (-8, 2, 8), (size // 2, 0, size), (3, 0, size // 2), (0, 1, 2)]:
            plain = io.BytesIO(data)
            plain.seek(file.tell())
            assert file.seek(offset, whence) == plain.seek(offset, whence)
            assert file.read(length) == plain.read(length)


def test_names_are_never_patterns(place):
    for name in ("a*/x", "ab/x", "ab/[xy]"):
        place.write_table(name, pa.table({"n": [1]}))
    (place / "a*").remove()
    place.remove_files(["ab/[xy]"])
    assert place.names() == ["ab/x"]
    assert place.read_table("ab/x").schema.metadata is None


@given(st.text("abcXYZ/+=%_-:", max_size=12), st.sampled_from(["s3", "https", "ftp"]))
def test_no_password_outlives_redaction(password, scheme):
    assert redact(f"at {scheme}://user:{password}@host/a.csv now") == f"at {scheme}://host/a.csv now"


@pytest.mark.parametrize(
    "url", ["http://host:8080/by/me@work.csv", "s3://bucket/10:30/a@b.csv", "s3://bucket/day-?.csv"]
)
def test_what_is_no_secret_stays(url):
    assert redact(url) == url
