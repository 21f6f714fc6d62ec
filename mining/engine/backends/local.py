"""Worker processes on this machine, which listen on loopback only."""

from __future__ import annotations

import logging
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import dask
from dask.system import CPU_COUNT

from mining.engine.tasks import Engine
from mining.errors import MiningError
from mining.settings.execution import Cluster

NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}

_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.pause": False,  # a worker holds little but its running tasks, so it would never resume
}
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@contextmanager
def processes(count: int, cluster: Cluster, warm_up: Callable[[], None]) -> Iterator[Engine]:
    """`warm_up` runs here and in the workers' parent at once, so that neither waits for the other's imports."""
    with (
        tempfile.TemporaryDirectory(prefix="headlines-workers-", ignore_cleanup_errors=True) as spill,
        _nursery(spill) as nursery,
    ):
        _send(nursery, warm_up)
        from distributed import Client, Scheduler, SpecCluster
        from distributed.system import MEMORY_LIMIT

        # It would report each ended worker with a traceback, at times after `silence_logs` has lapsed.
        logging.getLogger("distributed.batched").setLevel(logging.WARNING)
        scheduler = {"cls": Scheduler, "options": {"host": "127.0.0.1", "port": 0, **NO_DASHBOARD}}
        with (
            dask.config.set(_CONFIG),
            SpecCluster(scheduler=scheduler, silence_logs=logging.CRITICAL) as started,
            Client(started.scheduler_address, set_as_default=False) as client,
        ):
            options = {
                "scheduler_ip": started.scheduler_address,
                "host": "127.0.0.1",
                "nthreads": cluster.cores or max(1, min(2, CPU_COUNT // count)),
                "memory_limit": cluster.memory or MEMORY_LIMIT // count,
                "local_directory": spill,
                **NO_DASHBOARD,
            }
            try:
                _send(nursery, (count, options, _CONFIG))
                warm_up()
                deadline = time.monotonic() + cluster.wait
                while len(started.scheduler.running) < count:
                    if nursery.poll() is not None or time.monotonic() > deadline:
                        raise MiningError("The local workers did not start. Use threads instead, with --workers 0.")
                    time.sleep(0.01)
                yield Engine(client, patience=cluster.wait, stop_workers=partial(_stop, nursery))
            finally:
                _stop(nursery)


@contextmanager
def _nursery(spill: str) -> Iterator[subprocess.Popen[bytes]]:
    environment = _ONE_THREAD | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-P", "-m", "mining.engine.backends.nursery", spill]
    # In a session of its own, Ctrl-C does not reach it, and one signal ends it with its workers.
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "bufsize": 0}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as nursery:
        try:
            yield nursery
        finally:
            _stop(nursery)


def _send(nursery: subprocess.Popen[bytes], message: object) -> None:
    assert nursery.stdin
    with suppress(BrokenPipeError):  # noticed while waiting for workers
        nursery.stdin.write(pickle.dumps(message))


def _stop(nursery: subprocess.Popen[bytes]) -> None:
    """Workers hold nothing that needs saving."""
    if nursery.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(nursery.pid, signal.SIGKILL)
        nursery.wait()
