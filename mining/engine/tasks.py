"""Running plain functions as Dask tasks, the same way on threads and on a cluster."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from dask import threaded
from dask.base import compute
from dask.delayed import Delayed, delayed
from dask.system import CPU_COUNT

from mining.engine.lazy import Lazy, as_lazy
from mining.engine.progress import Progress

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    import dask.dataframe as dd
    from distributed import Client

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Items: TypeAlias = "Sequence[Any] | dd.DataFrame"
"""A task gets the value of a `Lazy` or `Delayed` item. A dataframe's items are its partitions, as (number, block)."""

_FAN_IN = 8
_SECONDS_TO_DRAIN = 20

# In a worker: how many tasks of each engine are running, and the engines that have halted.
_running: Counter[str] = Counter()
_halted: set[str] = set()
_changed = threading.Condition()


@dataclass
class Engine:
    """Tasks go to the client's cluster if there is one, and else to the pool's threads. Threads may share it."""

    client: Client | None = None
    pool: ThreadPoolExecutor | None = None
    shares_disk: bool = True  # whether workers see the driver's temporary folder
    patience: float = 300  # seconds to go without a worker
    stop_workers: Callable[[], None] | None = None  # if they are this engine's own
    timings: dict[str, float] = field(default_factory=dict)
    _id: str = field(default_factory=lambda: uuid.uuid4().hex)
    _is_halted: threading.Event = field(default_factory=threading.Event)

    @property
    def cores(self) -> int:
        return sum(self.client.nthreads().values()) or 1 if self.client else CPU_COUNT

    def map(self, function: Callable[..., Result], items: Items, *shared: Any, label: str) -> list[Result]:
        """`function(item, *shared)` for each item; `shared` is sent to a worker once."""
        tasks = self.tasks(function, items, *shared, label=label)
        return self.compute(tasks, tasks, label)

    def fold(
        self,
        function: Callable[..., Result],
        merge: Callable[[list[Result]], Result],
        items: Items,
        *shared: Any,
        label: str,
    ) -> Result:
        """As `map`, with the results merged on the workers, in the order of the items. There must be an item."""
        level = tasks = self.tasks(function, items, *shared, label=label)
        combine = delayed(merge, name=_name("merge"))
        while len(level) > 1:
            name, starts = _name("merge"), range(0, len(level), _FAN_IN)
            level = [combine(level[start : start + _FAN_IN], dask_key_name=(name, start)) for start in starts]
        merged: Result = self.compute(level, tasks, label)[0]
        return merged

    def tasks(self, function: Callable[..., Any], items: Items, *shared: Any, label: str) -> list[Delayed]:
        """What `map` would compute."""
        call, name = delayed(_Call(self._id, function, shared), name=_name("shared"), traverse=False), _name(label)
        if not isinstance(items, Sequence):
            options = {"meta": (None, "object"), "enforce_metadata": False, "token": label.replace(" ", "_")}
            return list(items.map_partitions(_on_block, call, **options).to_delayed())
        run, lazy = delayed(_on_item, name=name), map(as_lazy, items)
        return [run(call, item, *item.inputs.values(), dask_key_name=(name, i)) for i, item in enumerate(lazy)]

    def compute(self, wanted: list[Delayed], counted: list[Delayed], label: str) -> list[Any]:
        """The values of `wanted`. Progress goes by the tasks in `counted`."""
        if self._is_halted.is_set():
            raise CancelledError
        if not wanted:
            return []
        progress = Progress(label, len(counted))
        progress.advance(0)
        if self.client is not None:
            from mining.engine import remote

            return remote.compute(self.client, wanted, counted, progress, self.patience, self._is_halted)
        keys = {task.key for task in counted}
        watch = (None, None, None, lambda key, *_: progress.advance() if key in keys else None, None)
        return list(compute(*wanted, optimize_graph=False, scheduler=threaded.get, pool=self.pool, callbacks=[watch]))

    def on_each_worker(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call a function in every worker process; threads have none. Its errors name the worker."""
        if self.client is not None:
            from mining.engine import remote

            remote.on_each_worker(self.client, function, *arguments)

    def halt(self) -> None:
        """After a failure, see that no task goes on writing. The engine is of no use afterwards."""
        if self._is_halted.is_set():
            return
        self._is_halted.set()
        if self.stop_workers:
            self.stop_workers()
        elif self.client is not None and self.client.status == "running":
            self.on_each_worker(_drain, self._id)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage of the job for the log and the manifest. Stages may overlap."""
        started = time.perf_counter()
        yield
        seconds = time.perf_counter() - started
        self.timings[name] = round(self.timings.get(name, 0) + seconds, 3)
        logger.info("%s: %.1f s", name, seconds)


class _Call:
    def __init__(self, engine: str, function: Callable[..., Any], shared: tuple[Any, ...]) -> None:
        self.engine, self.function, self.shared = engine, function, shared

    def run(self, item: Any) -> Any:
        with _changed:
            if self.engine in _halted:
                return None
            _running[self.engine] += 1
        try:
            return self.function(item, *self.shared)
        finally:
            with _changed:
                _running[self.engine] -= 1
                _changed.notify_all()


def _on_item(call: _Call, item: Lazy, *computed: Any) -> Any:
    return call.run(item.value(*computed))


def _on_block(block: Any, call: _Call, partition_info: Any = None) -> Any:
    return call.run((partition_info["number"], block))


def _drain(engine: str) -> None:
    with _changed:
        _halted.add(engine)
        _changed.wait_for(lambda: not _running[engine], _SECONDS_TO_DRAIN)


def _name(label: str) -> str:
    return f"{label.replace(' ', '_')}-{uuid.uuid4().hex}"
