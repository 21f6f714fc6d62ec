"""Keeping the interpreter out of a job's way."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

in_turn = threading.Lock()
"""Hold this through a long loop of plain Python. Two such threads only slow each other, and starve compiled work."""


@contextmanager
def unhindered() -> Iterator[None]:
    """Change two of Python's defaults for as long as the block lasts."""
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    # Tasks return to Python between short Arrow and NumPy calls, and would wait 5 ms each time for a busy thread.
    sys.setswitchinterval(0.0001)
    # Imports make nearly a million objects that are never garbage. Searching them takes a second in all.
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if not gc.get_freeze_count():  # these two calls make every object old, which spares it the next searches
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*thresholds)
