"""How near in meaning a query and a segment's documents are, from the stored word vectors."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.errors import InputError
from mining.features.meaning import DEFAULT_MODEL
from mining.features.meaning.space import counts_of_words
from mining.queries.index import Index
from mining.queries.measures import Scores, take_rows
from mining.selection import Segment
from mining.selection.segments import refit_command
from mining.text.language_codes import ENGLISH
from mining.text.tokens import Tokens
from mining.text.words import Words, stop_list

_SLACK = 1.1
_HOPE = 0.6  # the cosine with the query that a word is allowed, until its pieces are looked at


class MeaningMeasure:
    def __init__(self, index: Index, query: Tokens) -> None:
        if index.space is None:
            command = refit_command(index.snapshot, f"--with clusters --model {DEFAULT_MODEL}")
            raise InputError(
                f"{index.snapshot.out}: was mined by words alone, so it cannot be searched by meaning. "
                f"Add meaning with {command}."
            )
        self.space, self.stop_list = index.space, stop_list(index.settings)
        self.skips_foreign = self.space.encoder["is_english_only"] and index.has("language")
        self.query = self.space.embed(Words(query, self.stop_list))[0]
        self.is_empty = not self.query.any()
        learned = self.space.learned
        squares = np.einsum("wd,wd->w", learned, learned)
        typical = float(np.median(squares)) if len(squares) else 1.0
        # For each learned word, and last for any other: its product with the query, and its squared length.
        self.by_word = np.column_stack(
            [np.append(learned @ self.query, _HOPE * typical**0.5), np.append(squares, typical)]
        )

    def bounds(self, segment: Segment) -> Scores:
        """Two numbers for each word in place of its vector.

        This takes a text's words to be at right angles. They lean together, so the true cosine is nearly always lower.
        """
        places, counts = self.space.places_of(Words(segment.words, self.stop_list))
        products, squares = (counts_of_words(segment.words) @ (self.by_word[places] * counts[:, None])).T
        bounds = _SLACK * products / np.sqrt(np.maximum(squares, 1e-12)) * (not self.is_empty)
        return np.asarray(bounds * self._is_read(segment))

    def scores(self, segment: Segment, rows: NDArray[np.intp]) -> Scores:
        words = take_rows(segment.words, rows)
        used, ids = np.unique(words.ids, return_inverse=True)
        vectors = self.space.embed(
            Words(Tokens(words.vocabulary.take(used), ids.astype(np.int32), words.offsets), self.stop_list)
        )
        return np.asarray(np.einsum("rd,d->r", vectors, self.query, dtype=np.float64) * self._is_read(segment)[rows])

    def _is_read(self, segment: Segment) -> NDArray[np.bool_]:
        if not self.skips_foreign:
            return np.ones(segment.size, np.bool_)
        return np.asarray(pc.equal(segment.column("language"), ENGLISH))
