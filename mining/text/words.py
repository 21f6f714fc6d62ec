"""From white-space tokens to words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.settings.text import TextSettings
from mining.text import foreign_stopwords, stopwords
from mining.text.gaps import Gaps
from mining.text.hashing import Hashes, hash_64
from mining.text.language_codes import ENGLISH
from mining.text.strings import as_mask, bytes_and_offsets, holds, is_among, matches, places_in, slices
from mining.text.tokens import Tokens
from mining.text.unspaced import has_unspaced, spaced

LONGEST_WORD = 200

_PIECE = regex.compile(
    r"""
      \p{L} (?: \. \p{L} )+ \b        # U.S.
    | \d+ (?: [.,] \d+ )+ \w*         # 1,000 and 2.5bn
    | \w+ (?: (?: ['&] | \uFFFD+ ) \w+ )*   # don't and S&P; and a word with a lost letter, which is dropped whole
    | \n
    """,
    regex.VERBOSE,
)
_JOINING = ".,'&"
_WITHOUT_PARTING = np.array(
    [byte if byte > 127 or chr(byte).isalnum() or chr(byte) in f"{_JOINING}_" else 32 for byte in range(256)], np.uint8
)

_SLUGS = (
    "ADVISORY|ALERT|ANALYSIS|BREAKING|BREAKINGVIEWS|BRIEF|BULLETIN|CHRONOLOGY|COLUMN|CORRECTED|CORRECTION|DEALTALK|"
    "DIARY|EXCLUSIVE|EXPLAINER|FACTBOX|FEATURE|FLASH|GRAPHIC|HIGHLIGHTS|INSIGHT|INSTANT VIEW|INTERVIEW|LIVE|"
    "NEWSMAKER|OFFICIAL|OPINION|PHOTOS|POLL|PREVIEW|Q\\+A|REFILE|REFILING|REG|REPEAT|RESEARCH ALERT|RPT|SCENARIOS|"
    "SNAP ANALYSIS|SNAPSHOT|SPECIAL REPORT|TABLE|TEXT|TIMELINE|TOPWRAP|UPDATE|UPDATED|URGENT|VIDEO|WATCH|WRAPUP"
)
# Without capitals, a number or a colon, a slug is an ordinary word: "Text-message ban", "Live-fire drill".
_FURNITURE = rf"^(?:(?:\(?(?:{_SLUGS})\)? ?\d* ?[-:–—] ?|(?i:{_SLUGS})(?: \d+ ?[-:–—]|:) ?|(?:RPT|REFILE|CORRECTED) )+)"
_ELIDED = r"^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|all|dall|dell|nell|sull|quest)'"
_FEW_FOREIGN = 0.1  # of the rows
_ELIDING = ("fr", "it", "ca")


@dataclass(frozen=True)
class LanguageSection:
    """A stretch of a vocabulary that is in one language."""

    language: str
    stop_list: frozenset[str]
    size: int


@dataclass(frozen=True)
class Words:
    """The words of some documents. They are in lower case, but for an acronym that would read as a stop word.

    Where there are several languages, the vocabulary has a section for each: German "war" is not English "war".
    """

    tokens: Tokens
    stop_list: frozenset[str]  # for English
    foreign: tuple[LanguageSection, ...] = ()  # these close the vocabulary
    known_stops: NDArray[np.bool_] | None = None  # `is_stop`, if it was worked out before

    @classmethod
    def of(cls, tokens: Tokens, languages: pa.StringArray | None, settings: TextSettings) -> Words:
        """From `split_words` and each document's language. Without those, all is English."""
        is_moved = np.zeros(0, np.bool_) if languages is None else as_mask(pc.not_equal(languages, ENGLISH))
        if languages is None or not is_moved.any():
            return cls(tokens, stop_list(settings))
        # A few foreign rows get entries after the vocabulary. Many would leave much of it unused, so all rows move.
        is_moved |= is_moved.mean() > _FEW_FOREIGN
        size, kept = max(len(tokens.vocabulary), 1), 0 if is_moved.all() else len(tokens.vocabulary)
        languages = languages.filter(is_moved)
        codes = [ENGLISH, *sorted(set(pc.unique(languages).to_pylist()) - {ENGLISH})]
        numbers = pc.index_in(languages, pa.array(codes, languages.type)).to_numpy().astype(np.int64)
        starts, lengths = tokens.offsets[:-1][is_moved], tokens.lengths[is_moved]
        positions = places_in(starts, starts + lengths)[0]
        encoded = pa.array(np.repeat(numbers * size, lengths) + tokens.ids[positions]).dictionary_encode()
        entries, places = np.unique(encoded.dictionary.to_numpy(), return_inverse=True)
        ids = tokens.ids.copy()
        ids[positions] = kept + places[encoded.indices.to_numpy()]
        vocabulary = pa.concat_arrays([tokens.vocabulary[:kept], tokens.vocabulary.take(entries % size)])
        sizes = np.bincount(entries // size, minlength=len(codes)).tolist()
        sections = [
            LanguageSection(code, stop_list(settings, code), size) for code, size in zip(codes, sizes, strict=True)
        ]
        return cls(Tokens(vocabulary, ids, tokens.offsets), sections[0].stop_list, tuple(sections[1:]))

    def by_language(self) -> Iterator[tuple[LanguageSection, pa.StringArray]]:
        """The vocabulary, a section at a time, less elided articles: "l'eau" is "eau"."""
        english = LanguageSection(
            ENGLISH, self.stop_list, len(self.tokens.vocabulary) - sum(s.size for s in self.foreign)
        )
        start = 0
        for section in (english, *self.foreign):
            words = self.tokens.vocabulary[start : start + section.size]
            yield section, pc.replace_substring_regex(words, _ELIDED, "") if section.language in _ELIDING else words
            start += section.size

    @cached_property
    def is_stop(self) -> NDArray[np.bool_]:
        """For each entry of the vocabulary."""
        if self.known_stops is not None:
            return self.known_stops
        return np.concatenate([is_among(words, _as_array(section.stop_list)) for section, words in self.by_language()])

    @cached_property
    def is_content(self) -> NDArray[np.bool_]:
        """For each entry of the vocabulary: whether it is neither a stop word nor a number."""
        return ~self.is_stop & ~matches(self.tokens.vocabulary, r"^[\d.,_]+$")

    @cached_property
    def hashes(self) -> Hashes:
        """For each entry of the vocabulary."""
        return hash_64(self.tokens.vocabulary)


def stop_list(settings: TextSettings, language: str = ENGLISH) -> frozenset[str]:
    """The stop words in force, spelt as words are: "U.S." in a user's list stops "us"."""
    if settings.stop_words is not None:
        return _with_added(_spell(settings.stop_words), settings.add_stop_words)
    built_in = stopwords.ENGLISH if language == ENGLISH else foreign_stopwords.built_in(language)
    return _with_added(built_in, settings.add_stop_words)


def split_words(texts: pa.StringArray, tokens: Tokens | None = None) -> Tokens:
    """The words of cleaned texts, less wire furniture. Pass `Tokens.split(texts)` if you have it."""
    tokens = Tokens.split(texts) if tokens is None else tokens
    words = _lower_shouted_acronyms(texts, tokens.expand(_words_of_each(tokens.vocabulary)[0]))
    is_kept = _is_past_furniture(texts, words)
    return words if is_kept is None else words.where(is_kept)


def split_words_and_gaps(texts: pa.StringArray, tokens: Tokens) -> tuple[Tokens, NDArray[np.bool_]]:
    """Also, along the words' `ids`, whether a word too short to keep came just before: "Season 6, Episode" has one."""
    parts, gaps = _words_of_each(tokens.vocabulary)
    words = _lower_shouted_acronyms(texts, tokens.expand(parts))
    follows_gap = gaps.along(tokens, parts, len(words.ids))
    if (is_kept := _is_past_furniture(texts, words)) is None:
        return words, follows_gap
    return words.where(is_kept), follows_gap[is_kept]


def without_furniture(texts: pa.StringArray) -> pa.StringArray:
    return pc.replace_substring_regex(texts, _FURNITURE, "")


@lru_cache(64)
def _as_array(listed: frozenset[str]) -> pa.StringArray:
    return pa.array([*listed], pa.string())


@lru_cache(64)
def _with_added(listed: frozenset[str], entries: tuple[str, ...]) -> frozenset[str]:
    added = _spell(entries)
    # A user who lists "it" means "IT" too.
    return listed | added | {acronym for acronym in stopwords.ACRONYMS if acronym.lower() in added}


@lru_cache(8)
def _spell(entries: tuple[str, ...]) -> frozenset[str]:
    if not entries:
        return frozenset()
    texts = pa.array([entry.lower().replace("’", "'") for entry in entries], pa.string())
    words = split_words(texts)
    return frozenset(words.vocabulary.take(words.ids).to_pylist())


def _words_of_each(tokens: pa.StringArray) -> tuple[Tokens, Gaps]:
    """One document for each token, holding its words."""
    cut = _pieces_of_each(spaced(tokens, has_unspaced(tokens)))
    pieces = cut.vocabulary
    spelt = pc.if_else(is_among(pieces, stopwords.ACRONYMS), pieces, pc.utf8_lower(pieces))
    lengths = pc.utf8_length(spelt).to_numpy()
    is_word = (lengths >= 2) & (lengths <= LONGEST_WORD)
    beyond_ascii = np.flatnonzero(pc.binary_length(spelt).to_numpy() > lengths)
    if len(beyond_ascii):
        some = spelt.take(beyond_ascii)
        is_word[beyond_ascii] = (is_word[beyond_ascii] | matches(some, r"^\p{Han}$")) & ~holds(some, "\ufffd")
    encoded, is_kept = pc.dictionary_encode(spelt.filter(is_word)), is_word[cut.ids]
    numbers = np.zeros(len(pieces), np.int32)
    numbers[is_word] = encoded.indices
    words = Tokens(encoded.dictionary, numbers[cut.ids], cut.offsets).where(is_kept)
    return words, Gaps.of(is_kept, cut.documents, len(tokens))


def _pieces_of_each(tokens: pa.StringArray) -> Tokens:
    """Most marks only part words. The few runs that hold any other go to the slow pattern, a line each."""
    data, offsets = bytes_and_offsets(tokens)
    parted = pa.StringArray.from_buffers(len(tokens), pa.py_buffer(offsets), pa.py_buffer(_WITHOUT_PARTING[data]))
    runs = Tokens.split(parted)
    trimmed = pc.ascii_trim(runs.vocabulary, _JOINING)
    is_plain = as_mask(pc.utf8_is_alnum(trimmed))
    pieces, owners = _cut_at_punctuation(trimmed.filter(~is_plain))
    owners = np.concatenate([np.flatnonzero(is_plain), np.flatnonzero(~is_plain)[owners]])
    pieces, order = pa.concat_arrays([trimmed.filter(is_plain), pieces]), np.argsort(owners, kind="stable")
    return runs.expand(Tokens.from_documents(pieces, order, owners[order], len(trimmed)))


def _cut_at_punctuation(runs: pa.StringArray) -> tuple[pa.StringArray, NDArray[np.int64]]:
    """The pieces of the runs, and the run that each came from."""
    lines = pc.binary_join(pa.ListArray.from_arrays([0, len(runs)], runs), "\n")[0].as_py()
    pieces = pa.array(_PIECE.findall(lines, concurrent=False), pa.string())
    is_break = as_mask(pc.equal(pieces, "\n"))
    pieces, owners = pieces.filter(~is_break), np.cumsum(is_break, dtype=np.int64)[~is_break]
    is_possessive = pc.or_(pc.ends_with(pieces, "'s"), pc.ends_with(pieces, "'S"))
    pieces = pc.if_else(is_possessive, pc.utf8_slice_codeunits(pieces, 0, -2), pieces)
    undotted = pc.replace_substring(pieces, ".", "")
    return pc.if_else(pc.utf8_is_alpha(undotted), undotted, pieces), owners


def _lower_shouted_acronyms(texts: pa.StringArray, words: Tokens) -> Tokens:
    """In a text that is all capitals, "WHO" is only "who"."""
    is_shouted = as_mask(pc.utf8_is_upper(texts))
    if not is_shouted.any():
        return words
    encoded = pc.dictionary_encode(pa.concat_arrays([words.vocabulary, pc.utf8_lower(words.vocabulary)]))
    lowered = encoded.indices.to_numpy()[len(words.vocabulary) :]
    ids, positions = words.ids.copy(), words.leading(np.where(is_shouted, words.lengths, 0))
    ids[positions] = lowered[ids[positions]]
    return replace(words, vocabulary=encoded.dictionary, ids=ids)


def _is_past_furniture(texts: pa.StringArray, words: Tokens) -> NDArray[np.bool_] | None:
    """Along `words.ids`. None if no text has any."""
    has_furniture = matches(texts, _FURNITURE)
    if not has_furniture.any():
        return None
    # Measuring what is left is quicker than capturing what goes.
    data, offsets = bytes_and_offsets(texts)
    left = pc.binary_length(without_furniture(texts.filter(has_furniture))).to_numpy()
    slugs = pc.dictionary_encode(slices(data, offsets[:-1][has_furniture], offsets[1:][has_furniture] - left))
    dropped = np.zeros(len(words), np.int32)
    dropped[has_furniture] = _words_of_each(slugs.dictionary)[0].lengths[slugs.indices]
    is_kept = np.ones(len(words.ids), np.bool_)
    is_kept[words.leading(np.minimum(dropped, words.lengths))] = False
    return is_kept
