"""Rows of the corpus as a Dask array, for libraries that take one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from dask.core import flatten
from dask.delayed import Delayed
from dask.local import nested_get
from numpy.typing import NDArray

from mining.algorithms.vectors import Codes, from_vectors, to_vectors
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.storage import Keep
from mining.engine.tasks import Engine
from mining.process_wide import configured

if TYPE_CHECKING:
    import dask.array as da


def array_of(corpus: Corpus, take: Callable[[Partition], Codes], *, label: str) -> da.Array:
    """A chunk for each partition of which `take` gives any rows. They stay on the workers, and some must be there."""
    import dask.array as da

    kept = corpus.storage.keep(_keep_codes, corpus.frame, corpus.workspace, take, label=label)
    shapes, tables = zip(*((shape, tables[0]) for shape, tables in kept if shape[0]), strict=True)
    chunks = zip(corpus.engine.tasks(_as_floats, tables, label=label), shapes, strict=True)
    array: da.Array = da.concatenate([da.from_delayed(chunk, shape, np.float64) for chunk, shape in chunks])
    return array


@contextmanager
def computing_on(engine: Engine, label: str) -> Iterator[None]:
    """What a library computes with Dask goes to the job's workers, with the job's progress and patience."""
    with configured({"scheduler": partial(_compute, engine, label), "array_optimize": None}):
        yield


def _compute(engine: Engine, label: str, expression: Any, keys: list[Any], **_: Any) -> Any:
    graph, wanted = dict(expression.__dask_graph__()), list(flatten(keys))
    tasks = [Delayed(key, graph) for key in wanted]
    return nested_get(keys, dict(zip(wanted, engine.compute(tasks, tasks, label), strict=True)))


def _keep_codes(
    item: tuple[int, pd.DataFrame], keep: Keep, workspace: Workspace, take: Callable[[Partition], Codes]
) -> tuple[int, ...]:
    codes = take(Partition(*item, workspace))
    keep(pa.table({"code": from_vectors(codes)}))
    return codes.shape


def _as_floats(table: pa.Table) -> NDArray[np.float64]:
    return to_vectors(table["code"], np.int8).astype(np.float64)
