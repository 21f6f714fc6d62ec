"""From places in a cleaned text to places in the text as it was read."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from mining.text.cleaning import clean_one

Span = tuple[int, int]

_clean_word = lru_cache(maxsize=2**16)(clean_one)
_PIECE = re.compile(r"\w+|.")


def in_original(original: str, cleaned: str, spans: Sequence[Span]) -> list[Span]:
    """Most cleaning stays within a word, so each word is cleaned and aligned alone. That gives a draft of `cleaned`."""
    if original.startswith(cleaned) and original[len(cleaned) :][:1].isspace():
        return list(spans)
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
