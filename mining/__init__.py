"""Clusters, n-grams, sentiment, topics, entities and trends for millions of headlines, on Dask."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mining.errors import ConflictError, InputError, MiningError

if TYPE_CHECKING:
    from mining.api import collect, compare, forget, open, run, update
    from mining.results import Results

__all__ = [
    "ConflictError",
    "InputError",
    "MiningError",
    "Results",
    "collect",
    "compare",
    "forget",
    "open",
    "run",
    "update",
]


def __getattr__(name: str) -> Any:
    # Deferred, so that `headlines --help` does not wait for Arrow and Dask.
    if name in __all__:
        return getattr(import_module("mining.api"), name)
    raise AttributeError(f"module 'mining' has no attribute {name!r}")
