"""Chosen rows as vectors over the run's vocabulary, and the similarity of each pair of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from mining.errors import InputError
from mining.queries.measures import check_measure, jaccard, ngram_sets
from mining.selection.segments import StoredTable, refit_command
from mining.settings import Settings
from mining.store.commits import Snapshot
from mining.store.positions import rows_at
from mining.text.cleaning import analysed
from mining.text.habits import Habits
from mining.text.language_codes import languages_of
from mining.text.vocabulary import Vocabulary
from mining.text.words import split_words

MOST_PAIRWISE_ROWS = 10_000  # their matrix takes 800 MB


class Matrix(NamedTuple):
    values: csr_array
    terms: list[str]

    def to_frame(self) -> pd.DataFrame:
        """A dense table of the terms that these rows use."""
        used = np.unique(self.values.indices)
        return pd.DataFrame(self.values[:, used].toarray(), columns=[self.terms[column] for column in used])


def matrix(snapshot: Snapshot, rows: Any, *, weighted: bool) -> Matrix:
    vocabulary = _vocabulary(snapshot)
    counts = _count(vocabulary, _all_rows(snapshot) if rows is None else [_choose(snapshot, rows)[0]])
    return Matrix(vocabulary.weigh(counts) if weighted else counts.astype(np.int32), list(vocabulary.terms))


def pairwise(snapshot: Snapshot, rows: Any, measure: str, ngram: int) -> pd.DataFrame:
    check_measure(measure, ("cosine", "jaccard", "euclidean", "manhattan"), ngram)
    texts, labels = _choose(snapshot, rows, at_most=MOST_PAIRWISE_ROWS)
    if not len(texts):
        values = np.empty((0, 0))
    elif measure == "jaccard":
        sets = ngram_sets(split_words(analysed(texts)), ngram)
        values = jaccard(sets, sets)
    else:
        from sklearn.metrics.pairwise import cosine_similarity, pairwise_distances

        vocabulary = _vocabulary(snapshot)
        vectors = vocabulary.weigh(_count(vocabulary, [texts])).astype(np.float64)
        vectors.resize(len(texts), max(len(vocabulary), 1))  # scikit-learn refuses a matrix with no columns
        values = cosine_similarity(vectors) if measure == "cosine" else pairwise_distances(vectors, metric=measure)
    return pd.DataFrame(values, index=labels, columns=labels, copy=False)


def _vocabulary(snapshot: Snapshot) -> Vocabulary:
    if not (model := snapshot.model("terms")):
        command = refit_command(snapshot, "--with clusters")
        raise InputError(f"{snapshot.out}: its analyses fitted no vocabulary. Add one that does with {command}.")
    return Vocabulary(model["vocabulary"], Settings.for_reading(snapshot.manifest.settings))


def _count(vocabulary: Vocabulary, batches: Iterable[pa.Table]) -> csr_array:
    counts = [vocabulary.count(analysed(rows), languages_of(rows)) for rows in batches if len(rows)]
    return vstack([csr_array((0, len(vocabulary)), dtype=np.float32), *counts], format="csr")


def _all_rows(snapshot: Snapshot) -> Iterator[pa.Table]:
    columns = _text_columns(snapshot)
    return (snapshot.out.read_table(path, columns) for path in snapshot.files("documents"))


def _text_columns(snapshot: Snapshot) -> list[str]:
    table = StoredTable(snapshot)
    return [*table.text_columns, *table.language_column]


def _choose(snapshot: Snapshot, rows: Any, at_most: float = np.inf) -> tuple[pa.Table, pd.Index]:
    """The rows' texts, and a label for each."""
    size = snapshot.manifest.counts.documents
    if isinstance(rows, pd.DataFrame):
        if "text" not in rows:
            raise InputError('rows: this dataframe has no column "text". Give its column of texts instead.')
        rows = rows["text"]
    chosen = pd.Series(range(size)[rows] if isinstance(rows, slice) else list(rows) if isinstance(rows, set) else rows)
    if pd.api.types.is_bool_dtype(chosen):
        if len(chosen) != size:
            raise InputError(f"rows: a mask needs a value for each of the {size:,} documents, and has {len(chosen):,}.")
        rows, chosen = None, pd.Series(np.flatnonzero(chosen))
    if len(chosen) > at_most:
        raise InputError(f"rows: {len(chosen):,} are too many to compare in pairs. Choose at most {at_most:,}.")
    kind = pd.api.types.infer_dtype(chosen, skipna=False) if len(chosen) else "string"
    if kind not in ("string", "integer") or chosen.isna().any():
        raise InputError("rows: give positions in `documents`, or texts, with none missing and not a mix of the two.")
    if kind == "string":
        labels = rows.index if isinstance(rows, pd.Series) else pd.Index(chosen, name="text")
        texts = Habits.from_json(snapshot.manifest.habits).as_rows(pa.array(chosen.tolist(), pa.string()))
        return texts.select(_text_columns(snapshot)), labels
    if len(beyond := chosen[(chosen < 0) | (chosen >= size)]):
        raise InputError(f"{snapshot.out}: no document {beyond.iloc[0]}. Positions run from 0 to {size - 1:,}.")
    positions = chosen.to_numpy(np.int64)
    texts = rows_at(snapshot.out, snapshot.parts("documents"), positions, _text_columns(snapshot))
    return texts, pd.Index(positions, name="document")
