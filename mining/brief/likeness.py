"""Whether headlines are about one thing, judged by their words against those of earlier headlines.

The stories analysis needs weeks of history to know what is usual, and never takes a row back. A brief is read from
the first night, and quotes headlines side by side, so it checks again that they belong together.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array, diags_array

from mining.algorithms.kmeans.centres import unit_rows
from mining.brief.covered import Covered, Positions
from mining.brief.items import terms_of
from mining.text.strings import Mask

BACKGROUND = 30_000  # the newest earlier rows, which show what is usual

_LEAST_COSINE = 0.2
_SHARED_TERMS = 2
_HOLDERS_OF_A_SURGE, _RISE = 3, 4
_EVERYDAY, _SPANS = 0.02, 4  # a share of the rows, in each of so many spans
_TERMS_OF_A_LABEL = 3
_DAYS_TO_BE_ROUTINE = 2, 5  # for a label, and for a whole headline


@dataclass(frozen=True)
class Likeness:
    """Methods take places in `rows`."""

    rows: pa.Table
    terms: csr_array
    vectors: csr_array  # of length 1, with most weight on rare terms
    is_routine: Mask
    background: csr_array
    volume: float  # covered rows for each row of the background

    @classmethod
    def of(cls, covered: Covered, positions: Positions) -> Likeness:
        earlier = np.flatnonzero(covered.is_earlier)[-BACKGROUND:]
        rows = covered.read(np.concatenate([earlier, positions]))
        terms, is_earlier = terms_of(rows, covered.table.settings), np.isin(rows["position"], earlier)
        rarity = np.log((len(rows) + 1) / (terms.sum(axis=0) + 0.5))
        vectors = unit_rows(csr_array(terms @ diags_array(rarity)))
        return cls(rows, terms, vectors, _routine(rows, terms), terms[is_earlier], covered.rows / max(len(earlier), 1))

    @cached_property
    def is_everyday(self) -> Mask:
        """For each term, whether it was common all through the background, as a paper's own town is."""
        spans = np.array_split(np.arange(self.background.shape[0]), _SPANS)
        is_common = [self.background[span].sum(axis=0) > max(_EVERYDAY * len(span), 2) for span in spans]
        return np.asarray(np.all(is_common, axis=0))

    def news_among(self, positions: Positions) -> Positions:
        """The places of these rows of `documents`, less the routine ones."""
        places = np.searchsorted(self.rows["position"], positions)
        return np.asarray(places[~self.is_routine[places]])

    def core(self, places: Positions) -> Positions:
        """Those that share two telling terms with another, or one term that has surged."""
        terms, vectors = self.terms[places], self.vectors[places]
        telling = terms[:, ~self.is_everyday]
        are_alike = ((telling @ telling.T) >= _SHARED_TERMS).multiply((vectors @ vectors.T) >= _LEAST_COSINE)
        return np.asarray(places[(are_alike.sum(axis=1) > 1) | (terms @ self.surges(places) > 0)])

    def surges(self, places: Positions) -> Mask:
        """For each term, whether these rows alone use it far more than is usual for all the covered ones."""
        holders, usual = self.terms[places].sum(axis=0), self.background.sum(axis=0) * self.volume
        return np.asarray((holders >= _HOLDERS_OF_A_SURGE) & (holders >= _RISE * (usual + 0.25)))

    def shared(self, places: Positions) -> Mask:
        """For each term, whether most of these rows have it."""
        return np.asarray(self.terms[places].sum(axis=0) > len(places) / 2)

    def is_unusual(self, places: Positions) -> bool:
        """Whether they share terms that seldom came together before, as those of a column or a form did."""
        shared = self.shared(places).astype(np.float32)
        usual = np.count_nonzero(self.background @ shared >= max(shared.sum() * 0.6, _SHARED_TERMS)) * self.volume
        return bool(shared.sum() >= _SHARED_TERMS and len(places) >= _RISE * usual + 1)


def _routine(rows: pa.Table, terms: csr_array) -> Mask:
    """Headlines whose terms all came days before, as in "Corrections: April 6"."""
    marks: NDArray[np.int64] = np.random.default_rng(0).integers(2**48, size=terms.shape[1])
    kinds = np.unique(terms.astype(np.int64) @ marks, return_inverse=True)[1]
    is_dated, days = np.asarray(rows["date"].is_valid()), np.asarray(rows["date"].cast(pa.int32()).fill_null(0))
    first_days = np.full(len(rows), np.iinfo(np.int32).max)
    np.minimum.at(first_days, kinds[is_dated], days[is_dated])
    needed = np.where(np.diff(terms.indptr) <= _TERMS_OF_A_LABEL, *_DAYS_TO_BE_ROUTINE)
    return np.asarray(is_dated & (days - first_days[kinds] >= needed))
