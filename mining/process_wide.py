"""Changing, for a moment, a setting that the whole process shares.

Stages of a job run side by side, and two overlapping changes would each restore the other's value.
"""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import dask
from threadpoolctl import threadpool_limits

_configuring, _limiting = threading.RLock(), threading.RLock()


@contextmanager
def configured(values: Mapping[str, Any]) -> Iterator[None]:
    """With these values in Dask's configuration."""
    with _configuring, dask.config.set(values):
        yield


@contextmanager
def single_threaded() -> Iterator[None]:
    """Limit the BLAS and OpenMP libraries that are loaded. More threads only spin, and would change the rounding."""
    if all(os.environ.get(name) == "1" for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")):
        yield  # they were loaded so, and finding them takes a while
        return
    with _limiting, threadpool_limits(1):
        yield
