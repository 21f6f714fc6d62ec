"""The word lists, and the user's own words, as arrays that the rules can read."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from importlib.resources import files
from itertools import product
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.cleaning import clean_one
from mining.text.stopwords import ENGLISH
from mining.text.strings import as_mask, bytes_and_offsets, is_among
from mining.text.tokens import Tokens
from mining.text.tone.pieces import CLOSING, OPENING, QUESTION, STOP, split_pieces

LISTS = ("similar", "good", "bad", "things", "rules")


class Role(IntEnum):
    """`lists/rules.toml` describes those that a list can give. Each from JOIN on ends a clause."""

    NONE = 0
    FILLER = 1
    REST = 2  # of a phrase, after its first word
    LINK = 3
    MOOD = 4
    THING = 5
    MODIFIER = 6
    MOVE = 7
    STATE = 8
    CHANGE = 9
    MEND = 10
    PAUSE = 11
    JOIN = 12
    QUESTION = 13
    STOP = 14
    END = 15


_NUMBERS = ("value", "worth", "direction", "good", "bad", "before", "after", "softens")
SENSE = np.dtype([("role", "i1"), ("is_own", "?"), *((name, "f4") for name in _NUMBERS)], align=True)
"""What a word or phrase means: one for each group in the lists. Sense 0 is that of an unknown word."""

WORD = np.dtype([("sense", "i4"), ("stem", "i4"), ("is_capitalised", "?"), ("is_lower", "?")], align=True)
"""`stem` numbers the word among those that phrases have, in any form; it is 0 if none has it."""

STEP = np.dtype([("key", "i8"), ("sense", "i4"), ("node", "i4")])
"""A branch of the tree of phrases. Its key is `node << 32 | stem`, and sense 0 means that no phrase ends there."""

_NUMBER_SENSE, OPENING_SENSE, CLOSING_SENSE = 1, 2, 3
_FIXED: list[tuple[Role, list[str]]] = [
    (Role.NONE, []),
    (Role.FILLER, []),
    (Role.FILLER, [OPENING]),
    (Role.FILLER, [CLOSING]),
    (Role.STOP, [STOP]),
    (Role.QUESTION, [QUESTION]),
]
_STARTS_NUMBER = np.isin(np.arange(256), list(b"0123456789$+"))
_SHORTEST_TELLING_WORD = 4  # Title Case leaves shorter ones in lower case too
_LOCK = Lock()


@dataclass(frozen=True)
class ToneLexicon:
    senses: NDArray[Any]
    forms: pa.StringArray
    words: NDArray[Any]  # for each form, and then for any other word
    phrases: NDArray[Any]  # in order of key
    first_branches: NDArray[np.int32]  # where each node's start in `phrases`

    def describe(self, pieces: pa.StringArray) -> NDArray[Any]:
        bare = pc.utf8_lower(pc.ascii_ltrim(pieces, "-"))
        words: NDArray[Any] = self.words[np.asarray(pc.index_in(bare, self.forms).fill_null(len(self.forms)))]
        data, offsets = bytes_and_offsets(pieces)
        firsts = data[offsets[:-1]]
        words["sense"][_STARTS_NUMBER[firsts] & (words["sense"] == 0)] = _NUMBER_SENSE
        words["is_capitalised"] = as_mask(pc.ascii_is_title(pieces)) & (firsts != ord("-"))
        is_long = np.diff(offsets) >= _SHORTEST_TELLING_WORD
        is_lower = is_long & (firsts >= ord("a")) & (firsts <= ord("z")) & as_mask(pc.ascii_is_lower(pieces))
        is_lower[is_lower] = ~is_among(pieces.filter(is_lower), ENGLISH | {"amid"})
        words["is_lower"] = is_lower
        return words


def lexicon_with(own_words: Mapping[str, float]) -> ToneLexicon:
    with _LOCK:  # or every thread would build its own
        return _build(tuple(own_words.items()))


def read_list(name: str) -> Iterator[tuple[Role, dict[str, float], list[str]]]:
    """Each group's role, numbers, and words and phrases."""
    for role, groups in tomllib.loads((files(__package__) / "lists" / f"{name}.toml").read_text("utf-8")).items():
        for group in groups:
            entries, phrases = group.pop("words", "").split(), group.pop("phrases", "").split(",")
            for phrase in filter(None, map(str.split, phrases)):
                entries += map(" ".join, product(*(word.split("/") for word in phrase)))
            yield Role[role.upper()], group, entries


