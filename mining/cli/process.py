"""Tuning a process that runs one command and ends. None of this would be polite in a caller's Python process."""

import atexit
import ctypes
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from mining.interpreter import ENVIRONMENT
from mining.lean_imports import hiding, import_leanly

# glibc's names for its options, and their numbers in mallopt.
_MALLOC = {
    "MALLOC_TRIM_THRESHOLD_": (-1, 2**28),
    "MALLOC_TOP_PAD_": (-2, 2**26),
    "MALLOC_MMAP_THRESHOLD_": (-3, 2**25),
    "MALLOC_ARENA_MAX": (-8, max(1, (os.cpu_count() or 1) // 4)),  # or what one thread frees, no other can use
}


def run_and_exit(command: Callable[[], int]) -> NoReturn:
    # Schedulers end a job with SIGTERM; clusters and scratch must then go as they do on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.update({name: value for name, value in ENVIRONMENT.items() if name not in os.environ})
    # Tasks return to Python between short Arrow and NumPy calls, and would wait 5 ms each time for a busy thread.
    sys.setswitchinterval(0.0001)
    # Imports make nearly a million objects that are never garbage. Searching them takes a second in all.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name or headline that its encoding lacks
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")  # of what it would lose on saving
    _reuse_freed_memory()
    import_leanly()

    statuses: list[int] = []
    # Registered first, this runs last: all that it skips is freeing every object in turn.
    atexit.register(lambda: statuses and os._exit(statuses[0]))
    status = command()
    gc.disable()
    sys.stderr.flush()
    statuses.append(status)
    sys.exit(status)


def start_arrow_alone() -> None:
    """On its first array, Arrow imports pandas to see whether the values are a Series. It does not look twice."""
    import pyarrow as pa

    with hiding("pandas"):
        pa.array([0])


def _reuse_freed_memory() -> None:
    """By default each large temporary array goes back to the system, and the next one is faulted in page by page."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that Arrow and NumPy reuse each other's
        for name, (option, size) in _MALLOC.items():
            mallopt(option, int(os.environ.setdefault(name, str(size))))  # the variable is for worker processes
