"""The program that runs a `LocalCluster` for a driver, until the driver writes to its standard input or dies.

In the driver's own process, a cluster would run the user's main module again in every worker, and change the
environment, the logging and Dask's configuration.
"""

import gc
import json
import logging
import multiprocessing.util
import os
import pickle
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from mining.engine.backends import NO_DASHBOARD, WARM_UP_FILE
from mining.lean_imports import import_leanly

_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # A worker's death counts against every task in its queue, and several stages queue theirs at once.
    "distributed.scheduler.allowed-failures": 10,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.gil.enabled": False,
    # A worker holds little but its running tasks and mapped files, so neither of these would free anything.
    "distributed.worker.memory.pause": False,
    "distributed.worker.memory.terminate": False,
}
_LONGEST_FOLDER_FOR_A_SOCKET = 70


def main(options: dict[str, Any]) -> None:
    gc.set_threshold(1_000_000)  # imports make many objects, and no garbage
    from_driver, to_driver = os.dup(0), os.dup(1)
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    # A fork server loads the libraries once for all workers. Those of macOS do not survive a fork.
    forks = sys.platform == "linux" and len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_FOLDER_FOR_A_SOCKET
    if forks:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["mining.engine.backends.warm_worker"])
        forkserver.ensure_running()
    watcher = threading.Thread(target=_end_with_driver, args=(from_driver, options["local_directory"]))
    watcher.start()
    with open(to_driver, "wb") as answer:
        import_leanly()
        import dask
        from distributed import LocalCluster

        pickle.loads(Path(os.environ[WARM_UP_FILE]).read_bytes())  # imports the modules that graphs will name
        dask.config.set(_CONFIG | {"distributed.worker.multiprocessing-method": "forkserver" if forks else "spawn"})
        cluster = LocalCluster(
            host="127.0.0.1", security=True, scheduler_kwargs=NO_DASHBOARD, silence_logs=logging.CRITICAL, **options
        )
        pickle.dump((cluster.scheduler_address, cluster.security), answer)
    watcher.join()


def _end_with_driver(from_driver: int, folder: str) -> None:
    """Workers hold nothing that needs saving."""
    try:
        os.read(from_driver, 1)
        logging.disable()
        for worker in (workers := multiprocessing.active_children()):
            worker.kill()
        for worker in workers:
            worker.join()
        for leftover in (folder, multiprocessing.util.get_temp_dir()):
            shutil.rmtree(leftover, ignore_errors=True)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
