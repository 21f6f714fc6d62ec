"""A few documents for each candidate, drawn by text hash so that no partitioning changes the draw."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.excerpts import LONGEST_EXCERPT
from mining.algorithms.top import places_in_group
from mining.analyses.trends.phrases import Mentions, words_in
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.settings.periods import Unit
from mining.text.hashing import Hashes
from mining.text.sentences import joined
from mining.text.tokens import Tokens

GAP = "_"
"""Stands in a context for a stop word."""

_SAMPLE_SIZE = 24
_CONTEXT_WORDS = 15  # on either side: all of a headline, and about a sentence of an article
_SIEVE_SIZE = 1 << 18
_SAMPLES = pa.schema(
    {"key": pa.uint64(), "ticket": pa.uint64(), "phrase": pa.string(), "context": pa.string(), "text": pa.string()}
)


def draw_samples(corpora: list[Corpus], unit: Unit, wanted: pa.ChunkedArray) -> pa.Table:
    """For each wanted `key`, in order: its `phrase`, and some documents' `text` and words around it (`context`)."""
    keys = np.asarray(wanted)
    drawn = (each.fold(_draw, _merge, unit, keys, label="sample bursts") for each in corpora if len(keys))
    return _merge([_SAMPLES.empty_table(), *drawn])


def _draw(partition: Partition, unit: Unit, wanted: Hashes) -> pa.Table:
    mentions, tokens = Mentions.find(partition, unit), partition.words.tokens
    lower = pc.utf8_lower(tokens.vocabulary)
    sieve = np.zeros(_SIEVE_SIZE, np.bool_)
    sieve[wanted % _SIEVE_SIZE] = True
    near = np.flatnonzero(sieve.take(mentions.keys.view(np.int64) & (_SIEVE_SIZE - 1)))
    found = near[np.flatnonzero(pc.is_in(pa.array(mentions.keys[near]), pa.array(wanted)))]
    keys, starts = mentions.keys[found], mentions.starts[found]
    documents = tokens.offsets.searchsorted(starts, "right") - 1
    drawn = _lowest_tickets(keys, partition.keys[documents])

    keys, starts, documents = keys[drawn], starts[drawn], documents[drawn]
    phrases = _join(tokens, lower, starts, starts + words_in(keys))
    contexts = _join(
        tokens,
        pc.if_else(partition.words.is_stop, GAP, lower),
        np.maximum(starts - _CONTEXT_WORDS, tokens.offsets[documents]),
        np.minimum(starts + _CONTEXT_WORDS + 2, tokens.offsets[documents + 1]),
    )
    texts = list(map(_excerpt, partition.column("text").take(documents).to_pylist(), phrases.to_pylist()))
    return pa.table([keys, partition.keys[documents], phrases, contexts, texts], schema=_SAMPLES)


def _merge(samples: list[pa.Table]) -> pa.Table:
    merged = pa.concat_tables(samples)
    return merged.take(_lowest_tickets(np.asarray(merged["key"]), np.asarray(merged["ticket"])))


def _lowest_tickets(keys: Hashes, tickets: Hashes) -> NDArray[np.intp]:
    """Where each key's lowest distinct tickets first occur, in order of key and ticket."""
    order = np.lexsort((tickets, keys))
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = (np.diff(keys[order]) != 0) | (np.diff(tickets[order]) != 0)
    order = order[is_new]
    return order[places_in_group(keys[order]) < _SAMPLE_SIZE]


def _join(tokens: Tokens, spellings: pa.StringArray, starts: NDArray[Any], stops: NDArray[Any]) -> pa.StringArray:
    return joined(replace(tokens, vocabulary=spellings).stretches(starts, stops))


def _excerpt(text: str, phrase: str) -> str:
    if len(text) <= LONGEST_EXCERPT:
        return text
    found = re.search(r"\b" + r"\W+".join(map(re.escape, phrase.split())) + r"\b", text, re.IGNORECASE)
    start = max(found.start() - LONGEST_EXCERPT // 2, 0) if found else 0
    words = text[start : start + LONGEST_EXCERPT].split()
    return " ".join(["…", *words[1:-1], "…"])
