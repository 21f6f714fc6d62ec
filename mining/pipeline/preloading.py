"""Loading slow libraries ahead of their use."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

import pyarrow as pa

from mining import analyses
from mining.analyses.base import Analysis
from mining.settings import Settings
from mining.text.hashing import hash_64
from mining.text.stems import stem_words


@dataclass(frozen=True)
class Preloading:
    """Wait for a step before using what it loads: two threads that enter one package can deadlock its imports."""

    dataframes: Future[None]
    analyses: Future[None]


@contextmanager
def preloading(chosen: list[Analysis]) -> Iterator[Preloading]:
    """On the driver, while the first passes run, which mostly leave the interpreter free."""
    names = [name for analysis in chosen for name in analysis.slow_imports]
    with ThreadPoolExecutor(1) as loader:
        yield Preloading(loader.submit(_load_dataframes), loader.submit(_import_each, names))


def warm_up(settings: Settings) -> None:
    """In a worker, before it takes tasks."""
    analyses.chosen(settings)
    _load_dataframes()
    stem_words(pa.array(["warming"]), settings.stemmer)


def _load_dataframes() -> None:
    # Numba first, under its own lock, since the first passes need it and Dask's dataframes import parts of it.
    hash_64(pa.array(["start Numba"]))
    import_module("dask.dataframe")


def _import_each(names: list[str]) -> None:
    for name in names:
        import_module(name)
