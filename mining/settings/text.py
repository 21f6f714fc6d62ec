"""How texts become words, terms and weights."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from mining.settings.base import Group, Names, Span

Stemmer = Literal["snowball", "porter", "lemma", "none"]

LONGEST_NGRAM = 5


def _none_is_empty(words: tuple[str, ...]) -> tuple[str, ...]:
    return () if words == ("none",) else words


def _with_files_read(entries: tuple[str, ...]) -> tuple[str, ...]:
    """The words themselves are stored, so that updates and workers need no file."""
    words: list[str] = []
    for entry in entries:
        if "/" not in entry and not entry.lower().endswith((".txt", ".csv")):
            words.append(entry)
            continue
        try:
            words += re.findall(r"[^\s,/]+", Path(entry).expanduser().read_text("utf-8-sig"))
        except (OSError, UnicodeDecodeError):
            raise ValueError(f"{entry} is not a file of words in UTF-8") from None
    return tuple(words)


WordList = Annotated[Names, AfterValidator(_with_files_read)]


def _short_enough(span: tuple[int, int]) -> tuple[int, int]:
    if span[1] > LONGEST_NGRAM:
        raise ValueError(f"n-grams can have at most {LONGEST_NGRAM} words")
    return span


def _as_language_code(language: str) -> str:
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", language.strip().lower())
    if not code:
        raise ValueError("give a language's code, such as en, de or ja")
    return code[1]


class TextSettings(Group):
    """Words and terms"""

    language: Annotated[str, AfterValidator(_as_language_code)] | None = Field(
        None, description="the language of rows whose input names none, such as de (default: judged from each text)"
    )
    stop_words: Annotated[WordList, AfterValidator(_none_is_empty)] | None = Field(
        None, description="words, or a .txt file of them, that replace the built-in stop list; or `none`"
    )
    add_stop_words: WordList = Field((), description="words, or a .txt file of them, to add to the stop list")
    stemmer: Stemmer = Field("snowball", description="what makes two words one term")
    word_pairs: bool = Field(False, description="use adjacent pairs of words as terms too")
    drop_frequent: int = Field(0, ge=0, le=100_000, description="leave out this many of the most frequent terms")
    min_df: int | None = Field(
        None, ge=1, description="the fewest documents that a term must be in (default: 1 to 5, by corpus size)"
    )
    max_df: float = Field(1.0, gt=0, le=1, description="the largest share of documents that a term may be in")
    max_terms: int = Field(100_000, ge=1, le=2_000_000, description="keep at most this many terms, the commonest")
    tf: Literal["raw", "relative", "log", "binary"] = Field("raw", description="term frequency")
    idf: bool = Field(True, description="weigh terms by inverse document frequency")
    norm: Literal["l2", "l1", "none"] = Field("l2", description="how each document's weights are scaled")
    ngrams: Annotated[Span, AfterValidator(_short_enough)] = Field(
        (1, 3), description="the lengths of n-gram to count (default: 1..3)"
    )
