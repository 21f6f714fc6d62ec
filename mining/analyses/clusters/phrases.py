"""A cluster's leading terms as its members write them: "Visual Studio" for "visual" and "studio"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.labels import SHARED_START
from mining.text.stopwords import ENGLISH

MOST_PHRASES = 4
MOST_WORDS = 3
TEXTS_READ = 60
HABIT = 0.5  # a neighbour joins the phrase if it stands there in more than this share of the uses

_WORD = re.compile(r"(?:[^\W\d]\.){2,}(?!\w)|\w+(?:[.&]\w+)*[+#]*")
_NAMES_NO_SUBJECT = re.compile(
    r"[mb]illions?|bln|mln|pct|percent|one|two|three|things?|like|"
    r"gets?|getting|go|goes|going|makes?|making|takes?|taking|says?|wants?|gives?|giving|comes?|coming"
)


class LabelPhrase(NamedTuple):
    text: str
    rows: NDArray[np.bool_]  # the members that have its term


def leading_phrases(
    texts: pa.StringArray, weights: csr_array, columns: NDArray[np.intp], terms: Sequence[str]
) -> list[LabelPhrase]:
    """For the terms in `columns`, best first. A term that an earlier phrase holds or echoes counts towards that one."""
    phrases: list[LabelPhrase] = []
    for column, rows in zip(columns, weights[:, columns].toarray().T > 0, strict=True):
        term = terms[column].lower()
        echoed = [
            phrase
            for phrase in phrases
            if any(term[:SHARED_START] == word[:SHARED_START] for word in phrase.text.lower().split())
        ]
        if echoed:
            echoed[0].rows[rows] = True
        elif len(phrases) < MOST_PHRASES and rows.any() and not _NAMES_NO_SUBJECT.fullmatch(term):
            words = [_WORD.findall(text) for text in texts.filter(rows)[:TEXTS_READ].to_pylist()]
            text = _as_written(term, words)
            held = [at for at, phrase in enumerate(phrases) if f" {phrase.text.lower()} " in f" {text.lower()} "]
            if not held:
                phrases.append(LabelPhrase(text, rows))
            elif rows[phrases[held[0]].rows].mean() >= HABIT:  # "Tax" gives way to "Tax Evasion" only if that is usual
                phrases[held[0]] = LabelPhrase(text, rows | phrases[held[0]].rows)
    return phrases


def _as_written(term: str, texts: list[list[str]]) -> str:
    lowered = [[word.lower().replace(".", "") for word in words] for words in texts]
    uses = [(row, words.index(term), words.index(term) + 1) for row, words in enumerate(lowered) if term in words]
    if not uses:
        return term
    for _ in range(MOST_WORDS - 1):
        longer: dict[tuple[str, ...], list[tuple[int, int, int]]] = {}
        for row, start, stop in uses:
            for wider, added in (((row, start - 1, stop), start - 1), ((row, start, stop + 1), stop)):
                if 0 <= added < len(lowered[row]) and lowered[row][added] not in ENGLISH:
                    longer.setdefault(tuple(lowered[row][wider[1] : wider[2]]), []).append(wider)
        commonest = max(longer.values(), key=len, default=[])
        if len(commonest) > max(HABIT * len(uses), 2):
            uses = commonest
    # A capital at the start of a text says nothing.
    inside = [use for use in uses if use[1] > 0] or uses
    return Counter(" ".join(texts[row][start:stop]) for row, start, stop in inside).most_common(1)[0][0]
