"""How inner loops are compiled."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, update_wrapper  # noqa: TID251  # threads should share one dispatcher
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)

_to_explain = threading.Lock()  # taken once and never given back
_is_interpreting = ContextVar("is_interpreting", default=False)


def compiled(loop: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first use, keep the machine code on disk, and let other threads run meanwhile."""
    return cast(Callable[Arguments, Result], update_wrapper(_Loop(loop), loop))


def vectorised(loop: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """As `compiled`, and free to add floats in the order that suits the processor. One machine keeps to one order."""
    options = {"fastmath": {"reassoc", "contract", "nsz", "nnan"}, "error_model": "numpy"}
    return cast(Callable[Arguments, Result], update_wrapper(_Loop(loop, **options), loop))


def cached(dispatcher: Any) -> Any:
    """Have Numba keep a function's machine code on disk. With no folder to write in, each process compiles it."""
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return dispatcher


@contextmanager
def interpreted() -> Iterator[None]:
    """Run loops as plain Python: for a text or two, that is far quicker than starting Numba."""
    token = _is_interpreting.set(True)
    try:
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            yield
    finally:
        _is_interpreting.reset(token)


class _Loop:
    def __init__(self, loop: Callable[..., Any], **options: Any) -> None:
        self.loop, self.options = loop, options

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if _is_interpreting.get():
            return self.loop(*arguments, **keywords)
        result = self._dispatcher(*arguments, **keywords)
        if self._dispatcher.stats.cache_misses and _to_explain.acquire(blocking=False):
            logger.info("Compiling inner loops for this machine. That takes up to a minute, and later runs reuse them.")
        return result

    def __reduce__(self) -> str:
        return self.loop.__qualname__

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        return cached(numba.njit(nogil=True, **self.options)(self.loop))

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks for when one compiled loop calls another."""
        return self._dispatcher._numba_type_
