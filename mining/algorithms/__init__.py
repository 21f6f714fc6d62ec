"""Methods as plain functions over arrays and tables, which know nothing of Dask or of the job."""
