"""From places in a cleaned text to places in the text as it was read."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.cleaning import clean_one
from mining.text.strings import as_mask

Span = tuple[int, int]
Places = NDArray[np.integer]

_clean_word = lru_cache(maxsize=2**16)(clean_one)
_PIECE = re.compile(r"\w+|.")


def in_originals(
    originals: pa.StringArray, cleaned: pa.StringArray, rows: Places, starts: Places, ends: Places
) -> tuple[Places, Places]:
    """As `in_original`, for spans in order of their row. Most texts that cleaning changed have only lost spaces."""
    starts, ends = starts.copy(), ends.copy()
    changed = np.flatnonzero(pc.not_equal(originals, cleaned))
    before, after = originals.take(changed), cleaned.take(changed)
    is_respaced = as_mask(pc.equal(pc.replace_substring(before, " ", ""), pc.replace_substring(after, " ", "")))
    (old, old_firsts), (new, new_firsts) = (_filled(texts.filter(is_respaced)) for texts in (before, after))
    spans = np.flatnonzero(np.isin(rows, changed[is_respaced]))
    texts = changed[is_respaced].searchsorted(rows[spans])
    for places, past in ((starts, 0), (ends, 1)):
        places[spans] = old[new.searchsorted(new_firsts[texts] + places[spans] - past)] - old_firsts[texts] + past
    for row in np.intersect1d(rows, changed[~is_respaced]):
        own = slice(*rows.searchsorted([row, row + 1]))
        moved = in_original(originals[row].as_py(), cleaned[row].as_py(), [*zip(starts[own], ends[own], strict=True)])
        starts[own], ends[own] = np.transpose(moved)
    return starts, ends


def _filled(texts: pa.StringArray) -> tuple[Places, Places]:
    """Among the characters of all the texts: those that are no spaces, and each text's first."""
    characters = np.frombuffer("".join(texts.to_pylist()).encode("utf-32-le"), np.uint32)
    return np.flatnonzero(characters != ord(" ")), np.append(0, np.cumsum(np.asarray(pc.utf8_length(texts))))


def in_original(original: str, cleaned: str, spans: Sequence[Span]) -> list[Span]:
    """Most cleaning stays within a word, so each word is cleaned and aligned alone. That gives a draft of `cleaned`."""
    words = [(word, tidy) for word in re.finditer(r"\S+", original) if (tidy := _clean_word(word[0]))]
    if not words:
        return [(0, len(original))] * len(spans)
    starts = [0, *accumulate(len(tidy) + 1 for _, tidy in words)]
    in_draft = _locator(" ".join(tidy for _, tidy in words).replace("\n", " "), cleaned.replace("\n", " "))

    def source(place: int) -> Span:
        """What one character of the draft came from."""
        number = min(bisect_right(starts, place), len(words)) - 1
        word, tidy = words[number]
        start, end = _align(word[0], tidy)[place - starts[number]]
        return word.start() + start, word.start() + end

    return [(source(in_draft(start)[0])[0], source(in_draft(end - 1)[1] - 1)[1]) for start, end in spans]


def _locator(draft: str, cleaned: str) -> Callable[[int], Span]:
    """Where each character is in the draft, which may still have an outlet's name, or a tag with spaces in it."""
    if (shift := draft.find(cleaned)) >= 0:
        return lambda place: (place + shift, place + shift + 1)
    return _sources(_PIECE.findall(draft), _PIECE.findall(cleaned)).__getitem__


@lru_cache(maxsize=2**8)
def _align(word: str, cleaned: str) -> list[Span]:
    """What each character of the cleaned word came from, and then the space after it."""
    sources = [(i, i + 1) for i in range(len(word))] if word == cleaned else _sources(word, cleaned)
    return [*sources, (len(word), len(word))]


def _sources(before: Sequence[str], after: Sequence[str]) -> list[Span]:
    """For each character of the pieces `after`, the characters of the pieces `before` that it came from."""
    old, new = ([0, *accumulate(map(len, pieces))] for pieces in (before, after))
    sources = []
    for _, *bounds in SequenceMatcher(None, before, after).get_opcodes():
        start, end, size = old[bounds[0]], old[bounds[1]], new[bounds[3]] - new[bounds[2]]
        start = min(start, max(end - 1, 0))  # what was put in belongs to the character before it
        sources += [(start + i, start + i + 1) if end - start == size else (start, max(end, 1)) for i in range(size)]
    return sources
