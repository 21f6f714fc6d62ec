"""The user's own names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mining.features.tagging import read_alias
from mining.features.tagging.casing import has_natural_case
from mining.text.cleaning import clean_one
from mining.text.tokens import Tokens

_WORD = re.compile(r"\w+")
_FOUND = pa.schema(
    {"position": pa.int64(), "start": pa.int32(), "end": pa.int32(), "type": pa.string(), "entity": pa.string()}
)


@dataclass(frozen=True)
class Alias:
    words: str
    lead: int  # characters before its first letter or digit, as in "#metoo"
    type: str
    entity: str

    def is_at(self, text: str, start: int, is_natural: bool) -> bool:
        """Capitals in an alias count only in a text whose own capitals mean something."""
        end = start + len(self.words)
        if start < 0 or (_WORD.match(text, end) and _WORD.match(text, end - 1)):
            return False
        written = text[start:end].replace("\n", " ")
        is_strict = is_natural and not self.words.islower()
        return written == self.words if is_strict else written.lower() == self.words.lower()


def find_aliases(cleaned: pa.StringArray, aliases: Mapping[str, str]) -> pa.Table:
    """Mentions in order, each with the `position` of its text. Of two that overlap, the earlier or longer is kept."""
    by_first_word: dict[str, list[Alias]] = {}
    for written, meaning in sorted(aliases.items(), key=lambda item: (-len(item[0]), item[0])):
        words = " ".join(clean_one(written).split())
        if first := _WORD.search(words):
            by_first_word.setdefault(first[0].lower(), []).append(
                Alias(words, first.start(), *read_alias(written, meaning))
            )

    tokens = Tokens.split(cleaned)
    may_open = [
        any(w.lower() in by_first_word for w in _WORD.findall(token)) for token in tokens.vocabulary.to_pylist()
    ]
    positions = np.flatnonzero(tokens.sum_by_document(np.array(may_open)))
    texts = zip(
        positions.tolist(), cleaned.take(positions).to_pylist(), has_natural_case(tokens)[positions], strict=True
    )
    found = [
        {"position": position, "start": start, "end": end, "type": alias.type, "entity": alias.entity}
        for position, text, is_natural in texts
        for start, end, alias in _scan(text, by_first_word, is_natural)
    ]
    return pa.Table.from_pylist(found, _FOUND)


def _scan(text: str, by_first_word: dict[str, list[Alias]], is_natural: bool) -> Iterator[tuple[int, int, Alias]]:
    end = 0
    for word in _WORD.finditer(text):
        for alias in by_first_word.get(word[0].lower(), ()):
            start = word.start() - alias.lead
            if start >= end and alias.is_at(text, start, is_natural):
                end = start + len(alias.words)
                yield start, end, alias
