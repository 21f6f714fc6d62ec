"""The hardest texts, and the most positive and negative."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.top import contenders, first_of_each, places_in_group
from mining.corpus.partition import Partition

_PLACES = 20
_FEWEST_WORDS = 5  # one long word alone would be the hardest text of any corpus
_LONGEST_TEXT = 500


def find_extremes(partition: Partition) -> pa.Table:
    is_first = ~np.array(partition.column("is_duplicate"))
    is_sentence = np.asarray(partition.column("words")) >= _FEWEST_WORDS
    kinds = {"hardest": ("reading_ease", -1, is_sentence & partition.is_english)}
    if partition.has("tone"):
        tone = np.asarray(partition.column("tone"))
        kinds["most_positive"] = ("tone", 1, tone > 0)
        kinds["most_negative"] = ("tone", -1, tone < 0)

    found = []
    for kind, (column, direction, is_eligible) in kinds.items():
        values, rows = np.asarray(partition.column(column)), np.flatnonzero(is_eligible & is_first)
        rows = rows[contenders(direction * values[rows], _PLACES)]
        columns = {
            "kind": pa.repeat(kind, len(rows)),
            "extremity": direction * values[rows],
            "key": partition.keys[rows],
            "value": values[rows],
            "date": partition.column("date").take(rows),
            "text": pc.utf8_slice_codeunits(partition.column("text").take(rows), 0, _LONGEST_TEXT),
        }
        found.append(pa.table(columns))
    return merge_extremes(found)


def merge_extremes(found: Iterable[pa.Table]) -> pa.Table:
    ranked = pa.concat_tables(found).sort_by([("kind", "ascending"), ("extremity", "descending"), ("key", "ascending")])
    return first_of_each(ranked, "kind", _PLACES)


def extremes_table(ranked: pa.Table) -> pa.Table:
    ranks = pa.array(places_in_group(np.asarray(ranked["kind"])) + 1, pa.int32())
    return ranked.append_column("rank", ranks).select(["kind", "rank", "value", "date", "text"])
