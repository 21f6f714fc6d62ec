"""The rows on which the driver finds first centres and names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.excerpts import LONGEST_EXCERPT
from mining.algorithms.kmeans.centres import UNASSIGNED
from mining.algorithms.vectors import Codes, from_vectors, to_vectors
from mining.corpus.columns import from_matrix, to_matrix
from mining.corpus.sampling import sample
from mining.features.meaning.rows import codes_of
from mining.features.terms.matrices import SAMPLE_ROWS, weights_of
from mining.steps import Corpus, Partition


@dataclass(frozen=True)
class Sample:
    """Distinct texts that have a term, in random order."""

    weights: csr_array
    earlier: NDArray[np.int32]  # in a refit, the id of each one's stored cluster, or UNASSIGNED
    codes: Codes
    texts: pa.StringArray  # the start of each; none by words alone

    @classmethod
    def of(cls, corpus: Corpus) -> Sample:
        drawn = sample(corpus, SAMPLE_ROWS, _take)
        weights = to_matrix(drawn["weights"].combine_chunks())
        rows = np.flatnonzero(np.diff(weights.indptr))
        codes, texts = np.zeros((len(rows), 0), np.int8), pa.array([], pa.string())
        if "code" in drawn.column_names:
            codes, texts = to_vectors(drawn["code"], np.int8)[rows], drawn["text"].combine_chunks().take(rows)
        return cls(weights[rows], np.asarray(drawn["earlier"].fill_null(UNASSIGNED))[rows], codes, texts)


def _take(partition: Partition, rows: NDArray[np.intp]) -> dict[str, Any]:
    earlier, codes = partition.earlier("cluster"), codes_of(partition)[rows]
    taken = {
        "weights": from_matrix(weights_of(partition)[rows]),
        "earlier": pa.nulls(len(rows), pa.int32()) if earlier is None else earlier.take(rows),
    }
    if codes.shape[1]:
        texts = pc.utf8_slice_codeunits(partition.cleaned.take(rows), 0, LONGEST_EXCERPT)
        taken |= {"code": from_vectors(codes), "text": texts}
    return taken
