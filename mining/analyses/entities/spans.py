"""From places in a cleaned text to places in the text as it was read."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from mining.text.cleaning import clean_one

Span = tuple[int, int]


def in_original(original: str, spans: Sequence[Span]) -> list[Span]:
    sources = list(_sources(original))
    return [(sources[start][0], sources[end - 1][1]) for start, end in spans]


def _sources(original: str) -> Iterator[Span]:
    """What each character of the cleaned text came from. Cleaning never joins words, so each is aligned alone."""
    for word in re.finditer(r"\S+", original):
        at, cleaned = word.start(), clean_one(word[0])
        if cleaned == word[0]:
            yield from zip(range(at, word.end()), range(at + 1, word.end() + 1), strict=True)
        else:
            yield from ((at + start, at + end) for start, end in _align(word[0], cleaned))
        if cleaned:
            yield word.end(), word.end()  # the one space after it


def _align(word: str, cleaned: str) -> Iterator[Span]:
    for _, start, end, first, last in SequenceMatcher(None, word, cleaned).get_opcodes():
        for i in range(last - first):
            yield (start + i, start + i + 1) if end - start == last - first else (start, end)
