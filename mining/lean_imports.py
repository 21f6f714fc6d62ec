"""Loading only the parts of big libraries that a job uses. This is for the job's own processes, never a caller's.

A package's `__init__` usually imports all of the package, and much else: dask-ml's k-means alone would bring SciPy's
statistics and most of scikit-learn. Here that `__init__` waits until somebody asks for a name that only it can give.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_WAITING = {
    "dask_ml": (),
    "dask_ml.cluster": ("k_means",),
    "dask_ml.metrics": ("pairwise",),
    "distributed": ("_version",),
    "numpy.f2py": (),
    "numpy.testing": (),
    "scipy.fftpack": (),
    "scipy.stats": (),
    "sklearn.cluster": ("_kmeans",),
    "sklearn.metrics": ("pairwise",),
    "sklearn.preprocessing": ("_data",),
}
"""The packages whose `__init__` waits, each with the modules in which a name is looked for first."""

_OPTIONAL = {"nltk": ("scipy.stats", "sklearn")}
"""What a package imports only if it is installed, and for nothing that a job uses."""

_hidden: ContextVar[tuple[str, ...]] = ContextVar("hidden", default=())


def import_leanly() -> None:
    """For the rest of the process."""
    sys.meta_path.insert(0, _Finder())


@contextmanager
def hiding(*packages: str) -> Iterator[None]:
    """In a process that imports leanly, these cannot be loaded meanwhile."""
    token = _hidden.set(packages)
    try:
        yield
    finally:
        _hidden.reset(token)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in _hidden.get():
            raise ModuleNotFoundError(name=name)
        spec = PathFinder.find_spec(name, path) if name in _WAITING or name in _OPTIONAL else None
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = (_WaitingLoader if name in _WAITING else _HidingLoader)(name, spec.origin)
        return spec


class _HidingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with hiding(*_OPTIONAL[self.name]):
            super().exec_module(module)


class _WaitingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        self._package, self._lock, self._has_begun = module, threading.RLock(), False
        vars(module)["__getattr__"] = self._find

    def _find(self, name: str) -> Any:
        package = self._package
        if not self._has_begun and name != "__all__":
            for part in _WAITING[self.name]:
                module = import_module(f"{self.name}.{part}")
                if name == part or name in vars(module):
                    return module if name == part else vars(module)[name]
        with self._lock:
            if not self._has_begun and self.name not in _hidden.get():
                self._has_begun = True
                super().exec_module(package)
                if vars(package)["__getattr__"] != self._find:  # it has one of its own
                    return getattr(package, name)
        if name not in vars(package):
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        return vars(package)[name]
