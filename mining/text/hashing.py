"""Hashes that a specification fixes, so that stored keys mean the same in every release.

MurmurHash3 is compiled here because the libraries hash one Python object a call, holding the interpreter lock.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.text.compiled import compiled
from mining.text.strings import bytes_and_offsets

Hashes = NDArray[np.uint64]

_C1, _C2 = np.uint64(0x87C37B91114253D5), np.uint64(0x4CF5AD432745937F)


def hash_128(texts: pa.StringArray) -> tuple[Hashes, Hashes]:
    """The two halves of each text's MurmurHash3 x64_128, with seed 0. A null hashes as the empty text."""
    return _murmur3(*bytes_and_offsets(texts))


def hash_64(texts: pa.StringArray) -> Hashes:
    return hash_128(texts)[0]


@compiled
def scramble(value: np.uint64) -> np.uint64:
    """MurmurHash3's finaliser: a one-to-one mix of the bits."""
    value = (value ^ (value >> np.uint64(33))) * np.uint64(0xFF51AFD7ED558CCD)
    value = (value ^ (value >> np.uint64(33))) * np.uint64(0xC4CEB9FE1A85EC53)
    return value ^ (value >> np.uint64(33))


@compiled
def chain(first: np.uint64, second: np.uint64) -> np.uint64:
    """The hash of an ordered pair, for use in compiled loops."""
    return scramble(first * _C1 + second)


@compiled
def chain_each(firsts: Hashes, seconds: Hashes) -> Hashes:
    chained = np.empty(len(firsts), np.uint64)
    for i in range(len(firsts)):
        chained[i] = chain(firsts[i], seconds[i])
    return chained


@compiled
def _rotate(value: np.uint64, bits: int) -> np.uint64:
    return (value << np.uint64(bits)) | (value >> np.uint64(64 - bits))


@compiled
def _little_endian(data: NDArray[np.uint8], start: int, stop: int) -> np.uint64:
    value = np.uint64(0)
    for i in range(stop - start):
        value |= np.uint64(data[np.uint64(start + i)]) << np.uint64(8 * i)
    return value


@compiled
def _murmur3(data: NDArray[np.uint8], bounds: NDArray[np.int32]) -> tuple[Hashes, Hashes]:
    firsts, seconds = np.empty(len(bounds) - 1, np.uint64), np.empty(len(bounds) - 1, np.uint64)
    for i in range(len(firsts)):
        at, end = int(bounds[i]), int(bounds[i + 1])
        length, h1, h2 = np.uint64(end - at), np.uint64(0), np.uint64(0)
        while end - at >= 16:
            h1 ^= _rotate(_little_endian(data, at, at + 8) * _C1, 31) * _C2
            h1 = (_rotate(h1, 27) + h2) * np.uint64(5) + np.uint64(0x52DCE729)
            h2 ^= _rotate(_little_endian(data, at + 8, at + 16) * _C2, 33) * _C1
            h2 = (_rotate(h2, 31) + h1) * np.uint64(5) + np.uint64(0x38495AB5)
            at += 16
        h1 ^= (_rotate(_little_endian(data, at, min(at + 8, end)) * _C1, 31) * _C2) ^ length
        h2 ^= (_rotate(_little_endian(data, at + 8, end) * _C2, 33) * _C1) ^ length
        h1 += h2
        h1, h2 = scramble(h1), scramble(h2 + h1)
        firsts[i], seconds[i] = h1 + h2, h1 + h2 + h2
    return firsts, seconds
