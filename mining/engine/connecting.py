"""Choosing where tasks run."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from dask.system import CPU_COUNT

from mining.engine.tasks import Engine
from mining.errors import InputError
from mining.settings import Settings

# Threads start at once, but beyond a few of them the job's Python code keeps the rest waiting.
_CORES_THAT_THREADS_FILL = 4
_BYTES_THAT_REPAY_PROCESSES = 200_000_000


@contextmanager
def connect(settings: Settings, input_bytes: int = 0) -> Iterator[Engine]:
    """An engine on the cluster that the settings name, an active client, or this machine's cores."""
    if settings.scheduler is None and settings.workers is None and "distributed" in sys.modules:
        from distributed import default_client

        try:
            client = default_client()
        except ValueError:
            pass
        else:
            yield Engine(client, shares_disk=False)
            return
    workers = _default_workers(input_bytes) if settings.workers is None else settings.workers
    if settings.scheduler is None and workers == 0:
        with ThreadPoolExecutor(CPU_COUNT) as pool:
            yield Engine(pool=pool)
        return

    from distributed import Client, LocalCluster

    if settings.scheduler is not None:
        try:
            client = Client(settings.scheduler, timeout=10, set_as_default=False)
        except OSError as error:
            raise InputError(f"{settings.scheduler}: no Dask scheduler answers there.") from error
        with client:
            yield Engine(client, shares_disk=False)
        return
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=max(1, min(2, CPU_COUNT // workers)),
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.ERROR,
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield Engine(client)


def _default_workers(input_bytes: int) -> int:
    is_large = CPU_COUNT > _CORES_THAT_THREADS_FILL and input_bytes > _BYTES_THAT_REPAY_PROCESSES
    return int(CPU_COUNT) // 2 if is_large else 0
