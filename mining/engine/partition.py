"""One partition of the corpus, as a task sees it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.engine.exchange import Exchange
from mining.engine.workspace import Workspace
from mining.text.cleaning import clean
from mining.text.hashing import Hashes, hash_64
from mining.text.terms import HashedCounts, Terms
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words


@dataclass(frozen=True)
class Part:
    """How to get a partition's rows: `source`, `row`, `date`, `text`, `is_duplicate` and the kept columns."""

    load: Callable[[], pa.Table]
    stored_at: str | None = None  # in a refit, the file of `documents` that the rows come from


@dataclass
class Partition:
    """Everything is computed when first used, and what is costly is kept in scratch for later passes.

    Arrays may be read-only.
    """

    index: int
    part: Part
    workspace: Workspace
    exchange: Exchange

    @cached_property
    def rows(self) -> pa.Table:
        """While tallying, these also hold the columns of every analysis."""
        return self.part.load()

    def __len__(self) -> int:
        return len(self.counted)

    def column(self, name: str) -> pa.Array:
        column = self.rows[name]
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

    def earlier(self, name: str) -> pa.Array | None:
        """In a refit, a column as it was stored. None for new rows, and for a column that was not stored."""
        if self.part.stored_at is None:
            return None
        stored = self.workspace.out.read_table(self.part.stored_at, [name])
        return stored[name].combine_chunks() if name in stored.column_names else None

    def send(self, topic: str, table: pa.Table) -> None:
        """Hand entries, sorted by a uint64 `key`, to `Corpus.map_ranges`. Every partition must send to a topic."""
        self.exchange.send(topic, self.index, table)

    def has_sent(self, topic: str) -> bool:
        return self.exchange.has_sent(topic, self.index)

    def remember(self, name: str, compute: Callable[[], dict[str, Any]]) -> dict[str, pa.Array]:
        """Keep arrays for a later pass over this partition."""
        return self.workspace.scratch.remember(f"{name}/{self.index}", compute)

    @cached_property
    def cleaned(self) -> pa.StringArray:
        text = self.column("text")

        def find_changes() -> dict[str, Any]:
            cleaned = clean(text)
            is_changed = pc.not_equal(cleaned, text)
            return {"is_changed": is_changed, "texts": cleaned.filter(is_changed)}

        changes = self.remember("cleaned", find_changes)
        return pc.replace_with_mask(text, changes["is_changed"], changes["texts"]) if len(changes["texts"]) else text

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The rows that count in models and statistics."""
        return np.asarray(self._identity["counted"])

    @cached_property
    def keys(self) -> Hashes:
        """A hash of each cleaned text."""
        return np.asarray(self._identity["keys"])

    @cached_property
    def tokens(self) -> Tokens:
        """The cleaned texts split at white space, with their case and punctuation."""
        return self._remember_tokens("tokens", lambda: Tokens.split(self.cleaned))

    @cached_property
    def words(self) -> Words:
        tokens = self._remember_tokens("words", lambda: split_words(self.cleaned, self.tokens))
        return Words(tokens, self.workspace.stop_list)

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.words, self.workspace.settings)

    @cached_property
    def hashed(self) -> HashedCounts:
        """Counts of every term, the rare ones too."""

        def count() -> dict[str, Any]:
            hashed = self.terms.count()
            return {**_arrays_of(hashed.matrix), "hashes": hashed.hashes}

        arrays = self.remember("hashed", count)
        return HashedCounts(_matrix_of(arrays, len(arrays["hashes"])), np.asarray(arrays["hashes"]))

    @cached_property
    def counts(self) -> csr_array:
        """Float32 counts of the vocabulary's terms, for every row."""
        vocabulary = self.workspace.vocabulary
        return _matrix_of(self.remember("counts", lambda: _arrays_of(vocabulary.select(self.hashed))), len(vocabulary))

    @cached_property
    def weights(self) -> csr_array:
        """`counts` as TF-IDF, or weighted as the settings say."""
        counts = self.counts
        weights = self.remember("weights", lambda: {"data": self.workspace.vocabulary.weigh(counts).data})
        return _matrix_of(_arrays_of(counts) | weights, counts.shape[1])

    @cached_property
    def _identity(self) -> dict[str, pa.Array]:
        def identify() -> dict[str, Any]:
            is_duplicate = np.asarray(self.column("is_duplicate"))
            counted = ~is_duplicate | (self.workspace.settings.duplicates == "count")
            return {"counted": counted, "keys": hash_64(self.cleaned)}

        return self.remember("identity", identify)

    def _remember_tokens(self, name: str, compute: Callable[[], Tokens]) -> Tokens:
        def as_arrays() -> dict[str, Any]:
            tokens = compute()
            return {"vocabulary": tokens.vocabulary, "ids": tokens.ids, "offsets": tokens.offsets}

        arrays = self.remember(name, as_arrays)
        return Tokens(arrays["vocabulary"], np.asarray(arrays["ids"]), np.asarray(arrays["offsets"]))


def _arrays_of(matrix: csr_array) -> dict[str, Any]:
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def _matrix_of(arrays: dict[str, pa.Array], columns: int) -> csr_array:
    data, indices, indptr = (np.asarray(arrays[name]) for name in ("data", "indices", "indptr"))
    matrix = csr_array((data, indices, indptr), shape=(len(indptr) - 1, columns))
    matrix.has_canonical_format = True
    return matrix
