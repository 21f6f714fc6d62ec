"""Documents as runs of ids into a small vocabulary, so that per-word work is done once for each distinct word."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.text.compiled import compiled


@dataclass(frozen=True)
class Tokens:
    """The tokens of some documents, each distinct token stored once."""

    vocabulary: pa.StringArray
    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]  # document i owns ids[offsets[i]:offsets[i + 1]]

    @classmethod
    def split(cls, texts: pa.StringArray) -> Tokens:
        """Split at ASCII white space, which is the only kind in cleaned text."""
        pieces = pc.ascii_split_whitespace(texts)
        encoded = pc.dictionary_encode(pieces.flatten())
        tokens = cls(encoded.dictionary, encoded.indices.to_numpy(), pieces.offsets.to_numpy())
        is_filled = pc.binary_length(tokens.vocabulary).to_numpy() > 0
        return tokens if is_filled.all() else tokens.where(is_filled[tokens.ids])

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
        shifts = np.repeat(self.offsets[:-1] - (np.cumsum(counts) - counts), counts)
        positions: NDArray[np.int64] = shifts + np.arange(len(shifts))
        return positions

    def sum_by_document(self, value_of_token: NDArray[Any]) -> NDArray[np.float64]:
        """Add up, left to right, a value given for each entry of the vocabulary."""
        return _sum_by_document(value_of_token.astype(np.float64, copy=False), self.ids, self.offsets)

    def where(self, is_kept: NDArray[np.bool_]) -> Tokens:
        """The same documents with only some of their tokens; `is_kept` runs along `ids`."""
        return Tokens(self.vocabulary, *_keep(self.ids, self.offsets, is_kept))

    def expand(self, parts: Tokens) -> Tokens:
        """Replace each token by its parts: `parts` has one document for each entry of the vocabulary."""
        return Tokens(parts.vocabulary, *_expand(self.ids, self.offsets, parts.ids, parts.offsets))


Runs = tuple[NDArray[np.int32], NDArray[np.int32]]


@compiled
def _sum_by_document(
    values: NDArray[np.float64], ids: NDArray[np.int32], offsets: NDArray[np.int32]
) -> NDArray[np.float64]:
    sums = np.zeros(len(offsets) - 1)
    for document in range(len(sums)):
        for position in range(offsets[document], offsets[document + 1]):
            sums[document] += values[ids[position]]
    return sums


@compiled
def _keep(ids: NDArray[np.int32], offsets: NDArray[np.int32], is_kept: NDArray[np.bool_]) -> Runs:
    kept, new_offsets, size = np.empty(len(ids), np.int32), np.zeros(len(offsets), np.int32), 0
    for document in range(len(offsets) - 1):
        for position in range(offsets[document], offsets[document + 1]):
            kept[size] = ids[position]
            size += is_kept[position]
        new_offsets[document + 1] = size
    return kept[:size], new_offsets


@compiled
def _expand(
    ids: NDArray[np.int32], offsets: NDArray[np.int32], part_ids: NDArray[np.int32], part_offsets: NDArray[np.int32]
) -> Runs:
    size = 0
    for token in ids:
        size += part_offsets[token + 1] - part_offsets[token]
    expanded, new_offsets, size = np.empty(size, np.int32), np.zeros(len(offsets), np.int32), 0
    for document in range(len(offsets) - 1):
        for token in ids[offsets[document] : offsets[document + 1]]:
            for part in range(part_offsets[token], part_offsets[token + 1]):
                expanded[size] = part_ids[part]
                size += 1
        new_offsets[document + 1] = size
    return expanded, new_offsets
