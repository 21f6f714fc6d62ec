"""Choosing where tasks run."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from dask.system import CPU_COUNT

from mining.engine.tasks import Engine
from mining.errors import InputError
from mining.settings import Settings

# Threads start at once, but beyond a few of them the job's Python code keeps the rest waiting.
_CORES_THAT_THREADS_FILL = 4
_BYTES_THAT_REPAY_PROCESSES = 200_000_000


def _nothing(**_: bool) -> None:
    pass


def connect(
    settings: Settings, input_bytes: int = 0, warm_up: Callable[..., None] = _nothing, *, uses_store: bool = False
) -> AbstractContextManager[Engine]:
    """An engine on the cluster that the settings name, an active client, or this machine's cores.

    `warm_up()` loads what tasks will need, once for all local worker processes, and with `is_driver` what stages will.
    """
    cluster = settings.cluster
    match settings.runs_on:
        case "scheduler":
            from mining.engine.backends import existing

            return existing.at(settings.scheduler, cluster)
        case "slurm":
            from mining.engine.backends import slurm

            return slurm.workers(cluster)
        case "kubernetes":
            raise InputError("A Kubernetes job starts with `headlines submit --job FILE`. To run here, add --workers.")
    workers = cluster.workers if settings.workers is None else settings.workers
    if workers is None and (engine := _active_engine(settings)):
        return nullcontext(engine)
    if workers is None:
        is_large = CPU_COUNT > _CORES_THAT_THREADS_FILL and input_bytes > _BYTES_THAT_REPAY_PROCESSES
        workers = max(1, CPU_COUNT // (cluster.cores or 2)) if is_large or cluster.memory else 0
    if workers == 0:
        # With a store, one thread more than there are cores, as at any time one is likely to be waiting for it.
        return _threads(cluster.cores if cluster.kind == "local" and cluster.cores else CPU_COUNT + uses_store)
    from mining.engine.backends import local

    return local.processes(workers, cluster, warm_up)


@contextmanager
def _threads(count: int) -> Iterator[Engine]:
    with ThreadPoolExecutor(count) as pool:
        yield Engine(pool=pool, stop_workers=pool.shutdown)


def _active_engine(settings: Settings) -> Engine | None:
    client = None
    if "distributed" in sys.modules:
        with suppress(ValueError):
            client = sys.modules["distributed"].default_client()
    if client is None:
        return None
    from mining.engine.backends import existing

    return existing.engine_on(client, settings.cluster)
