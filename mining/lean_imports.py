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
    "dask_ml": ("utils",),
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

_WAITING_ONLY_FOR = {"distributed": "dask_ml._compat"}
"""That module asks only for the version. If it comes first, the job is on threads and needs no more."""

_OPTIONAL = {
    "dask.array.chunk_types": ("sparse",),
    "nltk": ("scipy.stats", "sklearn"),
    "numba.core.typing.cffi_utils": ("cffi",),
}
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


def _is_hidden(name: str) -> bool:
    """Even if its package is loaded: a part that needed something hidden would be left half loaded."""
    return any(f"{name}.".startswith(f"{package}.") for package in _hidden.get())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if _is_hidden(name):
            raise ModuleNotFoundError(name=name)
        loader = _loader_of(name) if target is None else None
        spec = PathFinder.find_spec(name, path) if loader else None
        if loader and spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = loader(name, spec.origin)
        return spec


def _loader_of(name: str) -> type[SourceFileLoader] | None:
    package, _, own = name.rpartition(".")
    if name in _WAITING:
        return None if name in _WAITING_ONLY_FOR and _WAITING_ONLY_FOR[name] not in sys.modules else _WaitingLoader
    if name == "dask.utils":
        return _UndocumentingLoader
    if package in _WAITING and own not in _WAITING[package] and not own.startswith("_"):
        return _PackageFirstLoader
    return _HidingLoader if name in _OPTIONAL else None


class _HidingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with hiding(*_OPTIONAL[self.name]):
            super().exec_module(module)


class _UndocumentingLoader(SourceFileLoader):
    """Dask would rewrite NumPy's and pandas's help for each of its own functions, which nobody reads here."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module).update(derived_from=lambda *_, **__: lambda method: method, skip_doctest=lambda text: text or "")


class _PackageFirstLoader(SourceFileLoader):
    """For any other public module of a waiting package, whose circular imports may work only in the usual order."""

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        getattr(sys.modules[self.name.rpartition(".")[0]], "__all__", None)  # which runs its `__init__`
        self._loaded = sys.modules.get(self.name)
        return self._loaded

    def exec_module(self, module: ModuleType) -> None:
        if self._loaded is None:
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
            if not self._has_begun and not _is_hidden(self.name):
                self._has_begun = True
                super().exec_module(package)
                if vars(package)["__getattr__"] != self._find:  # it has one of its own
                    return getattr(package, name)
        if name not in vars(package):
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        return vars(package)[name]
