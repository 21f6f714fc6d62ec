"""The Dask side: connecting, partitioning, and mapping and merging over partitions."""
