"""Choosing what the encoder reads."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from string import punctuation
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.corpus.sampling import sample
from mining.features.meaning import DEFAULT_EMBED_ROWS, MeaningSettings
from mining.features.meaning.rows import readable
from mining.features.meaning.teaching import Lesson
from mining.steps import Corpus, Partition
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words, without_furniture

SAMPLE_ROWS = 120_000  # in which words are seen in context
PASSAGE_WORDS = 48
WORDS_A_PASSAGE = 16  # on average, so that long documents take about as long to read as headlines


def draw_lesson(corpus: Corpus, settings: MeaningSettings, is_english_only: bool) -> Lesson | None:
    """None if no text has a word with a meaning."""
    drawn = sample(corpus, SAMPLE_ROWS, partial(_take, is_english_only))
    # Unlike the order of the sample, this one is the same for any seed.
    drawn = drawn.filter(pc.greater(pc.list_value_length(drawn["words"]), 0)).sort_by("key")
    if not len(drawn):
        return None
    count = DEFAULT_EMBED_ROWS if settings.embed_rows == "all" else settings.embed_rows
    passages, keys = _passages(as_read(drawn["text"][:count].combine_chunks(), settings), drawn["key"], count)
    read = _with_meaning(Words(split_words(pa.array(passages, pa.string())), corpus.workspace.stop_list))
    # Numbered in order of first use, which no partitioning changes.
    lists = pa.concat_arrays([drawn["words"].combine_chunks(), _as_lists(read)])
    encoded, offsets = lists.flatten().dictionary_encode(), np.array(lists.offsets)
    ids, end = np.array(encoded.indices), offsets[len(drawn)]
    sample_words = Tokens(encoded.dictionary, ids[:end], offsets[: len(drawn) + 1])
    passage_words = replace(sample_words, ids=ids[end:], offsets=offsets[len(drawn) :] - end)
    return Lesson(passages, keys, passage_words, drawn["key"].combine_chunks(), sample_words)


def as_read(cleaned: pa.StringArray, settings: MeaningSettings) -> list[list[str]]:
    """Each text's tokens, less wire furniture and the words that the user has stopped."""
    stopped = {word.lower() for word in (*settings.add_stop_words, *(settings.stop_words or ()))}
    texts = [text.split() for text in without_furniture(cleaned).to_pylist()]
    if not stopped:
        return texts
    return [[token for token in text if token.lower().strip(punctuation) not in stopped] for text in texts]


def _take(is_english_only: bool, partition: Partition, rows: NDArray[np.intp]) -> dict[str, Any]:
    words = _with_meaning(partition.words)
    lists = pa.ListArray.from_arrays(words.offsets, words.ids).take(rows)
    words = Tokens(words.vocabulary, np.array(lists.values), np.array(lists.offsets))
    words = words.where(np.repeat(readable(partition, is_english_only)[rows], words.lengths))
    return {"key": partition.keys[rows], "text": partition.cleaned.take(rows), "words": _as_lists(words)}


def _passages(texts: list[list[str]], keys: pa.ChunkedArray, count: int) -> tuple[tuple[str, ...], pa.UInt64Array]:
    """Every text's start before any text's second passage, and so on, until there are enough."""
    places = sorted((start, row) for row, text in enumerate(texts) for start in range(0, len(text), PASSAGE_WORDS))
    passages = [texts[row][start : start + PASSAGE_WORDS] for start, row in places[:count]]
    enough = int(np.cumsum([len(passage) for passage in passages]).searchsorted(count * WORDS_A_PASSAGE)) + 1
    whole = [row if len(texts[row]) <= PASSAGE_WORDS else None for _, row in places[: min(enough, count)]]
    return tuple(map(" ".join, passages[:enough])), keys.take(pa.array(whole, pa.int64())).combine_chunks()


def _with_meaning(words: Words) -> Tokens:
    return words.tokens.where(words.is_content[words.tokens.ids])


def _as_lists(words: Tokens) -> pa.ListArray:
    return pa.ListArray.from_arrays(words.offsets, words.vocabulary.take(words.ids))
