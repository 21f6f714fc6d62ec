"""Keeping the interpreter out of a job's way."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NLTK_OPTIONAL_IMPORTS = ("scipy.stats", "sklearn")

in_turn = threading.Lock()
"""Hold this through a long loop of plain Python. Two such threads only slow each other, and starve compiled work."""

ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # Dask supplies the parallelism; BLAS threads would only spin beside it
    "ACERO_ALIGNMENT_HANDLING": "reallocate",  # or Arrow complains of tables that came over the network
}
"""Defaults for the processes that are the job's own. A caller's process is left as it is."""


@contextmanager
def quick_nltk() -> Iterator[None]:
    """For the job's own processes. NLTK spends nine tenths of its import on libraries that stemming never uses."""
    hidden = [name for name in _NLTK_OPTIONAL_IMPORTS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail at once
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
