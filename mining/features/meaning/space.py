"""What the encoder taught, as it is stored in OUT. It gives any text a vector, with no model and no network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array

from mining.algorithms.vectors import Vectors, from_vectors, to_vectors, unit
from mining.settings.text import TextSettings
from mining.store.commits import Tables
from mining.text.cleaning import clean
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words, stop_list

if TYPE_CHECKING:
    from tokenizers import Tokenizer


@dataclass(frozen=True)
class Space:
    """A text's vector is the sum of its words' vectors, at unit length. Stop words and numbers have none."""

    tables: Tables

    @classmethod
    def of(cls, model: Tables) -> Space | None:
        """From the feature's model, which is empty where the job went by words alone."""
        return cls(model) if model else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Space, (self.tables,)

    @cached_property
    def encoder(self) -> dict[str, Any]:
        """Its `name`, `digest` and `tokenizer`, and whether it `is_english_only`."""
        return dict(self.tables["encoder"].to_pylist()[0])

    @property
    def width(self) -> int:
        return len(self.tables["axes"]) - 1

    def embed(self, words: Words) -> Vectors:
        """A unit vector for each document, or zeros if none of its words has a meaning."""
        return unit(counts_of_words(words.tokens) @ self.of_vocabulary(words))

    def embed_texts(self, texts: Sequence[str], settings: TextSettings) -> Vectors:
        """As `embed`, for a few texts as they were written."""
        return self.embed(Words(split_words(clean(pa.array(texts, pa.string()))), stop_list(settings)))

    def of_vocabulary(self, words: Words) -> Vectors:
        """A vector for each entry of the vocabulary. A word that the fit did not meet has that of its pieces."""
        vocabulary, (places, counts) = words.tokens.vocabulary, self.places_of(words)
        vectors = np.zeros((len(vocabulary), self.width), np.float32)
        known, new = counts & (places >= 0), counts & (places < 0)
        vectors[known] = self.learned[places[known]]
        if new.any():
            vectors[new] = pieces_of(vocabulary.filter(new), self._tokenizer) @ self._pieces
        return vectors

    def places_of(self, words: Words) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """For each entry of the vocabulary: its row in `learned` or -1, and whether it has a meaning."""
        places = pc.index_in(words.tokens.vocabulary, self.tables["words"]["word"]).fill_null(-1)
        return np.asarray(places), words.is_content

    def project(self, encoded: Vectors) -> Vectors:
        """The encoder's own vectors, brought into this space. Each row is rounded the same in any company."""
        centre, *axes = to_vectors(self.tables["axes"]["vector"], np.float32)
        return unit(np.einsum("rd,ad->ra", encoded - centre, np.array(axes)))

    def restore(self, means: Vectors) -> Vectors:
        """Roughly the encoder's mean vectors for groups of texts, from their means here."""
        centre, *axes = to_vectors(self.tables["axes"]["vector"], np.float32)
        return np.asarray(centre + self.encoder["spread"] * means @ np.array(axes), np.float32)

    def read_by_encoder(self, keys: NDArray[np.uint64]) -> tuple[NDArray[np.intp], Vectors]:
        """The rows whose texts were in the encoder's sample, and its vectors for them."""
        places = np.asarray(pc.index_in(pa.array(keys), self.tables["texts"]["key"]).fill_null(-1))
        rows = np.flatnonzero(places >= 0)
        return rows, to_vectors(self.tables["texts"]["vector"], np.float16)[places[rows]].astype(np.float32)

    @cached_property
    def learned(self) -> Vectors:
        return _widened(self.tables["words"])

    @cached_property
    def _pieces(self) -> Vectors:
        return _widened(self.tables["pieces"])

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self.encoder["tokenizer"])


def counts_of_words(words: Tokens) -> csr_array:
    """Documents by vocabulary, with a cell for each use in its own order, so that sums round the same anywhere."""
    ones = np.ones(len(words.ids), np.float32)
    return csr_array((ones, words.ids, words.offsets), shape=(len(words), len(words.vocabulary)))


def pieces_of(words: pa.StringArray, tokenizer: Tokenizer) -> csr_array:
    """Words by the tokenizer's pieces, scaled so that a long word weighs about as much as a short one."""
    pieces = [encoding.ids for encoding in tokenizer.encode_batch_fast(words.to_pylist(), add_special_tokens=False)]
    lists = pa.array(pieces, pa.list_(pa.int32()))
    lengths = np.diff(np.asarray(lists.offsets))
    weights = np.repeat(np.maximum(lengths, 1) ** -0.5, lengths).astype(np.float32)
    cells = (weights, np.array(lists.values), np.array(lists.offsets))
    return csr_array(cells, shape=(len(words), tokenizer.get_vocab_size()))


def stored(vectors: Vectors) -> pa.Array:
    return from_vectors(vectors.astype(np.float16))


def _widened(table: pa.Table) -> Vectors:
    return to_vectors(table["vector"], np.float16).astype(np.float32)
