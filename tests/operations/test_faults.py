"""Nothing is lost, doubled or half visible, whatever dies."""

import json
import os
import random
import signal
from functools import partial

import psutil
import pyarrow as pa
import pytest

import mining
from mining.engine.storage import OnMachine
from mining.engine.tasks import Engine
from mining.store import drafts
from mining.store.commits import commit_numbers
from mining.store.folder import Folder
from mining.store.pruning import prune
from tests import faults
from tests.proxy import FAULTS, at_random, proxy
from tests.services import wait_until
from tests.tables import assert_same_results

pytestmark = pytest.mark.system

on_minio = pytest.mark.parametrize("bucket", ["minio"], indirect=True)


@pytest.fixture(scope="module")
def before(job, tmp_path_factory):
    return job.run(tmp_path_factory.mktemp("before"), job.first, report=True)


def copy_of(results, out):
    stored = results.snapshot.out
    out.each(lambda name: out.write_bytes(name, stored.read_bytes(name)), stored.names())
    return out


def command(job, verb, out, *more):
    return [verb, *job.inputs, "--out", out.url, *job.flags, *more]


def stopped_at(step, arguments):
    driver = faults.start_driver(arguments, at=step, send=signal.SIGSTOP)
    wait_until(lambda: not driver.is_alive() or psutil.Process(driver.pid).status() == psutil.STATUS_STOPPED)
    return driver


def resume(driver):
    os.kill(driver.pid, signal.SIGCONT)
    driver.join(300)
    return driver.exitcode


