"""Work that nothing waits for yet goes last, and so fills the gaps between the passes of a fit."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

priority = ContextVar("priority", default=0)
"""Of the tasks that this thread submits. As on a cluster, higher ones run first."""


def in_spare_time(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function whose tasks give way to all others."""
    token = priority.set(-1)
    try:
        return function(*arguments)
    finally:
        priority.reset(token)


class RankedPool(ThreadPoolExecutor):
    """Dask's threaded scheduler orders the tasks of one pass. This orders those of several."""

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._waiting: PriorityQueue[tuple[int, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
        self._turns = count()

    def submit(self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any) -> Future[Result]:
        super().submit(self._run_next)  # first, since a pool that has shut down refuses
        future: Future[Result] = Future()
        self._waiting.put((-priority.get(), next(self._turns), future, partial(function, *arguments, **keywords)))
        return future

    def _run_next(self) -> None:
        *_, future, call = self._waiting.get()
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
