"""From places in a cleaned text to places in the text as it was read."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from mining.text.cleaning import clean_one

Span = tuple[int, int]

_clean_word = lru_cache(maxsize=2**16)(clean_one)


def in_original(original: str, spans: Sequence[Span]) -> list[Span]:
    """Cleaning never joins words and leaves one space between them, so each word is aligned alone."""
    words = [(word, cleaned) for word in re.finditer(r"\S+", original) if (cleaned := _clean_word(word[0]))]
    starts = [0, *accumulate(len(cleaned) + 1 for _, cleaned in words)]

    def source(place: int) -> Span:
        """What one character of the cleaned text came from."""
        number = bisect_right(starts, place) - 1
        word, cleaned = words[number]
        start, end = _align(word[0], cleaned)[place - starts[number]]
        return word.start() + start, word.start() + end

    return [(source(start)[0], source(end - 1)[1]) for start, end in spans]


@lru_cache(maxsize=2**8)
def _align(word: str, cleaned: str) -> list[Span]:
    """What each character of the cleaned word came from, and then the space after it."""
    whole = [("equal", 0, len(word), 0, len(word))]
    sources = [
        (start + i, start + i + 1) if end - start == last - first else (start, end)
        for _, start, end, first, last in (
            whole if word == cleaned else SequenceMatcher(None, word, cleaned).get_opcodes()
        )
        for i in range(last - first)
    ]
    return [*sources, (len(word), len(word))]
