"""Headline mining on Dask."""