def inflections(word: str) -> list[str]:
    """The regular forms in -s, -ed and -ing. Some are not words, which does no harm."""
    if len(word) < 3 or not word.isalpha() or (word.endswith(("ed", "s")) and not word.endswith(("eed", "ss"))):
        return []
    if word.endswith("ing") and len(word) > 5:
        return [word + "s"]
    if word[-1] == "e":
        return [word + "s", word + "d", (word if word[-2] == "e" else word[:-1]) + "ing"]
    if word[-1] == "y" and word[-2] not in "aeiou":
        return [word[:-1] + "ies", word[:-1] + "ied", word + "ing"]
    stems = [word]
    if word[-1] in "bdglmnprt" and word[-2] in "aeiou" and (word[-3] not in "aeiou" or word[-4:-2] == "qu"):
        is_one_syllable = not any(letter in "aeiou" for letter in word[:-3])
        stems = [word + word[-1]] if is_one_syllable else [word, word + word[-1]]  # "starred" is not "stared"
    plural = word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    return [plural, *(stem + ending for stem in stems for ending in ("ed", "ing"))]


@lru_cache(maxsize=4)
def _build(own_words: tuple[tuple[str, float], ...]) -> ToneLexicon:
    senses: list[tuple[Any, ...]] = []
    sense_of: dict[str, int] = {}

    def add(groups: list[tuple[Role, dict[str, float], list[str]]], is_own: bool = False) -> None:
        listed = {entry: sense for sense, group in enumerate(groups, len(senses)) for entry in group[2]}
        sense_of.update({form: sense for entry, sense in listed.items() for form in inflections(entry)} | listed)
        senses.extend((role, is_own, *(numbers.get(name, 0) for name in _NUMBERS)) for role, numbers, _ in groups)

    add([(role, {}, entries) for role, entries in _FIXED])
    add(list(read_list(LISTS[0])))
    add([group for name in LISTS[1:] for group in read_list(name)])
    own = [(Role.MOOD, {"value": value}, [_as_pieces(words)]) for words, value in own_words]
    add(own, is_own=True)

    phrases = {entry: sense_of.pop(entry) for entry in [*sense_of] if " " in entry}
    stem_of = _number_stems({word for phrase in phrases for word in phrase.split()})
    forms = [*sense_of.keys() | stem_of.keys()]
    words = np.zeros(len(forms) + 1, WORD)
    words["sense"][:-1] = [sense_of.get(form, 0) for form in forms]
    words["stem"][:-1] = [stem_of.get(form, 0) for form in forms]
    tree = _tree(phrases, stem_of)
    firsts = tree["key"].searchsorted(np.arange(tree["node"].max() + 2, dtype=np.int64) << 32).astype(np.int32)
    return ToneLexicon(np.array(senses, SENSE), pa.array(forms), words, tree, firsts)


def _as_pieces(words: str) -> str:
    pieces = split_pieces(Tokens.split(pa.array([clean_one(words).lower()])))
    return " ".join(
        piece.lstrip("-") for piece in pieces.vocabulary.take(pieces.ids).to_pylist() if piece not in (STOP, CLOSING)
    )


def _number_stems(words: set[str]) -> dict[str, int]:
    """One number for all the forms of a word."""
    stem_of: dict[str, int] = {}
    for number, word in enumerate(sorted(sorted(words), key=len), 1):
        for form in (word, *inflections(word)):
            stem_of.setdefault(form, stem_of.get(word, number))
    return stem_of


def _tree(phrases: dict[str, int], stem_of: dict[str, int]) -> NDArray[Any]:
    """The node after a phrase's first word is that word's stem, so the first step needs no search."""
    steps: dict[int, list[int]] = {}
    first_node = max(stem_of.values()) + 1
    for phrase, sense in sorted(phrases.items(), key=lambda item: item[1]):  # the user's own come last, and overrule
        node, *stems = (stem_of[word] for word in phrase.split())
        for stem in stems:
            step = steps.setdefault(node << 32 | stem, [0, first_node + len(steps)])
            node = step[1]
        step[0] = sense
    return np.array([(key, *steps[key]) for key in sorted(steps)], STEP)
