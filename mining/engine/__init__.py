"""The Dask side: connecting, partitioning, and mapping and merging over partitions."""

import os

# Tables that come over the network are not aligned in memory, and Arrow's default is to complain on standard error.
os.environ.setdefault("ACERO_ALIGNMENT_HANDLING", "reallocate")
