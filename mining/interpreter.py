"""Two of Python's defaults that hold a job back."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def unhindered() -> Iterator[None]:
    """Change them for as long as the block lasts."""
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    # Tasks return to Python between short Arrow and NumPy calls, and would wait 5 ms each time for a busy thread.
    sys.setswitchinterval(0.0002)
    # Imports make a million objects that are never garbage. Searching them takes a second in all.
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
