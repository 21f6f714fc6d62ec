"""Compiling inner loops whose time goes on floating-point sums."""

from collections.abc import Callable
from typing import cast

import numba

from mining.text.compiled import Arguments, Result


def vectorised(loop: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """As `compiled`, and free to add floats in the order that suits the processor. One machine keeps to one order."""
    options = {"fastmath": {"reassoc", "contract", "nsz", "nnan"}, "error_model": "numpy"}
    return cast(Callable[Arguments, Result], numba.njit(nogil=True, cache=True, **options)(loop))
