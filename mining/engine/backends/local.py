"""Worker processes on this machine: a `LocalCluster` on loopback, with a TLS key made for the job."""

from __future__ import annotations

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dask.system import CPU_COUNT

from mining.engine.backends import APART, WARM_UP_FILE, local_cluster
from mining.engine.tasks import Engine
from mining.errors import MiningError
from mining.interpreter import ENVIRONMENT
from mining.settings.execution import Cluster

_UNTIDY_END = "ignore::UserWarning:multiprocessing.resource_tracker"  # it frees what killed workers held, and says so


@contextmanager
def processes(count: int, cluster: Cluster, warm_up: Callable[..., None]) -> Iterator[Engine]:
    """The driver warms up while the workers do, so that neither waits for the other's imports."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="headlines-", ignore_cleanup_errors=True))
        (warm_up_file := Path(folder, "warm-up")).write_bytes(pickle.dumps(warm_up))
        options = {
            "n_workers": count,
            "threads_per_worker": cluster.cores or max(1, min(2, CPU_COUNT // count)),
            "local_directory": folder,
            "death_timeout": cluster.wait,
        } | ({"memory_limit": cluster.memory} if cluster.memory else {})
        command = [sys.executable, "-P", "-W", _UNTIDY_END, "-m", local_cluster.__name__, json.dumps(options)]
        own = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), WARM_UP_FILE: str(warm_up_file)}
        environment = ENVIRONMENT | dict(os.environ) | own
        program = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **APART)
        stack.callback(program.communicate, b"end")
        from distributed import Client

        warm_up(is_driver=True)
        try:
            assert program.stdout
            address, security = pickle.load(program.stdout)
        except EOFError:
            raise MiningError("The local workers did not start. Use threads instead, with --workers 0.") from None
        client = stack.enter_context(Client(address, security=security, set_as_default=False))
        yield Engine(client, patience=cluster.wait, stop_workers=stack.close)
