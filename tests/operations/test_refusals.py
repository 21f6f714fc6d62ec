"""What stores and disks refuse: each refusal is worked round, or has its message and exit status."""

import errno
import json
import os
import socket
import subprocess
import sys

import boto3
import pyarrow as pa
import pytest

import mining
from mining.store.attempts import attempting, honours_conditions
from mining.store.folder import Folder
from tests.proxy import REFUSALS, proxy
from tests.services import free_port

on_minio = pytest.mark.parametrize("bucket", ["minio"], indirect=True)


@pytest.fixture
def store(bucket, monkeypatch):
    """A proxy that passes everything until its `choose` is replaced."""
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    with proxy(os.environ["AWS_ENDPOINT_URL"]) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        yield server


@on_minio
@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("ExpiredToken", 1, "credentials have expired"),
        ("TooManyRequests", 1, "status 429"),
        ("InternalError", 1, "status 500"),
    ],
)
def test_a_fault_that_may_pass_exits_1(bucket, store, tmp_path, headlines, fault, status, message):
    store.choose = lambda *_: fault
    done = headlines("run", f"{bucket}/news.csv", "--out", tmp_path)
    assert (done.status, message in done.err, "Traceback" in done.err) == (status, True, False), done.err
    assert store.counts[fault] >= 2


@on_minio
@pytest.mark.parametrize("refusal", ["AccessDenied", "KMS.DisabledException", "InvalidObjectState"])
def test_a_refusal_keeps_the_stores_own_reason(bucket, store, tmp_path, headlines, refusal):
    Folder.at(bucket).write_bytes("news.csv", b"headline\nRain at last\n")
    store.choose = lambda method, path: refusal if method == "GET" and path.endswith("/news.csv") else None
    done = headlines("run", f"{bucket}/news.csv", "--out", tmp_path, "--only", "ngrams")
    assert (done.status, REFUSALS[refusal][1] in done.err) == (2, True), done.err


@on_minio
def test_a_moment_without_dns_is_waited_out_and_a_longer_one_exits_1(bucket, monkeypatch):
    Folder.at(bucket).write_bytes("a", b"1")
    resolve, failures = socket.getaddrinfo, [None] * 3

    def flaky(_host, *arguments, **options):
        if failures:
            failures.pop()
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", flaky)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    monkeypatch.setenv("AWS_ENDPOINT_URL", os.environ["AWS_ENDPOINT_URL"].replace("127.0.0.1", "localhost"))
    with pytest.raises(mining.MiningError, match="Run the command again") as raised:
        Folder.at(bucket).read_bytes("a")
    assert raised.value.exit_status == 1
    assert Folder.at(bucket).read_bytes("a") == b"1"
    assert not failures


@on_minio
def test_an_endpoint_that_does_not_answer_exits_1_and_keeps_its_password(bucket, monkeypatch, headlines):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://user:hush@127.0.0.1:{free_port()}")
    done = headlines("show", bucket)
    assert (done.status, "AWS_ENDPOINT_URL" in done.err, "hush" in done.err) == (1, True, False), done.err


@on_minio
def test_a_public_bucket_needs_no_keys(bucket, monkeypatch):
    Folder.at(bucket).write_bytes("a", b"1")
    name = bucket.removeprefix("s3://")
    allowed = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{name}/*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [allowed]})
    boto3.Session().client("s3").put_bucket_policy(Bucket=name, Policy=policy)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(mining.InputError, match="FSSPEC_S3_ANON=true"):
        Folder.at(bucket).read_bytes("a")
    read = f"from mining.store.folder import Folder; print(Folder.at({bucket!r}).read_bytes('a'))"
    assert (
        subprocess.check_output([sys.executable, "-c", read], env=os.environ | {"FSSPEC_S3_ANON": "true"}) == b"b'1'\n"
    )


@on_minio
def test_a_report_is_stored_as_a_web_page(bucket):
    Folder.at(bucket).write_bytes("report.html", b"<p>")
    stored = boto3.Session().client("s3").head_object(Bucket=bucket.removeprefix("s3://"), Key="report.html")
    assert stored["ContentType"] == "text/html; charset=utf-8"


def check_it_serves_one_run_at_a_time(job, out):
    assert [out.create("mark", data) for data in (b"first", b"second")] == [b"first", b"first"]
    with attempting(out, f"000001-{'0' * 16}", "work") as other:
        assert not honours_conditions(out, other)
        with pytest.raises(mining.ConflictError, match="no hard links or conditional writes"):
            job.run(out.url, job.second, only="ngrams")
    assert job.run(out.url, job.second, only="ngrams").published


@on_minio
def test_a_store_that_does_not_implement_conditional_writes(job, bucket, store):
    store.refused = ["if-none-match"]
    check_it_serves_one_run_at_a_time(job, Folder.at(bucket))


def test_a_disk_without_hard_links(job, tmp_path, monkeypatch):
    def link(_, target):
        code = errno.EEXIST if os.path.exists(target) else errno.EPERM  # in the order of Linux's own checks
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "link", link)
    check_it_serves_one_run_at_a_time(job, Folder.at(tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_folder_whose_name_is_not_utf8(tmp_path):
    out, table = Folder.at(tmp_path / os.fsdecode(b"caf\xe9")), pa.table({"n": [1]})
    out.write_table("a.parquet", table)
    assert out.read_table("a.parquet") == table


def test_a_first_run_says_that_it_compiles_and_a_later_one_does_not(tmp_path):
    script = (
        "import logging, pyarrow as pa; from mining.text.hashing import hash_64\n"
        "logging.basicConfig(level='INFO'); hash_64(pa.array(['a'])); hash_64(pa.array(['b']))"
    )
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "stderr": subprocess.STDOUT}
    said = [subprocess.check_output([sys.executable, "-c", script], **options) for _ in range(2)]
    assert [output.count(b"Compiling") for output in said] == [1, 0]


def test_loops_are_compiled_where_no_cache_can_be_written():
    script = (
        "import pyarrow as pa; from mining.text.hashing import hash_64; print(len(hash_64(pa.array(['a']))))\n"
        "from mining.algorithms.kmeans.embedding import kmeans_class; kmeans_class()"
    )
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": f"{os.devnull}/cache"}
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | nowhere) == b"1\n"
