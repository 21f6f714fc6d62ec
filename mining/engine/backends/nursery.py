"""The parent of local workers. It loads the libraries once, forks each worker, and replaces any that dies.

Being a program of its own, it never runs the user's main module again, as `multiprocessing` would. It reads two
pickles from the driver: what to load, and then the workers' options. When that pipe closes, it ends them all.
"""

from __future__ import annotations

import asyncio
import gc
import logging
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

_SECONDS_BEFORE_REPLACING = 0.2
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # tasks make long lists of strings, and little cyclic garbage


def main(spill_folder: str) -> None:
    try:
        gc.disable()
        warm_up = pickle.load(sys.stdin.buffer)
        import distributed  # noqa: F401

        with suppress(Exception):  # the task that needs what failed will report it
            warm_up()
        gc.freeze()  # or each worker's collector would copy every page that it shares with this process
        _keep_running(*pickle.load(sys.stdin.buffer))
    except EOFError:
        pass
    shutil.rmtree(spill_folder, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


def _keep_running(count: int, options: dict[str, Any], config: dict[str, Any]) -> None:
    # The system libraries of macOS do not survive a fork.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    workers: list[BaseProcess] = []
    while True:
        workers = [worker for worker in workers if worker.is_alive()]
        while len(workers) < count:
            workers.append(context.Process(target=_work, args=(options, config)))
            workers[-1].start()
        if sys.stdin.fileno() in wait([sys.stdin.fileno(), *(worker.sentinel for worker in workers)]):
            return
        time.sleep(_SECONDS_BEFORE_REPLACING)


def _work(options: dict[str, Any], config: dict[str, Any]) -> None:
    import dask
    from distributed import Worker

    async def serve() -> None:
        async with Worker(**options) as worker:
            await worker.finished()

    gc.enable()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    dask.config.set(config)
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # the driver reports what fails
    asyncio.run(serve())


if __name__ == "__main__":
    main(sys.argv[1])
