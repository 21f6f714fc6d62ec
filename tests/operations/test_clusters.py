import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster, Security

import mining
from mining.engine import versions
from mining.engine.backends import existing
from mining.engine.connecting import connect
from mining.settings import Settings
from mining.store.folder import Folder
from tests import services
from tests.services import wait_until

pytestmark = pytest.mark.system

on_minio = pytest.mark.parametrize("bucket", ["minio"], indirect=True)

SCRIPT = """
import asyncio, json, sys
import mining

async def cell():  # with no main guard, and inside an event loop as in a notebook
    mining.run(*json.loads(sys.argv[1]), **json.loads(sys.argv[2]))

asyncio.run(cell())
print("ran")
"""
# Refuses, before it is made, any connection or listener that is not on loopback.
LOOPBACK_ONLY = """
import os, sys

def refuse_the_network(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            os.write(2, f"beyond loopback: {event} {arguments[1]}".encode())
            raise OSError("beyond loopback")

sys.addaudithook(refuse_the_network)
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("workers", [pytest.param(1, marks=pytest.mark.slow), 2])
def test_local_workers_give_the_tables_of_threads_from_a_plain_script(job, tmp_path, workers):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    (tmp_path / "temporary").mkdir()
    arguments = [list(map(str, job.inputs)), str(tmp_path / "out")], job.settings | {"workers": workers}
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths, "TMPDIR": str(tmp_path / "temporary")}
    command = [sys.executable, tmp_path / "script.py", *map(json.dumps, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("ran\n", "")
    assert not list(tmp_path.glob("temporary/headlines-*"))
    job.assert_gave(tmp_path / "out")


def test_local_workers_end_with_a_killed_driver():
    script = (
        "from mining.engine.connecting import connect; from mining.settings import Settings\n"
        "with connect(Settings.of({'workers': 2})): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        driver.stdout.readline()
        family = psutil.Process(driver.pid).children(recursive=True)
        driver.kill()
    assert len(family) >= 3
    wait_until(lambda: all(map(has_ended, family)), 30)


def test_local_workers_admit_only_the_jobs_own_key():
    with connect(Settings.of({"workers": 1})) as engine:
        (worker,) = engine.client.scheduler_info()["workers"].values()
        nanny, scheduler = worker["nanny"], engine.client.scheduler.address
        for address in (scheduler, nanny, *engine.client.nthreads()):
            assert address.startswith("tls://127.0.0.1:")
        with pytest.raises((OSError, RuntimeError)):
            Client(scheduler, security=Security.temporary(), timeout=1)
        assert engine.map(abs, [-1], label="work") == [1]


def test_a_task_that_kills_every_worker_ends_the_run():
    with connect(Settings.of({"workers": 1})) as engine, pytest.raises(mining.MiningError, match="more memory"):
        engine.map(lambda _: os.kill(os.getpid(), signal.SIGKILL), [1], label="grow")


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://", "processes": False}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, worker_dashboard_address="127.0.0.1:0", **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@on_minio
def test_an_active_client_on_this_machine_keeps_scratch_out_of_the_store(job, client, bucket, monkeypatch):
    written, writing = [], Folder.writing
    monkeypatch.setattr(
        "mining.store.folder.Folder.writing",
        lambda folder, name, **options: written.append(f"{folder}/{name}") or writing(folder, name, **options),
    )
    job.run(bucket)
    assert client.cluster.scheduler.n_tasks > 20
    assert [name for name in written if name.startswith(tempfile.gettempdir())]
    assert not [name for name in written if name.startswith("s3://") and "scratch" in name]
    assert client.status == "running"
    job.assert_gave(bucket)


def test_every_worker_checks_the_analyses_before_any_task(job, client, tmp_path, monkeypatch):
    checks = []

    def check(_):
        checks.append(1)
        if len(checks) > 1:
            raise mining.InputError("a model is missing")

    monkeypatch.setattr("mining.analyses.ngrams.steps.NgramCounts.check", check)
    with pytest.raises(mining.InputError, match=r"Worker tcp://127\.0\.0\.1:\d+: a model is missing"):
        job.run(tmp_path / "out")
    assert client.cluster.scheduler.n_tasks == 0
    assert not (tmp_path / "out").exists()


def test_no_task_goes_on_after_a_halt(client, tmp_path):
    def task(number):
        wait_until(lambda: number or (tmp_path / "started").exists())
        if not number:
            raise mining.InputError("bad")
        (tmp_path / "started").touch()
        time.sleep(0.5)
        (tmp_path / "finished").touch()

    with connect(Settings.of()) as engine:
        with pytest.raises(mining.InputError):
            engine.map(task, [0, 1], label="write")
        engine.halt()
    assert (tmp_path / "finished").exists()


def test_a_worker_with_other_versions_is_refused(client, monkeypatch):
    real = client.run

    def run(function, *arguments, **options):
        found = real(function, *arguments, **options)
        return dict.fromkeys(found, "0.0.1") if arguments == ("headline-mining",) else found

    monkeypatch.setattr(client, "run", run)
    with pytest.raises(mining.InputError, match=r"has headline-mining 0\.0\.1, and the driver has"):
        versions.check_versions(client)


def test_waiting_for_workers_has_a_limit(job, client, tmp_path, monkeypatch):
    monkeypatch.setattr("mining.engine.remote._SECONDS_BETWEEN_LOOKS", 0.1)
    with connect(Settings.of({"cluster": {"wait": 0.3}})) as engine:
        client.cluster.scale(0)
        wait_until(lambda: not client.nthreads())
        with pytest.raises(mining.MiningError, match="No worker has been left"):
            engine.map(abs, [1], label="idle")
    with pytest.raises(mining.InputError, match="No worker joined"):
        job.run(tmp_path / "out", cluster={"wait": 0.3})


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ({"address": "tcp://127.0.0.1:{port}"}, "no Dask scheduler answers"),
        ({"address": "tls://127.0.0.1:{port}"}, 'needs "tls_ca_file"'),
        ({"address": "tcp://127.0.0.1:{port}", "tls_ca_file": "a", "tls_cert": "a"}, "must begin with tls://"),
        ({"address": "127.0.0.1:{port}", "tls_ca_file": "a", "tls_cert": "a"}, "missing or unreadable"),
        ({"address": "127.0.0.1:{port}", "tls_ca_file": __file__, "tls_cert": __file__}, "not a PEM"),
        ({"scheduler_file": "absent.json"}, "no scheduler has written"),
        ({"kind": "scheduler"}, 'needs an "address"'),
        ({"kind": "kubernetes", "image": "a"}, "headlines submit"),
        ({"kind": "kubernetes"}, 'name an "image"'),
        ({"queue": "debug"}, '"queue" is for kind = "slurm"'),
        ({"kind": "slurm", "memory": "4"}, "with its unit"),
        ({"kind": "slurm", "sbatch_options": "script.sh"}, "--name=value"),
        ({"wrokers": "2"}, 'no setting "cluster.wrokers"'),
    ],
)
def test_a_mistaken_cluster_is_explained(job, tmp_path, cluster, message):
    cluster = {key: value.format(port=services.free_port()) for key, value in cluster.items()}
    with pytest.raises(mining.InputError, match=message):
        job.run(tmp_path / "out", cluster=cluster | {"wait": 0.3})
    assert not (tmp_path / "out").exists()


@on_minio
@pytest.mark.skipif(not services.can_unshare("--mount"), reason="cannot make a mount namespace")
def test_a_job_submitted_to_a_tls_cluster_that_shares_no_folder(job, bucket, tmp_path, monkeypatch, headlines):
    home = tmp_path / "the driver's $HOME"
    home.mkdir()
    keys = services.make_certificate(tmp_path / "keys")
    apart = {"worker_prefix": services.hiding(home), "worker_options": ["--no-nanny"]}
    with services.dask_cluster(tmp_path, tls=keys, **apart) as started:
        monkeypatch.chdir(home)
        monkeypatch.setenv("TMPDIR", str(home))
        monkeypatch.setattr(tempfile, "tempdir", str(home))
        cluster = {"scheduler_file": str(started.scheduler_file), **keys}
        with existing.at(None, Settings.of({"cluster": cluster}).cluster) as engine:
            engine.client.wait_for_workers(2, timeout=120)
            assert not engine.shares_disk

        job_file = job.write(home / "my job; ls.toml", job.upload(bucket), f"{bucket}/out", **cluster)
        submitted = json.loads(headlines("submit", "--job", job_file, "--json").out)
        driver = psutil.Process(int(submitted["id"]))
        wait_until(lambda: has_ended(driver))
        log = Path(submitted["log"]).read_text()
        assert "commit 1" in log
        assert services.SECRET_KEY not in log
        job.assert_gave(f"{bucket}/out")

        (home / "news.csv").write_bytes(job.first.read_bytes())
        for inputs, out in [(home / "news.csv", f"{bucket}/other"), (f"{bucket}/in", home / "out")]:
            with pytest.raises(mining.InputError, match="local path is on the driver, and the worker cannot see it"):
                job.run(out, inputs, cluster=cluster)
        stranger = services.make_certificate(tmp_path / "stranger")
        with pytest.raises(mining.InputError, match="accepts this certificate"):
            job.run(home / "out", cluster=cluster | stranger | {"wait": 1})
