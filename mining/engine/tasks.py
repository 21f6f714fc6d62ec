"""Running plain functions as Dask tasks, the same way on threads and on a cluster."""

from __future__ import annotations

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import dask
from dask.callbacks import Callback
from dask.delayed import Delayed

from mining.engine.progress import Progress

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from distributed import Client

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_FAN_IN = 8


@dataclass
class Engine:
    """Tasks go to the client's cluster if there is one, and else to the pool's threads."""

    client: Client | None = None
    pool: ThreadPoolExecutor | None = None
    shares_disk: bool = True  # whether workers see the driver's temporary folder
    timings: dict[str, float] = field(default_factory=dict)

    def map(self, function: Callable[..., Result], items: Sequence[Any], *shared: Any, label: str) -> list[Result]:
        """`function(item, *shared)` for each item. A `Delayed` item is computed first; `shared` is sent once."""
        tasks = _tasks(function, items, shared, label)
        return self._compute(tasks, tasks, label)

    def fold(
        self,
        function: Callable[..., Result],
        merge: Callable[[list[Result]], Result],
        items: Sequence[Any],
        *shared: Any,
        label: str,
    ) -> Result:
        """As `map`, with the results merged on the workers, in the order of the items. There must be an item."""
        level = tasks = _tasks(function, items, shared, label)
        while len(level) > 1:
            groups = [level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN)]
            level = [dask.delayed(merge, name=_key("merge"))(group, dask_key_name=_key("merge")) for group in groups]
        merged: Result = self._compute(level, tasks, label)[0]
        return merged

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage of the job for the log and the manifest."""
        started = time.perf_counter()
        yield
        seconds = time.perf_counter() - started
        self.timings[name] = round(self.timings.get(name, 0) + seconds, 3)
        logger.info("%s: %.1f s", name, seconds)

    def _compute(self, wanted: list[Delayed], counted: list[Delayed], label: str) -> list[Any]:
        if not wanted:
            return []
        progress = Progress(label, len(counted))
        progress.advance(0)
        if self.client is not None:
            return _compute_on_cluster(self.client, wanted, counted, progress)
        keys = {task.key for task in counted}
        watcher = Callback(posttask=lambda key, *_: progress.advance() if key in keys else None)
        options = {"scheduler": "threads", "pool": self.pool, "callbacks": [watcher._callback]}
        return list(dask.compute(*wanted, optimize_graph=False, **options))


def _compute_on_cluster(client: Client, wanted: list[Delayed], counted: list[Delayed], progress: Progress) -> list[Any]:
    from distributed import as_completed

    # Watching a task's own future would keep its result in memory until the end.
    signals = [dask.delayed(_forget, name="done")(task, dask_key_name=_key("done")) for task in counted]
    futures = client.compute(signals + wanted, optimize_graph=False)
    try:
        for signal in as_completed(futures[: len(signals)], loop=client.loop):
            if signal.status != "finished":
                signal.result()
            progress.advance()
        return list(client.gather(futures[len(signals) :]))
    finally:
        for future in futures:
            future.release()


def _tasks(function: Callable[..., Any], items: Sequence[Any], shared: tuple[Any, ...], label: str) -> list[Delayed]:
    call = _opaque(_Call(function, shared))
    run = dask.delayed(_Call.run, name=label)
    return [run(call, item if isinstance(item, Delayed) else _Item(item), dask_key_name=_key(label)) for item in items]


class _Item:
    """Hides a value from Dask, which would otherwise search it for tasks and rebuild it."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Call:
    def __init__(self, function: Callable[..., Any], shared: tuple[Any, ...]) -> None:
        self.function, self.shared = function, shared

    def run(self, item: Any) -> Any:
        return self.function(item.value if isinstance(item, _Item) else item, *self.shared)


def _opaque(value: Any) -> Delayed:
    opaque: Delayed = dask.delayed(value, name=_key("shared"), traverse=False)
    return opaque


def _key(label: str) -> str:
    return f"{label.replace(' ', '_')}-{uuid.uuid4().hex}"


def _forget(_: object) -> None:
    return None
