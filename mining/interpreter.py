"""Keeping the interpreter out of a job's way."""

import os
import threading

in_turn = threading.Lock()
"""Hold this through a long loop of plain Python. Two such threads only slow each other, and starve compiled work."""

ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # Dask supplies the parallelism; BLAS threads would only spin beside it
    "OMP_NUM_THREADS": "1",
    "ACERO_ALIGNMENT_HANDLING": "reallocate",  # or Arrow complains of tables that came over the network
}
"""Defaults for the processes that are the job's own. A caller's process is left as it is."""


def shares_freed_memory() -> bool:
    """Whether what one thread frees can serve the others, as the command arranges. That saves a third of a run's."""
    return "MALLOC_ARENA_MAX" in os.environ
