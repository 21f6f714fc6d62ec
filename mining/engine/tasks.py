"""Running plain functions as Dask tasks, the same way on threads and on a cluster."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from dask.base import compute
from dask.callbacks import Callback
from dask.delayed import Delayed, delayed

from mining.engine.progress import Progress

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from distributed import Client

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_FAN_IN = 8
_SECONDS_TO_DRAIN = 20

# In a worker: how many tasks of each engine are running, and the engines that have halted.
_running: Counter[str] = Counter()
_halted: set[str] = set()
_changed = threading.Condition()


@dataclass
class Engine:
    """Tasks go to the client's cluster if there is one, and else to the pool's threads."""

    client: Client | None = None
    pool: ThreadPoolExecutor | None = None
    shares_disk: bool = True  # whether workers see the driver's temporary folder
    patience: float = 300  # seconds to go without a worker
    stop_workers: Callable[[], None] | None = None  # if they are this engine's own
    timings: dict[str, float] = field(default_factory=dict)
    _id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def map(self, function: Callable[..., Result], items: Sequence[Any], *shared: Any, label: str) -> list[Result]:
        """`function(item, *shared)` for each item. A `Delayed` item is computed first; `shared` is sent once."""
        tasks = self._tasks(function, items, shared, label)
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
        level = tasks = self._tasks(function, items, shared, label)
        while len(level) > 1:
            groups = [level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN)]
            level = [delayed(merge, name=_key("merge"))(group, dask_key_name=_key("merge")) for group in groups]
        merged: Result = self._compute(level, tasks, label)[0]
        return merged

    def on_each_worker(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call a function in every worker process; threads have none. Its errors name the worker."""
        if self.client is not None:
            from mining.engine import remote

            remote.on_each_worker(self.client, function, *arguments)

    def halt(self) -> None:
        """After a failure, see that no task goes on writing. The engine is of no use afterwards."""
        if self.stop_workers:
            self.stop_workers()
        elif self.client is not None and self.client.status == "running":
            self.on_each_worker(_drain, self._id)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage of the job for the log and the manifest."""
        started = time.perf_counter()
        yield
        seconds = time.perf_counter() - started
        self.timings[name] = round(self.timings.get(name, 0) + seconds, 3)
        logger.info("%s: %.1f s", name, seconds)

    def _tasks(
        self, function: Callable[..., Any], items: Sequence[Any], shared: tuple[Any, ...], label: str
    ) -> list[Delayed]:
        call = delayed(_Call(self._id, function, shared), name=_key("shared"), traverse=False)
        run = delayed(_Call.run, name=label)
        hidden = [item if isinstance(item, Delayed) else _Item(item) for item in items]
        return [run(call, item, dask_key_name=_key(label)) for item in hidden]

    def _compute(self, wanted: list[Delayed], counted: list[Delayed], label: str) -> list[Any]:
        if not wanted:
            return []
        progress = Progress(label, len(counted))
        progress.advance(0)
        if self.client is not None:
            from mining.engine import remote

            return remote.compute(self.client, wanted, counted, progress, self.patience)
        keys = {task.key for task in counted}
        watcher = Callback(posttask=lambda key, *_: progress.advance() if key in keys else None)
        options = {"scheduler": "threads", "pool": self.pool, "callbacks": [watcher._callback]}
        return list(compute(*wanted, optimize_graph=False, **options))


class _Item:
    """Hides a value from Dask, which would otherwise search it for tasks and rebuild it."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Call:
    def __init__(self, engine: str, function: Callable[..., Any], shared: tuple[Any, ...]) -> None:
        self.engine, self.function, self.shared = engine, function, shared

    def run(self, item: Any) -> Any:
        with _changed:
            if self.engine in _halted:
                return None
            _running[self.engine] += 1
        try:
            return self.function(item.value if isinstance(item, _Item) else item, *self.shared)
        finally:
            with _changed:
                _running[self.engine] -= 1
                _changed.notify_all()


def _drain(engine: str) -> None:
    with _changed:
        _halted.add(engine)
        _changed.wait_for(lambda: not _running[engine], _SECONDS_TO_DRAIN)


def _key(label: str) -> str:
    return f"{label.replace(' ', '_')}-{uuid.uuid4().hex}"
