"""The stored words of every document, and the corpus's lexicon, held in memory as far as they fit."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.settings import Settings
from mining.store.commits import Snapshot
from mining.store.positions import starts_of
from mining.text.cleaning import clean
from mining.text.hashing import Hashes
from mining.text.terms import Terms
from mining.text.tokens import Tokens
from mining.text.vocabulary import inverse_document_frequency
from mining.text.words import Words, split_words, stop_list

Result = TypeVar("Result")

CACHED_BYTES = 2**30
_THREADS = min(8, os.cpu_count() or 1)
_ANNOTATIONS = ("cluster", "vader_compound", "near_duplicate_group")
_LEXICON_ROWS_AT_ONCE = 250_000
_CACHING = threading.Lock()


@dataclass(frozen=True)
class Lexicon:
    """Every term of the corpus, however rare, numbered in the order of its hash."""

    keys: Hashes
    idf: NDArray[np.float32]
    spellings: pa.StringArray
    term_of_spelling: NDArray[np.int32]

    @classmethod
    def of(cls, entries: pa.Table, documents: int) -> Lexicon:
        """From entries of `key`, `word` and `documents`, whose `documents` add up to each term's frequency."""
        keys, terms = np.unique(entries["key"].to_numpy(), return_inverse=True)
        frequency = np.bincount(terms, entries["documents"].to_numpy(), len(keys)).astype(np.int64)
        idf = inverse_document_frequency(frequency, documents).astype(np.float32)
        return cls(keys, idf, entries["word"].combine_chunks(), terms.astype(np.int32))

    def terms_of_words(self, words: pa.StringArray) -> NDArray[np.int32]:
        """-1 for stop words and numbers."""
        places = pc.index_in(words, self.spellings).fill_null(-1).to_numpy()
        terms: NDArray[np.int32] = np.append(self.term_of_spelling, np.int32(-1))[places]
        return terms

    def terms_of_keys(self, keys: Hashes) -> NDArray[np.intp]:
        """Those that the corpus lacks are left out."""
        return self.keys.searchsorted(keys[self.keys.searchsorted(keys, "right") > self.keys.searchsorted(keys)])


@dataclass
class Segment:
    """One file of `documents`."""

    start: int
    rows: pa.Table
    words: Tokens
    _terms: NDArray[np.int32] | None = None

    def terms(self, lexicon: Lexicon) -> NDArray[np.int32]:
        """The term of each entry of `words.vocabulary`."""
        if self._terms is None:
            self._terms = lexicon.terms_of_words(self.words.vocabulary)
        return self._terms

    @property
    def nbytes(self) -> int:
        words = self.words
        return int(self.rows.nbytes + words.vocabulary.nbytes + words.ids.nbytes + words.offsets.nbytes)


class Index:
    """A run without a vocabulary (`--only sentiment`) stores no words, and then they are worked out here."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.settings = Settings.for_reading(snapshot.manifest.settings)
        documents, words = snapshot.parts("documents"), snapshot.parts("word_index")
        self._starts = starts_of(documents)
        # The index has a row for each document, so runs and compaction cut the two into files at the same places.
        is_indexed = list(words.values()) == list(documents.values())
        self._word_files = dict(zip(documents, words, strict=True)) if is_indexed else {}
        stored = snapshot.schema("documents").names
        annotations = [name for name in _ANNOTATIONS if name in stored and name not in self.settings.keep]
        kept = [name for name in self.settings.keep if name not in ("document", "score")]  # which each hit has already
        self.columns = ["date", "text", *annotations, *kept, "source", "row"]
        self._cache: dict[str, Segment] = {}
        self._room = CACHED_BYTES

    def map(self, function: Callable[[Segment], Result]) -> Iterator[Result]:
        """`function` of each segment, in order."""
        with ThreadPoolExecutor(_THREADS) as pool:
            yield from pool.map(lambda path: function(self._segment(path)), self._starts)

    def words_of(self, tokens: Tokens) -> Words:
        return Words(tokens, stop_list(self.settings))

    @cached_property
    def lexicon(self) -> Lexicon:
        out, counts = self.snapshot.out, self.snapshot.manifest.counts
        stored = map(out.read_table, self.snapshot.ledger("ledgers/lexicon"))
        entries = _add_up(stored if self._word_files else self.map(self._lexicon_entries))
        return Lexicon.of(entries, counts.documents - counts.duplicates * (self.settings.duplicates == "skip"))

    def _segment(self, path: str) -> Segment:
        if path in self._cache:
            return self._cache[path]
        rows = self.snapshot.out.read_table(path, [*self.columns, "is_duplicate"]).combine_chunks()
        segment = Segment(self._starts[path], rows, self._read_words(path, rows))
        # Each query reads all segments in turn, so keeping the first ones does better than keeping the latest.
        with _CACHING:
            if segment.nbytes <= self._room:
                self._cache[path] = segment
                self._room -= segment.nbytes
        return segment

    def _read_words(self, path: str, rows: pa.Table) -> Tokens:
        if not self._word_files:
            return split_words(clean(rows["text"]))
        lists = self.snapshot.out.read_table(self._word_files[path])["words"].combine_chunks()
        return Tokens(lists.values.dictionary, lists.values.indices.to_numpy(), lists.offsets.to_numpy())

    def _lexicon_entries(self, segment: Segment) -> pa.Table:
        counted = ~segment.rows["is_duplicate"].to_numpy() | (self.settings.duplicates == "count")
        terms = Terms.of(self.words_of(segment.words), self.settings.model_copy(update={"word_pairs": False}))
        hashed = terms.count()
        frequency = np.bincount(hashed.matrix[np.flatnonzero(counted)].indices, minlength=len(hashed.hashes))
        used = np.unique(terms.spellings.ids)
        keys = terms.hashes[used]
        documents = np.zeros(len(keys), np.int64)
        distinct, first_spellings = np.unique(keys, return_index=True)
        documents[first_spellings] = frequency[hashed.hashes.searchsorted(distinct)]
        return pa.table({"key": keys, "word": terms.spellings.vocabulary.take(used), "documents": documents})


def _add_up(tables: Iterator[pa.Table]) -> pa.Table:
    """The entries in one table. Those of the same word are merged when there are enough to be worth it."""
    entries = pa.schema({"key": pa.uint64(), "word": pa.string(), "documents": pa.int64()}).empty_table()
    merged_rows = 0
    for table in tables:
        entries = pa.concat_tables([entries, table])
        if len(entries) > 2 * merged_rows + _LEXICON_ROWS_AT_ONCE:
            sums = entries.group_by(["key", "word"]).aggregate([("documents", "sum")])
            entries = sums.rename_columns({"documents_sum": "documents"}).select(entries.column_names)
            merged_rows = len(entries)
    return entries
