"""Hashing vectorisation: a term is known by the hash of its stem, so partitions need no shared dictionary."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from mining.settings.text import TextSettings
from mining.text.hashing import Hashes, chain_each, hash_64
from mining.text.stems import stem_words
from mining.text.tokens import Tokens
from mining.text.words import Words


@dataclass(frozen=True)
class Terms:
    """The terms of some documents. Several spellings ("police", "policing") can share one term's hash."""

    spellings: Tokens
    hashes: Hashes  # for each entry of `spellings.vocabulary`

    @classmethod
    def of(cls, words: Words, settings: TextSettings) -> Terms:
        """Every word that is not a stop word or a number, and adjacent pairs of them if the settings say so."""
        is_term = words.is_content
        hashes = np.zeros(len(is_term), np.uint64)
        stems, start = [], 0
        for section, spelt in words.by_language():
            stems.append(
                stem_words(spelt.filter(is_term[start : start + len(spelt)]), settings.stemmer, section.language)
            )
            start += len(spelt)
        hashes[is_term] = hash_64(pa.concat_arrays(stems))
        terms = cls(words.tokens.where(is_term[words.tokens.ids]), hashes)
        return terms._with_pairs() if settings.word_pairs else terms

    def count(self) -> HashedCounts:
        hashes, column_of_spelling = np.unique(self.hashes, return_inverse=True)
        tokens = self.spellings
        columns = column_of_spelling.astype(np.int32)[tokens.ids]
        ones = np.ones(len(columns), np.float32)
        matrix = csr_array((ones, columns, tokens.offsets.copy()), shape=(len(tokens), len(hashes)))
        matrix.sum_duplicates()
        return HashedCounts(matrix, hashes)

    def _with_pairs(self) -> Terms:
        tokens, size = self.spellings, len(self.hashes)
        starts = np.flatnonzero(tokens.documents[:-1] == tokens.documents[1:])
        codes = tokens.ids[starts].astype(np.int64) * size + tokens.ids[starts + 1]
        pairs, pair_ids = np.unique(codes, return_inverse=True)
        firsts, seconds = np.divmod(pairs, max(size, 1))
        spelt = pc.binary_join_element_wise(tokens.vocabulary.take(firsts), tokens.vocabulary.take(seconds), " ")
        documents = np.concatenate([tokens.documents, tokens.documents[starts]])
        order = np.argsort(documents, kind="stable")
        ids = np.concatenate([tokens.ids, size + pair_ids])[order]
        return Terms(
            Tokens.from_documents(pa.concat_arrays([tokens.vocabulary, spelt]), ids, documents[order], len(tokens)),
            np.concatenate([self.hashes, chain_each(self.hashes[firsts], self.hashes[seconds])]),
        )


@dataclass(frozen=True)
class HashedCounts:
    """A documents-by-terms count matrix with a column for each hash that occurs."""

    matrix: csr_array
    hashes: Hashes  # ascending
