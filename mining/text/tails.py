"""The last part of a text: what follows its last dash or bar, or stands in brackets at its end."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.compiled import compiled
from mining.text.strings import Mask, bytes_and_offsets, slices

DASHES = (" - ", " -- ", " – ", " — ")
BARS = (" | ", " || ", " :: ", " » ", " · ", " • ", " ｜ ", "｜")
_BRACKETS = {" (": ")", " [": "]", "（": "）", "【": "】"}
MARKS = (*DASHES, *BARS, *_BRACKETS)


def _padded(strings: list[str]) -> NDArray[np.uint8]:
    """A row for each string: its length, then its bytes."""
    return np.array([[len(each.encode()), *each.encode().ljust(7)] for each in strings], np.uint8)


_OPENERS, _CLOSERS = _padded(list(MARKS)), _padded([_BRACKETS.get(mark, "") for mark in MARKS])
_IS_SIGN = np.isin(np.arange(256), [mark.lstrip().encode()[0] for mark in MARKS])  # the first byte but a space


@dataclass(frozen=True)
class Tails:
    """Those of some texts that have a last part, each cut in two."""

    rows: NDArray[np.intp]  # their places among all the texts
    heads: pa.StringArray
    marks: NDArray[np.int8]  # places in MARKS
    tails: pa.StringArray

    @classmethod
    def of(cls, texts: pa.StringArray) -> Tails:
        data, offsets = bytes_and_offsets(texts)
        starts, marks = _last_marks(data, offsets, _OPENERS, _CLOSERS)
        rows = np.flatnonzero(marks >= 0)
        starts, marks = starts[rows], marks[rows]
        tails = slices(data, starts + _OPENERS[marks, 0], offsets[rows + 1] - _CLOSERS[marks, 0])
        return cls(rows, slices(data, offsets[rows], starts), marks, tails)

    def __len__(self) -> int:
        return len(self.rows)

    def widened(self, before: Tails) -> Tails:
        """The last two parts as one. `before` is the tails of these heads."""
        marks, closers = pa.array(MARKS), pa.array([_BRACKETS.get(mark, "") for mark in MARKS])
        last = self.marks[before.rows]
        pieces = before.tails, marks.take(last), self.tails.take(before.rows), closers.take(last)
        return Tails(self.rows[before.rows], before.heads, before.marks, pc.binary_join_element_wise(*pieces, ""))

    def follow(self, marks: tuple[str, ...]) -> Mask:
        return np.isin(self.marks, [MARKS.index(mark) for mark in marks])


@compiled
def _last_marks(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int32],
    openers: NDArray[np.uint8],
    closers: NDArray[np.uint8],
) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
    """Where each text's last mark starts, and which it is, or -1. There must be text on both sides of it."""
    starts, marks, text = np.zeros(len(offsets) - 1, np.int32), np.full(len(offsets) - 1, -1, np.int8), 0
    for at in range(offsets[0] + 1, offsets[-1]):
        if not _IS_SIGN[data[np.uint32(at)]]:
            continue
        while offsets[text + 1] <= at:
            text += 1
        for mark in range(len(openers)):
            opener, closer = np.int64(openers[mark, 0]), np.int64(closers[mark, 0])
            start, stop = at - np.int64(openers[mark, 1] == 32), offsets[text + 1] - closer
            is_match = offsets[text] < start and start + opener < stop
            for place in range(opener):
                is_match = is_match and data[start + place] == openers[mark, place + 1]
            for place in range(closer):
                is_match = is_match and data[stop + place] == closers[mark, place + 1]
            if is_match:
                starts[text], marks[text] = start, mark
    return starts, marks
