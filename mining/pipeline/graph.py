"""The job as one Dask graph. Its tasks are stages, which run on the driver and fan out over the workers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import pyarrow as pa
from dask import threaded
from dask.base import compute
from dask.delayed import Delayed, delayed

from mining import registry
from mining.engine.tasks import Engine
from mining.pipeline.analysing import Basis, checked_steps, finish, prepare, write_documents
from mining.settings import Settings
from mining.steps import Steps
from mining.text.hashing import hash_64

_STAGES_AT_ONCE = 32  # they mostly wait for their tasks


def stage(name: str, function: Callable[..., Any], *inputs: Delayed, after: Delayed | None = None) -> Delayed:
    """`function(*inputs)`. Bind any other argument with `partial`, where Dask will not search it for tasks."""
    task: Delayed = delayed(_Stage(function), name=name)(after, *inputs, dask_key_name=name)
    return task


def loading_dataframes() -> Delayed:
    return stage("load dataframes", _load_dataframes)


def analysing(
    chosen: dict[str, Steps], basis: Basis, corpus: Delayed, loaded: Delayed, engine: Engine, done: set[str]
) -> tuple[Delayed, list[Delayed]]:
    """The stage that writes `documents`, and the last stage of each analysis.

    An analysis waits only for what it declares. So work that needs no model goes on while models are fitted.
    """
    declared, prepared, ready = registry.declared(), dict[str, Delayed](), dict[str, Delayed]()
    for_tasks = [] if engine.client else [(name, steps.task_imports) for name, steps in chosen.items()]
    for_fits = [] if basis.models else [(name, steps.fit_imports) for name, steps in chosen.items()]
    for name, modules in for_tasks + for_fits:
        if modules:  # one after another, as two threads that enter one package can deadlock its imports
            loaded = ready[name] = stage(f"load {modules[0]} for {name}", partial(_import_each, modules), after=loaded)
    for name, steps in chosen.items():
        needed = [prepared[need.partition(".")[0]] for need in declared[name].needs]
        function = partial(prepare, declared[name], steps, basis)
        prepared[name] = stage(f"prepare {name}", function, corpus, *needed, after=ready.get(name))

    def adding(columns: tuple[str, ...]) -> list[Delayed]:
        return [prepared[name] for name in chosen if set(columns) & set(declared[name].columns)]

    finished = [
        stage(f"finish {name}", partial(finish, done), prepared[name], *adding(declared[name].uses), after=loaded)
        for name in chosen
    ]
    annotated = [prepared[name] for name in chosen if declared[name].columns]
    return stage("write documents", partial(write_documents, done), corpus, *annotated), finished


def run_stages(last: Delayed, engine: Engine) -> Any:
    """The first failure halts the engine, and is raised once every other stage has stopped."""
    with ThreadPoolExecutor(_STAGES_AT_ONCE, "stage") as pool:
        try:
            return compute(last, scheduler=threaded.get, pool=pool, optimize_graph=False, callbacks=[])[0]
        except BaseException:
            with suppress(Exception):
                engine.halt()
            raise


def warm_up(settings: Settings, *, is_driver: bool = False) -> None:
    """In a worker before it takes tasks, or in the driver while it waits for workers."""
    _load_dataframes()
    if not is_driver:
        _import_each([name for steps in checked_steps(settings).values() for name in steps.task_imports])


class _Stage:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, _after: object, *inputs: Any) -> Any:
        return self.function(*inputs)


def _load_dataframes() -> None:
    # Numba first, under its own lock, since the first passes need it and Dask's dataframes import parts of it.
    hash_64(pa.array(["start Numba"]))
    import_module("dask.dataframe")


def _import_each(names: Iterable[str]) -> None:
    for name in names:
        import_module(name)
