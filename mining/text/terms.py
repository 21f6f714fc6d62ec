"""Hashing vectorisation: a term is known by the hash of its stem, so partitions need no shared dictionary."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.settings.text import TextSettings
from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain_each, hash_64
from mining.text.stems import stem_words
from mining.text.strings import Mask
from mining.text.tokens import Tokens
from mining.text.words import Words

_FEW_TERMS = 32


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

    def count(self) -> csr_array:
        """Documents by terms, which are in the order of their hashes."""
        hashes, columns = np.unique(self.hashes, return_inverse=True)
        return self.in_columns(columns, len(hashes))

    def in_columns(self, columns: NDArray[np.integer], width: int) -> csr_array:
        """Float32 counts, given each spelling's column, or -1 to leave it out."""
        cells = _count(self.spellings.ids, self.spellings.offsets, columns.astype(np.int32))
        counts = csr_array(cells, shape=(len(self.spellings), width))
        counts.has_canonical_format = True
        return counts

    def usage(self, counted: Mask) -> Usage:
        hashes, terms = np.unique(self.hashes, return_inverse=True)
        return Usage(*_use(self.spellings.ids, self.spellings.offsets, counted, terms, len(hashes)))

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


class Usage(NamedTuple):
    """In the documents that count."""

    uses: NDArray[np.int64]  # of each spelling
    documents: NDArray[np.int64]  # each is put down to the first spelling of the term in it, so they add up by term
    distinct_terms: NDArray[np.int32]  # in each document


@compiled
def _use(
    ids: NDArray[np.int32], offsets: NDArray[np.int32], counted: Mask, terms: NDArray[np.intp], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int32]]:
    uses, documents = np.zeros(len(terms), np.int64), np.zeros(len(terms), np.int64)
    distinct, last_seen = np.zeros(len(counted), np.int32), np.full(size, -1, np.int32)
    for row in np.flatnonzero(counted):
        for position in range(np.uint32(offsets[row]), np.uint32(offsets[row + 1])):
            spelling = np.uint32(ids[position])
            is_first = last_seen[terms[spelling]] != row
            last_seen[terms[spelling]] = row
            uses[spelling] += 1
            documents[spelling] += is_first
            distinct[row] += is_first
    return uses, documents, distinct


@compiled
def _count(
    ids: NDArray[np.int32], offsets: NDArray[np.int32], columns: NDArray[np.int32]
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
    """A sparse matrix, each row of which is in the order of the columns."""
    counts, found = np.zeros(len(ids), np.float32), np.empty(len(ids), np.int32)
    starts, size = np.zeros(len(offsets), np.int32), 0
    unordered, ordered = np.empty(_FEW_TERMS, np.int32), np.empty(_FEW_TERMS, np.int32)
    for row in range(len(offsets) - 1):
        first, length = offsets[row], offsets[row + 1] - offsets[row]
        if length > _FEW_TERMS:
            in_order = np.sort(columns[ids[first : first + length]])
        else:  # each goes to the place that counting the lesser ones gives, since branches would be guessed wrong
            in_order = ordered
            for at in range(length):
                unordered[at] = columns[np.uint32(ids[np.uint32(first + at)])]
            for at in range(length):
                place = np.uint32(0)
                for other in range(length):
                    place += np.uint32(unordered[other] < unordered[at] + (other < at))
                ordered[place] = unordered[at]
        previous = -1
        for at in range(length):
            size += in_order[at] != previous
            previous = in_order[at]
            if previous >= 0:
                found[size - 1] = previous
                counts[size - 1] += 1
        starts[row + 1] = size
    return counts[:size], found[:size], starts
