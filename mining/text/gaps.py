"""Where a word was dropped, so that no phrase joins the words on either side of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mining.text.compiled import compiled
from mining.text.strings import Mask
from mining.text.tokens import Tokens


@dataclass(frozen=True)
class Gaps:
    """In a vocabulary of white-space tokens, each of which holds some words."""

    before_word: Mask  # for each word of each token
    ends_token: Mask

    @classmethod
    def of(cls, is_kept: Mask, owners: NDArray[np.int32], tokens: int) -> Gaps:
        """From each piece, in order, and the token that it is in."""
        is_last = np.diff(owners, append=tokens) > 0
        before_piece, ends_token = np.roll(~is_kept & ~is_last, 1), np.zeros(tokens, np.bool_)
        ends_token[owners[~is_kept & is_last]] = True
        return cls(before_piece[is_kept], ends_token)

    def along(self, tokens: Tokens, parts: Tokens, size: int) -> Mask:
        """Whether a gap comes before each of the `size` words of `tokens.expand(parts)`."""
        return _along(tokens.ids, parts.offsets, self.before_word, self.ends_token, size)


@compiled
def _along(ids: NDArray[np.int32], part_offsets: NDArray[np.int32], before: Mask, ends: Mask, size: int) -> Mask:
    starts, stops = part_offsets[:-1].view(np.uint32), part_offsets[1:].view(np.uint32)
    follows_gap, at = np.zeros(size + 1, np.bool_), np.uint32(0)
    for token in ids.view(np.uint32):
        for part in range(starts[token], stops[token]):
            follows_gap[at] |= before[part]
            at += np.uint32(1)
        follows_gap[at] |= ends[token]
    return follows_gap[:size]
