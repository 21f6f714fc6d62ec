"""Waiting on a distributed cluster, never for ever."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any

from dask.delayed import Delayed, delayed
from distributed import Client, Future, KilledWorker
from distributed.comm.core import CommClosedError

from mining.engine.progress import Progress
from mining.errors import InputError, MiningError
from mining.process_wide import configured

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 2
_LESS_MEMORY = "Give workers more memory or lower --partition-size, and run the command again."


def compute(
    client: Client,
    wanted: list[Delayed],
    counted: list[Delayed],
    progress: Progress,
    patience: float,
    is_halted: threading.Event,
) -> list[Any]:
    # Watching the future of a task that is merged later would keep its result in memory until the end.
    signals = [] if counted is wanted else [delayed(_forget, name="done")(task) for task in counted]
    with _explaining(progress.label):
        futures = start(client, signals + wanted)
        signal_keys, counted_keys = ({future.key for future in futures[:n]} for n in (len(signals), len(counted)))
        try:
            for future in _as_completed(client, futures, patience, is_halted):
                if future.status != "finished":
                    future.result()
                if future.key in counted_keys:
                    progress.advance()
                if future.key in signal_keys:
                    future.release()
            return list(client.gather(futures[len(signals) :]))
        finally:
            for future in futures:
                future.release()


def start(client: Client, tasks: list[Delayed]) -> list[Future[Any]]:
    with configured({"distributed.admin.large-graph-warning-threshold": "1GB"}):  # models ride in the graph
        return list(client.compute(tasks, optimize_graph=False))


def on_each_worker(client: Client, function: Callable[..., Any], *arguments: Any) -> None:
    with _explaining("checking workers"):
        for worker, outcome in client.run(_off_the_loop, function, *arguments, on_error="return").items():
            if isinstance(outcome, MiningError):
                raise type(outcome)(f"Worker {worker}: {outcome}")
            # A worker that has died meanwhile will get no tasks.
            if isinstance(outcome, Exception) and not _is_lost_connection(outcome):
                raise outcome


def await_workers(client: Client, seconds: float, way_out: str) -> None:
    """Until there is one; others may join later."""
    if client.nthreads():
        return
    logger.info("Waiting up to %g s for a worker", seconds)
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        raise InputError(
            f'No worker joined the cluster in {seconds:g} s. {way_out}, or raise "wait" in [cluster].'
        ) from None


def _as_completed(
    client: Client, futures: list[Future[Any]], patience: float, is_halted: threading.Event
) -> Iterator[Future[Any]]:
    ended: SimpleQueue[Future[Any]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    left, last_manned = len(futures), time.monotonic()
    while left:
        try:
            yield ended.get(timeout=_SECONDS_BETWEEN_LOOKS)
            left, last_manned = left - 1, time.monotonic()
        except Empty:
            if is_halted.is_set():
                raise CancelledError from None
            statuses = {worker["status"] for worker in client.scheduler_info(n_workers=-1)["workers"].values()}
            if "running" in statuses:
                last_manned = time.monotonic()
            elif time.monotonic() - last_manned > patience:
                if "paused" in statuses:
                    raise MiningError(f"Every worker has paused for lack of memory. {_LESS_MEMORY}") from None
                raise MiningError(f"No worker has been left for {patience:g} s. Run the command again.") from None


@contextmanager
def _explaining(label: str) -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise MiningError(f"{label}: one task has killed several workers in turn. {_LESS_MEMORY}") from None
    except Exception as error:
        if isinstance(error, CancelledError) or _is_lost_connection(error):
            raise MiningError(f"{label}: the connection to the scheduler was lost. Run the command again.") from error
        raise


def _is_lost_connection(error: Exception) -> bool:
    return isinstance(error, CommClosedError) or (isinstance(error, OSError) and "trying to connect" in str(error))


async def _off_the_loop(function: Callable[..., Any], *arguments: Any) -> Exception | None:
    """A worker whose event loop is blocked is taken for dead."""
    try:
        await asyncio.to_thread(function, *arguments)
    except MiningError as error:
        return error
    return None


def _forget(_: object) -> None:
    return None
