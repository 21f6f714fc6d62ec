"""The one way that inner loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def compiled(loop: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first use, keep the machine code on disk, and let other threads run meanwhile."""
    return cast(Callable[Arguments, Result], numba.njit(nogil=True, cache=True)(loop))
