import shutil
import threading
import time

import pytest

import mining
from mining.store import attempts, pruning
from mining.store.attempts import Attempt, attempting
from mining.store.commits import read_commit
from mining.store.folder import Folder
from tests.services import wait_until
from tests.tables import assert_same_results

ABANDONED = "000009-0123456789abcdef"


def leave_run(out, job, *, silent_for):
    """What a driver on another machine has written so far."""
    attempt = Attempt(
        run_id=ABANDONED,
        token="a" * 12,
        purpose="work",
        machine="elsewhere",
        pid=1,
        temporary_folder="/tmp",
        beat=time.time() - silent_for,
    )
    out.write_bytes(attempt.path, attempt.model_dump_json().encode())
    out.write_bytes(f"{attempt.scratch}/rows/0-0", b"rows")
    out.write_table(f"runs/{ABANDONED}/clusters.parquet", job.results.snapshot.table("clusters"))


def test_only_what_older_commits_alone_need_goes(job, place, headlines):
    job.run(place.url, job.first, only="ngrams")
    expected = mining.update(job.inputs, place.url, report=False)
    first = read_commit(place, 1).manifest
    run = f"runs/{first.run_id}"
    table = place.read_bytes(f"{run}/ngrams.parquet")
    theirs = ["notes.txt", "commits/notes.json", "runs/mine/ngrams.parquet", f"{run}/backup.parquet", f"{run}/a.csv"]
    for name in theirs:
        place.write_bytes(name, table)
    everything = place.names()

    assert f"{run}/ngrams.parquet" in headlines("prune", place.url, "--keep", 1, "--dry-run").out
    assert place.names() == everything
    assert "Removed 1 commit" in headlines("prune", place.url, "--keep", 1).out
    assert set(place.names()) == {"commits/000002.json", *expected.snapshot.manifest.files(), *theirs}
    assert first.tables["documents"][0] in place.names()
    assert_same_results(mining.open(place.url), expected)


@pytest.mark.parametrize(("silent_for", "files_left"), [(60, 3), (attempts.SECONDS_TO_ABANDON + 1, 0)])
def test_a_run_is_abandoned_when_its_heartbeat_stops(job, place, silent_for, files_left):
    leave_run(place, job, silent_for=silent_for)
    pruning.prune(place, 1)
    assert len(place.names()) == files_left


def test_a_run_that_restarts_during_a_prune_keeps_its_files(job, tmp_path, monkeypatch):
    out, tidy = Folder.at(tmp_path), pruning.tidy
    leave_run(out, job, silent_for=10_000)
    monkeypatch.setattr(pruning, "tidy", lambda out: (tidy(out), leave_run(out, job, silent_for=0)))
    assert pruning.prune(out, 1).files == []
    assert len(out.names()) == 3


def test_a_restart_waits_for_its_folder_to_be_cleared(job, tmp_path):
    out = Folder.at(tmp_path)
    restart = threading.Thread(target=job.run, args=[tmp_path])
    with attempting(out, job.results.manifest["run_id"], "clear"):
        restart.start()
        restart.join(1)
        assert all(name.startswith(attempts.FOLDER) for name in out.names())
    restart.join()
    job.assert_gave(tmp_path)


def test_the_heartbeat_is_renewed(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "_SECONDS_BETWEEN_BEATS", 0.01)
    with attempting(Folder.at(tmp_path), ABANDONED, "work") as attempt:
        wait_until(lambda: attempts.attempts(Folder.at(tmp_path))[0].beat > attempt.beat, 10)
    assert list(tmp_path.iterdir()) == []


def test_mistakes_remove_nothing(job, tmp_path, headlines):
    assert "no results there" in headlines("prune", tmp_path, "--keep", 1).err
    shutil.copytree(job.results.snapshot.out.url, tmp_path / "out")
    out = Folder.at(tmp_path / "out")
    assert headlines("prune", out, "--keep", 0).status == 2
    out.write_bytes("commits/000002.json", b"{")
    everything = out.names()
    assert "not a manifest" in headlines("prune", out, "--keep", 1).err
    assert out.names() == everything
