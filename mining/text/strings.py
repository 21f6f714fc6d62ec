"""Arrow's strings as NumPy sees them: their bytes, and masks that answer a question and may be written to."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


def bytes_and_offsets(strings: pa.StringArray) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Read-only views of the array's memory: string i is bytes[offsets[i]:offsets[i + 1]]."""
    if len(strings) == 0:
        return np.frombuffer(b"", np.uint8), np.frombuffer(bytes(4), np.int32)
    strings = (strings.fill_null("") if strings.null_count else strings).cast(pa.string())
    offsets, data = (memoryview(buffer or b"").toreadonly() for buffer in strings.buffers()[1:])
    return np.frombuffer(data, np.uint8), np.frombuffer(offsets, np.int32, len(strings) + 1, strings.offset * 4)


def slices(data: NDArray[np.uint8], starts: NDArray[Any], stops: NDArray[Any]) -> pa.StringArray:
    """Strings from stretches of some bytes, which are in order and do not overlap."""
    bounds = np.append(np.column_stack([starts, stops]), len(data)).astype(np.int32)
    with_gaps = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))
    return with_gaps.take(2 * np.arange(len(starts)))


def substrings(
    strings: pa.StringArray, rows: NDArray[Any], starts: NDArray[Any], stops: NDArray[Any]
) -> pa.StringArray:
    """`strings[row][start:stop]` for each of `rows`, in code points. A place outside the string is its nearest end."""
    data, offsets = bytes_and_offsets(strings)
    characters = np.append(np.flatnonzero(data[: offsets[-1]] & 0xC0 != 0x80), offsets[-1])
    bounds = characters.searchsorted(offsets)
    first, last = bounds[rows], bounds[rows + 1]
    starts, stops = (characters[np.clip(first + places, first, last)] for places in (starts, stops))
    places, ends = places_in(starts, stops)
    return pa.StringArray.from_buffers(len(rows), pa.py_buffer(ends), pa.py_buffer(data[places]))


def places_in(starts: NDArray[Any], stops: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Every place of each stretch in turn, and the offsets of the stretches among those."""
    offsets = np.concatenate([[0], np.cumsum(stops - starts)]).astype(np.int32)
    return np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1]), offsets


def as_mask(flags: pa.BooleanArray) -> Mask:
    """False for a null. Arrow's own conversion goes bit by bit, and takes ten times as long."""
    flags = flags.combine_chunks() if isinstance(flags, pa.ChunkedArray) else flags
    flags = flags.fill_null(False) if flags.null_count else flags
    bits = np.frombuffer(flags.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, count=flags.offset + len(flags), bitorder="little")[flags.offset :].view(np.bool_)


def holds(strings: pa.StringArray, part: str) -> Mask:
    return as_mask(pc.match_substring(strings, part))


def matches(strings: pa.StringArray, pattern: str) -> Mask:
    """Whether the RE2 pattern is found anywhere in each."""
    # Arrow compiles the pattern for each call, which takes milliseconds if it has Unicode's classes.
    return as_mask(pc.match_substring_regex(strings, pattern)) if len(strings) else np.zeros(0, np.bool_)


def is_among(strings: pa.StringArray, listed: pa.StringArray | Collection[str]) -> Mask:
    return as_mask(pc.is_in(strings, listed if isinstance(listed, pa.Array) else pa.array([*listed], strings.type)))