@pytest.mark.parametrize("points", [1, pytest.param(10, marks=pytest.mark.slow)])
@pytest.mark.parametrize("verb", [pytest.param("run", marks=pytest.mark.slow), "update"])
def test_a_killed_driver_leaves_one_whole_result_and_a_rerun_finishes(job, before, place, tmp_path, verb, points):
    whole = copy_of(before, place / "whole")
    assert faults.run_driver(command(job, verb, whole), steps_file=tmp_path / "steps") == 0
    after, steps = mining.open(whole.url), json.loads((tmp_path / "steps").read_text())
    # One point in each of equal stretches of the run.
    draw = random.Random(f"{verb} {place.is_local}")
    for point in (draw.randrange(len(steps) * n // points, len(steps) * (n + 1) // points) for n in range(points)):
        out = copy_of(before, place / f"killed-{point}")
        assert faults.run_driver(command(job, verb, out), at=point) == -signal.SIGKILL, steps[point]
        seen = mining.open(out.url)
        assert_same_results(seen, {1: before, 2: after}[seen.manifest["commit"]])

        rerun = getattr(mining, verb)(job.inputs, out.url, **job.settings | {"report": True})
        assert_same_results(rerun, after)
        assert out.read_bytes("report.html") == out.read_bytes(rerun.manifest["report"])
        prune(out, 1)
        kept = {f"commits/{rerun.manifest['commit']:06d}.json", "report.html", *rerun.snapshot.manifest.files()}
        assert set(out.names()) == kept, steps[point]


@pytest.mark.parametrize("send", [signal.SIGKILL, signal.SIGINT])
def test_the_report_catches_up_with_a_commit_that_the_driver_did_not_outlive(job, before, tmp_path, send):
    out = copy_of(before, Folder.at(tmp_path))
    assert faults.run_driver(command(job, "update", out), at="after commits/", send=send) in (-signal.SIGKILL, 130)
    again = mining.update(job.inputs, out.url)
    assert not again.published
    assert again.manifest["commit"] == 2
    assert out.read_bytes("report.html") == out.read_bytes(again.manifest["report"])
    assert not job.litter(out.url)


def test_a_rerun_reuses_models_and_finished_partitions(job, tmp_path, monkeypatch):
    def refuse(*_):
        raise mining.InputError("a worker is misconfigured")

    assert faults.run_driver(command(job, "run", Folder.at(tmp_path), "--no-report"), at="before commits/") < 0
    finished = [*tmp_path.glob("runs/*/models/*/*.parquet"), *tmp_path.glob("runs/*/documents/*")]
    files = {path: path.stat().st_mtime_ns for path in finished}
    with monkeypatch.context() as patch, pytest.raises(mining.InputError):
        patch.setattr("mining.pipeline.claiming.check_workers", refuse)
        job.run(tmp_path)
    results = job.run(tmp_path)
    assert len(files) > 4
    assert {path: path.stat().st_mtime_ns for path in finished} == files
    assert "fit clusters" not in results.manifest["timings"]
    job.assert_gave(tmp_path)


def test_a_worker_killed_in_each_stage_changes_nothing(job, tmp_path, monkeypatch):
    make_tasks, stages = Engine.tasks, set()

    def deadly_tasks(engine, function, items, *shared, label):
        stages.update([] if isinstance(items, list) and not items else [label])
        deadly = partial(faults.die_once, tmp_path / f"died in {label}", function)
        return make_tasks(engine, deadly, items, *shared, label=label)

    monkeypatch.setattr(Engine, "tasks", deadly_tasks)
    job.run(tmp_path / "out", workers=2)
    assert stages >= {"read", "find repeats", "tokenise", "write documents"}
    assert len(list(tmp_path.glob("died in *"))) == len(stages)
    job.assert_gave(tmp_path / "out")


@on_minio
def test_one_failed_request_in_twenty_changes_nothing(job, bucket, monkeypatch):
    inputs = job.upload(bucket)
    monkeypatch.setattr(
        "mining.pipeline.claiming._storage", lambda plan, engine, attempt: OnMachine(engine, plan.out / attempt.scratch)
    )
    with proxy(os.environ["AWS_ENDPOINT_URL"], at_random(0.05)) as flaky, monkeypatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", flaky.url)
        job.run(f"{bucket}/out", inputs)
    assert all(flaky.counts[fault] for fault in FAULTS)
    job.assert_gave(f"{bucket}/out")


@on_minio
def test_a_commit_whose_answer_is_lost_is_published_once(job, bucket, monkeypatch):
    lost = ["dropped answer"]

    def choose(method, path):
        return lost.pop() if lost and method == "PUT" and "/commits/" in path else None

    with proxy(os.environ["AWS_ENDPOINT_URL"], choose) as flaky:
        monkeypatch.setenv("AWS_ENDPOINT_URL", flaky.url)
        assert job.run(bucket, only="ngrams").published
        assert not lost
        assert commit_numbers(Folder.at(bucket)) == [1]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full to stand for a full disk")
@pytest.mark.parametrize("last_straw", ["runs/active", "scratch-", "documents", "commits"])
def test_a_full_disk_is_named_and_spares_the_last_result(job, before, tmp_path, monkeypatch, headlines, last_straw):
    out, new_file = copy_of(before, Folder.at(tmp_path)), drafts._new_file

    def filling(path):
        return pa.OSFile("/dev/full", "wb") if last_straw in str(path.relative_to(tmp_path)) else new_file(path)

    monkeypatch.setattr(drafts, "_new_file", filling)
    done = headlines(*command(job, "update", out, "--no-report"))
    assert done.status == 1
    assert "the disk is full" in done.err
    assert "Traceback" not in done.err
    assert_same_results(mining.open(out.url), before)
    assert not job.litter(out.url)


@pytest.mark.parametrize("step", ["after tokenise/", pytest.param("before commits/", marks=pytest.mark.slow)])
def test_twin_runs_both_succeed(job, place, step):
    slow = stopped_at(step, command(job, "run", place, "--no-report"))
    try:
        job.run(place.url)
        prune(place, 1)
    finally:
        assert resume(slow) == 0
    assert commit_numbers(place) == [1]
    job.assert_gave(place.url)


def test_the_loser_of_a_race_exits_3_and_leaves_nothing(job, place):
    slow = stopped_at("before commits/", command(job, "run", place, "--only", "ngrams", "--no-report"))
    try:
        winner = job.run(place.url)
    finally:
        assert resume(slow) == 3
    assert {name.split("/")[1] for name in place.names()} == {"000001.json", winner.manifest["run_id"]}
    job.assert_gave(place.url)


def test_prune_spares_a_run_in_progress_and_the_commit_that_it_would_claim(job, before, tmp_path):
    out = copy_of(before, Folder.at(tmp_path))
    slow = stopped_at("after tokenise/", command(job, "update", out, "--no-report"))
    try:
        in_progress = set(out.names())
        for seed in (1, 2):
            job.run(out.url, only="ngrams", seed=seed)
        pruned = prune(out, 1)
        assert (pruned.kept, len(pruned.in_progress)) == ([1, 2, 3], 1)
        assert {name for name in in_progress - set(out.names()) if not name.endswith("fitted.json")} == set()
    finally:
        assert resume(slow) == 3
    assert prune(out, 1).kept == [3]


@pytest.mark.parametrize("bucket", ["moto"], indirect=True)
def test_a_store_that_ignores_conditional_writes_admits_one_run_at_a_time(job, bucket, monkeypatch, headlines):
    with proxy(os.environ["AWS_ENDPOINT_URL"], ignored=["if-none-match"]) as careless:
        monkeypatch.setenv("AWS_ENDPOINT_URL", careless.url)
        arguments = command(job, "run", Folder.at(bucket), "--only", "ngrams", "--no-report")
        first = stopped_at("before commits/", arguments)
        try:
            second = headlines(*arguments, "--seed", 1)
        finally:
            assert resume(first) == 0
        assert second.status == 3
        assert "no hard links or conditional writes" in second.err
        assert mining.open(bucket).manifest["settings"]["seed"] == 0


def test_bad_input_leaves_no_trace(job, before, tmp_path):
    (tmp_path / "z.csv").write_text("a,b\n1,2\n")
    kept = copy_of(before, Folder.at(tmp_path / "kept"))
    for out in (tmp_path / "new", kept.url):
        with pytest.raises(mining.InputError, match="no text column"):
            job.run(out, [*job.inputs, tmp_path / "z.csv"], partition_size=50)
    assert not (tmp_path / "new").exists()
    assert kept.names() == before.snapshot.out.names()
    assert os.listdir(tmp_path / "kept/runs") == [before.manifest["run_id"]]
