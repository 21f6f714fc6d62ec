"""Documents as runs of ids into a small vocabulary, so that per-word work is done once for each distinct word."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.text.compiled import compiled
from mining.text.strings import bytes_and_offsets, places_in


@dataclass(frozen=True)
class Tokens:
    """The tokens of some documents, each distinct token stored once."""

    vocabulary: pa.StringArray
    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]  # document i owns ids[offsets[i]:offsets[i + 1]]

    @classmethod
    def split(cls, texts: pa.StringArray) -> Tokens:
        """Split at ASCII white space, which is the only kind in cleaned text."""
        data, starts, offsets = _split(*bytes_and_offsets(texts))
        pieces = pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(data))
        encoded = pieces.dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy(), offsets)

    @classmethod
    def from_documents(
        cls, vocabulary: pa.StringArray, ids: NDArray[Any], documents: NDArray[Any], size: int
    ) -> Tokens:
        """From each token's id and the document that it is in, in order of document."""
        offsets = np.concatenate([[0], np.cumsum(np.bincount(documents, minlength=size))])
        return cls(vocabulary, ids.astype(np.int32), offsets.astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self.offsets)

    @cached_property
    def documents(self) -> NDArray[np.int32]:
        """The document that each token is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def leading(self, counts: NDArray[Any]) -> NDArray[np.int64]:
        """The positions in `ids` of the first `counts[i]` tokens of each document i."""
        return places_in(self.offsets[:-1], self.offsets[:-1] + counts)[0]

    def stretches(self, starts: NDArray[Any], stops: NDArray[Any]) -> Tokens:
        """A document for each stretch of `ids`."""
        places, offsets = places_in(starts, stops)
        return Tokens(self.vocabulary, self.ids[places], offsets)

    def sum_by_document(self, value_of_token: NDArray[Any]) -> NDArray[np.float64]:
        """Add up, left to right, a value given for each entry of the vocabulary."""
        if not value_of_token.any():
            return np.zeros(len(self))
        return _sum_by_document(value_of_token.astype(np.float64, copy=False), self.ids, self.offsets)

    def where(self, is_kept: NDArray[np.bool_]) -> Tokens:
        """The same documents with only some of their tokens; `is_kept` runs along `ids`."""
        return Tokens(self.vocabulary, *_keep(self.ids, self.offsets, is_kept))

    def expand(self, parts: Tokens) -> Tokens:
        """Replace each token by its parts: `parts` has one document for each entry of the vocabulary."""
        return Tokens(parts.vocabulary, *_expand(self.ids, self.offsets, parts.ids, parts.offsets))


Runs = tuple[NDArray[np.int32], NDArray[np.int32]]


# The loops index by unsigned numbers, for which Numba need not check whether they count from the end.


@compiled
def _split(
    data: NDArray[np.uint8], bounds: NDArray[np.int32]
) -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.int32]]:
    """The tokens' bytes, where each starts in those, and each text's offset. Arrow's own split is far slower."""
    packed = np.empty(bounds[-1] - bounds[0] + 1, np.uint8)
    starts, offsets = np.empty((len(packed) + len(bounds)) // 2 + 2, np.int32), np.zeros(len(bounds), np.int32)
    size = count = np.uint32(0)
    for text in range(len(bounds) - 1):
        in_token = False
        for at in range(np.uint32(bounds[text]), np.uint32(bounds[text + 1])):
            is_filled = (data[at] != 32) & ((data[at] < 9) | (data[at] > 13))
            packed[size], starts[count] = data[at], size
            count += np.uint32(is_filled & (not in_token))
            size += np.uint32(is_filled)
            in_token = is_filled
        offsets[text + 1] = count
    starts[count] = size
    return packed[:size], starts[: count + np.uint32(1)], offsets


@compiled
def _sum_by_document(
    values: NDArray[np.float64], ids: NDArray[np.int32], offsets: NDArray[np.int32]
) -> NDArray[np.float64]:
    sums = np.zeros(len(offsets) - 1)
    for document in range(len(sums)):
        total = 0.0
        for position in range(np.uint32(offsets[document]), np.uint32(offsets[document + 1])):
            total += values[np.uint32(ids[position])]
        sums[document] = total
    return sums


@compiled
def _keep(ids: NDArray[np.int32], offsets: NDArray[np.int32], is_kept: NDArray[np.bool_]) -> Runs:
    kept, new_offsets, size = np.empty(len(ids), np.int32), np.zeros(len(offsets), np.int32), np.uint32(0)
    for document in range(len(offsets) - 1):
        for position in range(np.uint32(offsets[document]), np.uint32(offsets[document + 1])):
            kept[size] = ids[position]
            size += np.uint32(is_kept[position])
        new_offsets[document + 1] = size
    return kept[:size], new_offsets


@compiled
def _expand(
    ids: NDArray[np.int32], offsets: NDArray[np.int32], part_ids: NDArray[np.int32], part_offsets: NDArray[np.int32]
) -> Runs:
    starts, stops, size = part_offsets[:-1].view(np.uint32), part_offsets[1:].view(np.uint32), np.uint32(0)
    for token in ids.view(np.uint32):
        size += stops[token] - starts[token]
    expanded, new_offsets, size = np.empty(size, np.int32), np.zeros(len(offsets), np.int32), np.uint32(0)
    for document in range(len(offsets) - 1):
        for position in range(np.uint32(offsets[document]), np.uint32(offsets[document + 1])):
            token = np.uint32(ids[position])
            for part in range(starts[token], stops[token]):
                expanded[size] = part_ids[part]
                size += np.uint32(1)
        new_offsets[document + 1] = size
    return expanded, new_offsets
