"""Tokens, words and sparse matrices as columns of lists, one list for each row. Neither direction copies the values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from mining.settings.text import TextSettings
from mining.text.strings import as_mask
from mining.text.tokens import Tokens
from mining.text.words import LanguageSection, Words, stop_list


def feature_column(name: str) -> str:
    """Features share the dataframe with the columns of `documents`, whose names users choose."""
    return f"feature:{name}"


def is_feature(column: str) -> bool:
    return column.startswith(feature_column(""))


CLEANED = feature_column("cleaned")


def from_cleaned(cleaned: pa.StringArray, texts: pa.StringArray) -> pa.StringArray:
    """For `CLEANED`: null where the text that is analysed is the one that was read, as most are."""
    return pc.if_else(pc.equal(cleaned, texts), None, cleaned)


def to_cleaned(changed: pa.StringArray, texts: pa.StringArray) -> pa.StringArray:
    if changed.null_count == len(texts):
        return texts
    return pc.replace_with_mask(texts, changed.is_valid(), changed.drop_null())


def from_tokens(tokens: Tokens) -> pa.ListArray:
    """Each distinct token is stored once."""
    return pa.ListArray.from_arrays(
        tokens.offsets, pa.DictionaryArray.from_arrays(tokens.ids, tokens.vocabulary, safe=False)
    )


def to_tokens(column: pa.ListArray) -> Tokens:
    return Tokens(column.values.dictionary, np.asarray(column.values.indices), np.asarray(column.offsets))


def from_entries(entries: Mapping[str, Any], rows: int) -> pa.ListArray:
    """Facts about a partition's vocabulary, which belong to no row. The first row lists them all."""
    values = pa.StructArray.from_arrays(list(entries.values()), list(entries))
    offsets = np.full(rows + 1, len(values), np.int32)
    offsets[0] = 0
    return pa.ListArray.from_arrays(offsets, values)


def to_entries(column: pa.ListArray) -> pa.StructArray:
    return column.values


def from_words(words: Words) -> dict[str, pa.ListArray]:
    tokens, foreign = words.tokens, [pa.repeat(section.language, section.size) for section in words.foreign]
    languages = pa.concat_arrays([pa.nulls(len(tokens.vocabulary) - sum(map(len, foreign)), pa.string()), *foreign])
    entries = from_entries({"language": languages, "is_stop": words.is_stop}, len(tokens))
    return {"words": from_tokens(tokens), "word entries": entries}


def to_words(column: Callable[[str], pa.ListArray], settings: TextSettings) -> Words:
    """`column` gives those of `from_words` by name."""
    languages, is_stop = to_entries(column("word entries")).flatten()
    sizes = [each.values() for each in languages.drop_null().value_counts().to_pylist()]  # as they first occur
    foreign = tuple(LanguageSection(code, stop_list(settings, code), size) for code, size in sizes)
    return Words(to_tokens(column("words")), stop_list(settings), foreign, as_mask(is_stop))


def from_matrix(matrix: csr_array) -> pa.ListArray:
    """The matrix must have sorted indices. Its width goes into the column's type."""
    fields = [pa.field("column", pa.int32(), metadata={"width": str(matrix.shape[1])}), pa.field("value", pa.float32())]
    cells = pa.StructArray.from_arrays([matrix.indices.astype(np.int32, copy=False), matrix.data], fields=fields)
    return pa.ListArray.from_arrays(matrix.indptr.astype(np.int32, copy=False), cells)


def to_matrix(column: pa.ListArray) -> csr_array:
    cells = column.values
    arrays = (np.asarray(cells.field("value")), np.asarray(cells.field("column")), np.asarray(column.offsets))
    matrix = csr_array(arrays, shape=(len(column), int(cells.type.field("column").metadata[b"width"])))
    matrix.has_canonical_format = True
    return matrix
