"""Run by test_slurm.py, inside a network namespace."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

import mining
from mining.engine.connecting import connect
from mining.settings import Settings
from tests import services
from tests.services import wait_until

CLUSTER = {"kind": "slurm", "workers": 2, "interface": "lo", "queue": "debug", "walltime": "00:10:00"}


@pytest.fixture(scope="session", autouse=True)
def slurm():
    with services.slurm() as environment, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", environment["SLURM_CONF"])
        try:
            yield
        finally:
            subprocess.run(["scancel", "--partition=debug"], check=True)
            wait_until(lambda: not queue())


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "a user's $HOME; true"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def queue(columns="%j", *options):
    command = ["squeue", "--noheader", f"--format={columns}", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.parametrize("bucket", ["minio"], indirect=True)
def test_a_submitted_job_gives_the_tables_of_a_local_run(job, bucket, home, headlines):
    comment = "it's $(a) `plain` value"
    cluster = CLUSTER | {"sbatch_options": [f"--comment={comment}"]}
    job_file = job.write(home / "job $1.toml", job.upload(bucket), f"{bucket}/out", **cluster)
    submitted = json.loads(headlines("submit", "--job", job_file, "--json").out)
    wait_until(lambda: not queue())
    assert "commit 1" in Path(submitted["log"]).read_text()
    job.assert_gave(f"{bucket}/out")
    assert sorted(queue("%j %k", "--states=all")) == [f"headlines {comment}", *[f"headlines-worker {comment}"] * 2]
    assert all("tls://127.0.0." in log.read_text() for log in home.glob("headlines-worker-*.log"))
    assert not list(home.glob(".headlines-*"))


def test_cancelling_the_driver_cancels_its_workers(job, home, headlines):
    job_file = job.write(home / "job.toml", str(job.first), "out", **CLUSTER)
    submitted = json.loads(headlines("submit", "--job", job_file, "--json").out)
    wait_until(lambda: len(queue()) == 3)
    subprocess.run(shlex.split(submitted["cancel"]), check=True)
    wait_until(lambda: not queue(), 50)  # sooner than workers would give up by themselves
    assert not list(home.glob(".headlines-*"))
    assert not (home / "out/commits").exists()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"queue": "absent"}, "sbatch refused the job.*partition"),
        ({"memory": "1TB", "wait": 1}, "sbatch refused the job"),
        ({"interface": "absent0"}, "interface"),
        ({"sbatch_options": "--begin=now+1hour", "wait": 1}, "No worker joined"),
    ],
)
def test_workers_that_cannot_start_are_explained_and_cancelled(mistake, message):
    with pytest.raises(mining.InputError, match=message), connect(Settings.of({"cluster": CLUSTER | mistake})):
        pass
    assert not queue()
