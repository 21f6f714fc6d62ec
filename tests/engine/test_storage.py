"""Both kinds of storage, and whole jobs on workers that are taken to share no disk."""

import gc
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import mining
from mining.engine import on_workers
from mining.engine.backends import existing
from mining.engine.storage import Allowance, OnMachine, cut
from mining.engine.tasks import Engine
from mining.selection import Segment
from mining.store.folder import Folder
from mining.testing import assert_same_results

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, protocol="tcp://", processes=False, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module", params=["files", "memory and files", "workers"])
def storage(request, tmp_path_factory):
    folder = Folder.at(tmp_path_factory.mktemp("scratch"))
    if request.param == "workers":
        yield on_workers.OnWorkers(Engine(request.getfixturevalue("client")), folder)
    else:
        with ThreadPoolExecutor(2) as pool:
            yield OnMachine(Engine(pool=pool), folder, None if request.param == "files" else Allowance(64))


def send(keys):
    return pa.table({"key": pa.array(sorted(keys), pa.uint64())}), len(keys)


def keys_of(tables):
    return [table["key"].to_pylist() for table in tables]


def keep_each(lists, keep):
    return [keep(send(keys)[0]) for keys in lists]


def test_what_outgrows_the_allowance_goes_to_files_until_memory_is_let_go(tmp_path):
    with ThreadPoolExecutor(1) as pool:
        storage = OnMachine(Engine(pool=pool), Folder.at(tmp_path), Allowance(8 * 25))
        [(_, kept)] = storage.keep(keep_each, [[range(10), range(10, 20), range(20, 30)]], label="first")
        assert keys_of(table.value() for table in kept) == [list(range(at, at + 10)) for at in (0, 10, 20)]
        assert len(list(tmp_path.glob("first/*"))) == 1
        del kept
        gc.collect()
        storage.keep(keep_each, [[range(25)]], label="second")
        assert not list(tmp_path.glob("second/*"))


KEYS = st.integers(0, 2**64 - 1) | st.integers(0, 9)


@settings(max_examples=8)
@given(sent=st.lists(st.lists(KEYS), min_size=1, max_size=5), starts=st.sets(KEYS, max_size=4))
def test_a_shuffle_equals_a_plain_loop(storage, sent, starts):
    starts = sorted({0, *starts})
    sizes, pieces = storage.shuffle(send, sent, by="key", starts=starts, label="send")
    assert sizes == list(map(len, sent))
    assert storage.engine.map(keys_of, pieces, label="receive") == [
        [sorted(key for key in keys if low <= key < high) for keys in sent] for low, high in pairwise([*starts, 2**64])
    ]


@pytest.mark.parametrize("bytes_a_task", [9, 2**20])
def test_kept_tables_come_back_in_order(storage, monkeypatch, bytes_a_task):
    monkeypatch.setattr(on_workers, "_BYTES_A_TASK", bytes_a_task)
    items = [[[1], [2, 3], [], [4]], [], [[5]]]
    kept = storage.keep(keep_each, items, label="keep")
    assert [numbers for numbers, _ in kept] == [[0, 1, 2, 3], [], [0]]
    assert [keys_of(storage.engine.map(lambda table: table, tables, label="load")) for _, tables in kept] == items


@pytest.mark.system
def test_on_a_cluster_the_store_sees_only_results_and_a_lost_worker_changes_nothing(
    client, demo_rows, tmp_path, monkeypatch
):
    job = {"with_": "near-duplicates", "clusters": 4, "partition_size": 400, "report": False}
    local = mining.run(demo_rows[:1_000], tmp_path / "local", **job)
    written, writing = [], Folder.writing

    def watched(folder, name, **options):
        if name.endswith("models/terms/fitted.json"):
            client.cluster.sync(client.cluster.workers[0].close)
        written.append(f"{folder}/{name}")
        return writing(folder, name, **options)

    monkeypatch.setattr(Folder, "writing", watched)
    monkeypatch.setattr(existing, "_shares_disk", lambda _: False)
    remote = mining.run(demo_rows[:1_000], tmp_path / "remote", scheduler=client.scheduler.address, **job)
    assert len(client.nthreads()) == 1
    assert_same_results(remote, local)
    assert [name for name in written if "scratch-" in name and not name.endswith("writable")] == []


def test_partitions_follow_the_workers(tmp_path, monkeypatch):
    lines = [f"2020-01-01,headline number {number} {'of some length ' * 3}\n" for number in range(40_000)]
    (tmp_path / "in.csv").write_text("date,text\n" + "".join(lines))
    partitions = []
    for cores in (1, 100):
        monkeypatch.setattr(Engine, "cores", cores)
        results = mining.run(tmp_path / "in.csv", tmp_path / str(cores), only="stats", report=False)
        assert np.array_equal(results.table("documents")["row"], np.arange(1, 40_001))
        partitions.append(results.documents.npartitions)
    assert partitions[0] <= 2 < 5 <= partitions[1]


def test_a_query_reads_only_the_files_and_columns_that_it_needs(demo_rows, tmp_path, monkeypatch):
    rows = demo_rows[:300].assign(publish_date=np.repeat(["2020-01-01", "2021-01-01", "2022-01-01"], 100))
    results = mining.run(rows, tmp_path / "a [b]*", only="topics", partition_size=100, report=False)
    mixtures = results.snapshot.table("documents")["topic_mixture"].to_pylist()
    assert results.documents["topic_mixture"].compute().tolist() == mixtures
    assert (len(results.documents), len(results.select(since=2021)), len(results.select(since=2030))) == (300, 200, 0)

    query, read, real = results.select(since=2022)["text"], set(), Segment.read

    def watched(file, names):
        read.update((file.path, name) for name in names)
        return real(file, names)

    monkeypatch.setattr(Segment, "read", watched)
    assert query.compute().tolist() == rows["headline_text"][200:].tolist()
    assert read == {(results.snapshot.files("documents")[2], name) for name in ("date", "text")}


def test_an_empty_piece_takes_no_room():
    table = pa.table({"key": np.full(10_000, 5, np.uint64), "text": ["words"] * 10_000, "ids": [[1, 2]] * 10_000})
    pieces = cut(table, "key", [0, 5, 9])
    assert [len(piece) for piece in pieces] == [0, 10_000, 0]
    assert [pa.ipc.get_record_batch_size(piece) < 1_000 for piece in pieces] == [True, False, True]
