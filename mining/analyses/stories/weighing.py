"""How much each term counts in a window: most if it is rare as a rule, and common just now."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import kl_div

from mining.algorithms.kmeans.centres import unit_rows
from mining.analyses.stories.wordings import Wordings
from mining.text.hashing import Hashes

_ALL_WORDINGS = np.zeros(1, np.uint64)  # stored as if it were a term
_WEEKS_TO_BE_SURE = 2
_USUAL_IF_UNKNOWN = 1 / 16  # with no other week to go by, this share of a term's uses is taken as usual
_THIN, _CROWDED = 2_000, 20_000  # wordings in a window
# Pairs go from a thin window to a crowded one, where a mere subject swells by a smaller factor than any story.
_CALM_RATIO, _FULL_RATIO = (1.5, 2.0), (5.0, 6.0)
_DAY_FACTOR = (1.0, 2.0)  # what one day must exceed, beyond that
_CALM_WEIGHT = 0.55  # of a term that does not surge, beside one that does
_ALLOWANCE = 0.6  # standard deviations, added to the uses that are expected
_RAREST_SHARE = 3e-4  # a rarer term weighs little more


@dataclass(frozen=True)
class WindowTerms:
    """The fresh uses of each term in one window."""

    terms: Hashes  # ascending
    counts: NDArray[np.int64]

    @classmethod
    def from_entries(cls, entries: pa.Table) -> WindowTerms:
        terms, places = np.unique(np.asarray(entries["term"]), return_inverse=True)
        return cls(terms, np.bincount(places, np.asarray(entries["count"])).astype(np.int64))

    @property
    def wordings(self) -> int:
        return int(self.counts[0])

    def of(self, terms: Hashes) -> NDArray[np.int64]:
        places = self.terms.searchsorted(terms).clip(max=len(self.terms) - 1)
        return np.where(self.terms[places] == terms, self.counts[places], 0)


@dataclass(frozen=True)
class Weights:
    """Values for each term of a window."""

    weights: NDArray[np.float32]
    surges: NDArray[np.float32]  # from 0 if it is no commoner than usual, to 1 if it is far commoner
    evidence: NDArray[np.float64]  # the log-likelihood ratio of its surge, for each wording that holds it
    crowding: float  # from 0 for a thin window to 1
    knows_usual: bool

    def of(self, uses: csr_array) -> csr_array:
        return weighted(uses, self.weights)

    def news_in(self, words: csr_array) -> csr_array:
        """The part of the weighted words that surges."""
        news = words.copy()
        news.data *= self.surges[news.indices]
        news.eliminate_zeros()
        return news


def weighted(uses: csr_array, weights: NDArray[np.float32]) -> csr_array:
    return unit_rows(csr_array((weights[uses.indices], uses.indices, uses.indptr), shape=uses.shape))


def count_new(wordings: Wordings, stored_rows: int) -> pa.Table:
    """What the rows after the stored ones add to the window's `WindowTerms`."""
    stored, (users, columns) = int(wordings.first_rows.searchsorted(stored_rows)), wordings.fresh_uses
    columns, counts = np.unique(columns[users >= stored], return_counts=True)
    terms = np.concatenate([_ALL_WORDINGS, wordings.terms[columns]])
    return pa.table({"term": terms, "count": np.concatenate([[len(wordings) - stored], counts]).astype(np.int32)})


def weigh(wordings: Wordings, usual: list[WindowTerms]) -> Weights:
    """A term surges if the week, or one of its days, has several times its usual share of fresh uses."""
    if usual:
        shares, sureness = _usual_shares(wordings.terms, usual), min(len(usual) / _WEEKS_TO_BE_SURE, 1)
        usual_volume = float(np.median([each.wordings for each in usual]))
    else:
        shares, sureness, usual_volume = wordings.counts / len(wordings), _USUAL_IF_UNKNOWN, 0
    crowding = crowding_of(max(len(wordings), usual_volume))

    users, columns = wordings.fresh_uses
    cells = (wordings.days[users] * len(shares) + columns)[~wordings.is_daily[users]]
    in_week = np.bincount(columns, minlength=len(shares))
    counts = np.vstack([np.bincount(cells, minlength=7 * len(shares)).reshape(7, -1), in_week])
    # A quiet Sunday lacks the weekday's notices, so each of its words has a larger share. That is no surge.
    daily = np.bincount(wordings.days, minlength=7)
    weekly = max(len(wordings), usual_volume * np.count_nonzero(daily) / 7)
    volumes = np.append(np.maximum(daily, usual_volume / 7) * between(_DAY_FACTOR, crowding), weekly)
    expected = volumes[:, None] * shares * sureness + 1e-9

    calm, full = between(_CALM_RATIO, crowding), between(_FULL_RATIO, crowding)
    ratios = ((counts - 0.8) / (expected + 0.2)).max(axis=0, initial=calm)  # one use is no surge, however rare the term
    is_news = ~_is_routine(wordings, in_week)
    surges = np.minimum(np.log(ratios / calm) / np.log(full / calm), 1) * is_news
    weights = np.log1p(1 / (shares + _RAREST_SHARE)) * (_CALM_WEIGHT + (1 - _CALM_WEIGHT) * surges)
    # Leaving out its busiest weeks has made an everyday term look rarer than it is.
    expected *= 1 + np.sqrt(expected[-1]) / (expected[-1] + 1) * _ALLOWANCE * bool(usual)
    expected = np.maximum(expected, volumes[:, None] * _least_shares(wordings.terms, usual) * sureness)
    evidence = (kl_div(counts, expected) * (counts >= 4 * expected)).max(axis=0) * is_news / wordings.counts
    return Weights(weights.astype(np.float32), surges.astype(np.float32), evidence, crowding, bool(usual))


def _is_routine(wordings: Wordings, fresh: NDArray[np.int64]) -> NDArray[np.bool_]:
    """The terms of forms that are filled in, of the names of columns, and of market reports."""
    is_in_form = (wordings.counts >= 6) & (fresh < wordings.counts**0.6)
    is_in_label = (wordings.in_labels >= 4) & (wordings.in_labels >= 0.75 * wordings.counts)
    return np.asarray(is_in_form | is_in_label | wordings.is_market_move)


def _usual_shares(terms: Hashes, usual: list[WindowTerms]) -> NDArray[np.float64]:
    """Each term's busiest third of the weeks is left out, so that an earlier story does not pass for the rule."""
    shares = np.sort(np.column_stack([each.of(terms) / each.wordings for each in usual]))
    calm = shares[:, : len(usual) - len(usual) // 3]
    return np.asarray(calm.mean(axis=1) + 1 / sum(each.wordings for each in usual))


def _least_shares(terms: Hashes, usual: list[WindowTerms]) -> NDArray[np.float64]:
    """With one use for each week that has any. A rare term's busiest weeks may be all the weeks that it has."""
    weeks = np.sum([each.of(terms) > 0 for each in usual], axis=0)
    return np.asarray((weeks + 1) / sum(each.wordings for each in usual) if usual else 0.0)


def crowding_of(size: float) -> float:
    """From 0 for a thin window to 1 for a crowded one."""
    return float(np.interp(np.log(max(size, 1)), np.log([_THIN, _CROWDED]), [0, 1]))


def between(ends: tuple[float, float], crowding: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * crowding
