"""How well new rows fit the model, against what rows like those of the fit would show."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import ONE, Centres
from mining.algorithms.totals import to_fixed_point
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.meaning.rows import codes_of
from mining.features.terms.matrices import distinct_terms, weights_of
from mining.text.vocabulary import Vocabulary

UNKNOWN_RISE = 0.05  # in share of terms
SIMILARITY_FALL = 0.15  # as a part of the fitted similarity
STANDARD_ERRORS = 2  # on top of either, so that a handful of odd rows raises no alarm
UNASSIGNED_RISE = 0.1  # in share of rows
FEWEST_ROWS = 30

DRIFT = pa.schema(
    {"update": pa.int32(), "rows": pa.int64()}
    | dict.fromkeys(("unknown_share", "fitted_unknown_share", "similarity", "fitted_similarity"), pa.float64())
    | {"refit_due": pa.bool_(), "reason": pa.string()}
)


@dataclass(frozen=True)
class Baseline:
    """The fitted rows, each judged as if the model had been fitted without it."""

    unknown_share: float
    similarity: float
    similarity_spread: float  # the standard deviation
    unassigned_share: float = 0.0  # of the rows that have a term, as they were assigned

    @classmethod
    def of(cls, corpus: Corpus, vocabulary: Vocabulary, centres: Centres, sample: csr_array, min_df: int) -> Baseline:
        frequencies = vocabulary.document_frequency
        known = frequencies[frequencies > min_df].sum()  # a term at the limit is in only thanks to the row at hand
        terms, rows, unassigned = np.sum(corpus.map(_count_terms, label="count unknown terms"), axis=0).tolist()
        cosines = centres.cosines(sample, centres.assign(sample)[0], are_members=True) if sample.nnz else np.zeros(1)
        unknown_share = float(1 - known / terms) if terms else 0.0
        return cls(unknown_share, float(cosines.mean()), float(cosines.std()), unassigned / max(rows, 1))

    def misfits(self, rows: int, unknown_share: float, similarity: float, unassigned_share: float) -> list[str]:
        """The signs that a refit is due."""
        signs, margin = [], STANDARD_ERRORS / rows**0.5
        unknown_spread = (self.unknown_share * (1 - self.unknown_share)) ** 0.5
        if unknown_share > self.unknown_share + UNKNOWN_RISE + margin * unknown_spread:
            signs.append(f"{unknown_share:.0%} of their terms are unknown, against {self.unknown_share:.0%} at the fit")
        lowest = self.similarity * (1 - SIMILARITY_FALL) - margin * self.similarity_spread
        if similarity < lowest:
            signs.append(f"their similarity to the centres is {similarity:.3f}, against {self.similarity:.3f}")
        if unassigned_share > self.unassigned_share + UNASSIGNED_RISE + margin / 2:  # a share's spread is at most 1/2
            signs.append(
                f"{unassigned_share:.0%} of them got no cluster, against {self.unassigned_share:.0%} at the fit"
            )
        return signs


def measure_drift(corpus: Corpus, centres: Centres, baseline: Baseline) -> dict[str, Any]:
    """A row of the `drift` table for the counted rows of an update. A figure that they cannot give is None."""
    rows, terms, known, cosines, unassigned = np.sum(corpus.map(_fit_of_rows, centres, label="drift"), axis=0).tolist()
    unknown_share, similarity = 1 - known / terms if terms else None, cosines / ONE / rows if rows else None
    signs = (
        baseline.misfits(rows, unknown_share or 0, similarity or 0, unassigned / rows) if rows >= FEWEST_ROWS else []
    )
    return {
        "rows": rows,
        "unknown_share": unknown_share,
        "fitted_unknown_share": baseline.unknown_share,
        "similarity": similarity,
        "fitted_similarity": baseline.similarity,
        "judged": rows >= FEWEST_ROWS,
        "refit_due": bool(signs),
        "reason": f"The new rows fit the model poorly: {', and '.join(signs)}." if signs else None,
    }


def describe_drift(drift: dict[str, Any]) -> str:
    if drift["refit_due"]:
        return f"{drift['reason']} A refit is due: run `headlines update --refit`."
    if not drift["rows"]:
        return "Drift: there is no new text with a term to judge by."
    if not drift["judged"]:
        return f"Drift: {drift['rows']} new {'row is' if drift['rows'] == 1 else 'rows are'} too few to judge by."
    return (
        f"Drift: {drift['unknown_share']:.1%} of the new rows' terms are unknown (at the fit, "
        f"{drift['fitted_unknown_share']:.1%}), and their similarity to the centres is {drift['similarity']:.3f} "
        f"({drift['fitted_similarity']:.3f}). The model still fits."
    )


def _count_terms(partition: Partition) -> NDArray[np.int64]:
    terms = distinct_terms(partition)[partition.counted]
    return np.array([terms.sum(), np.count_nonzero(terms), _count_unassigned(partition)])


def _count_unassigned(partition: Partition) -> int:
    """Counted rows that have terms, but none that the model knows, and no meaning."""
    rows = np.flatnonzero(
        partition.counted & (distinct_terms(partition) > 0) & (np.diff(weights_of(partition).indptr) == 0)
    )
    return int(np.count_nonzero(~codes_of(partition)[rows].any(axis=1)))


def _fit_of_rows(partition: Partition, centres: Centres) -> NDArray[np.int64]:
    """A row whose terms are all unknown is as far from the centres as can be; a row without terms says nothing."""
    weights = weights_of(partition)
    terms, known = distinct_terms(partition)[partition.counted], np.diff(weights.indptr)[partition.counted]
    cosines = centres.cosines(weights, centres.assign(weights)[0])[partition.counted]
    similarity = to_fixed_point(cosines, ONE).sum()
    return np.array([np.count_nonzero(terms), terms.sum(), known.sum(), similarity, _count_unassigned(partition)])
