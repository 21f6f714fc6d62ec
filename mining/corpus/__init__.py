"""The rows that a run works on, as a Dask dataframe, and one partition of it as a task sees it."""
