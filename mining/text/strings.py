"""Questions about each string of an Arrow array, answered as NumPy masks that may be written to."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def as_mask(flags: pa.BooleanArray) -> Mask:
    return np.array(flags, np.bool_)


def holds(strings: pa.StringArray, part: str) -> Mask:
    return as_mask(pc.match_substring(strings, part))


def matches(strings: pa.StringArray, pattern: str) -> Mask:
    """Whether the RE2 pattern is found anywhere in each."""
    return as_mask(pc.match_substring_regex(strings, pattern))


def is_among(strings: pa.StringArray, listed: pa.StringArray | Collection[str]) -> Mask:
    return as_mask(pc.is_in(strings, listed if isinstance(listed, pa.Array) else pa.array([*listed], strings.type)))
