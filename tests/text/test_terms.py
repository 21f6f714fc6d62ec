"""Counts of terms, against a plain loop."""

from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from mining.text.terms import Terms
from mining.text.tokens import Tokens

SPELLINGS = 12
TERM_OF = [spelling // 2 for spelling in range(SPELLINGS)]
DOCUMENTS = st.lists(st.lists(st.integers(0, SPELLINGS - 1), max_size=70), max_size=8)


def terms_of(documents):
    offsets = np.cumsum([0, *map(len, documents)]).astype(np.int32)
    ids = np.array([spelling for document in documents for spelling in document], np.int32)
    return Terms(Tokens(pa.array(map(str, range(SPELLINGS))), ids, offsets), np.array(TERM_OF, np.uint64))


@given(DOCUMENTS, st.lists(st.integers(-1, 4), min_size=SPELLINGS, max_size=SPELLINGS))
@example([[3, 0, 1] * 11, [3, 0] * 16, []], [2, -1, 0, 1] * 3)
def test_each_row_has_its_counts_in_the_order_of_the_columns(documents, columns):
    counts = terms_of(documents).in_columns(np.array(columns), 5)
    for row, document in enumerate(documents):
        cells = slice(*counts.indptr[row : row + 2])
        expected = Counter(columns[spelling] for spelling in document if columns[spelling] >= 0)
        assert list(zip(counts.indices[cells], counts.data[cells], strict=True)) == sorted(expected.items())


@given(DOCUMENTS)
def test_usage_leaves_out_the_rows_that_do_not_count(documents):
    counted = np.arange(len(documents)) % 3 > 0
    usage = terms_of(documents).usage(counted)
    kept = [document if counts else [] for document, counts in zip(documents, counted, strict=True)]
    distinct = [{TERM_OF[spelling] for spelling in document} for document in kept]
    assert usage.uses.tolist() == [sum(document.count(each) for document in kept) for each in range(SPELLINGS)]
    assert np.bincount(TERM_OF, usage.documents).tolist() == [sum(t in each for each in distinct) for t in range(6)]
    assert usage.distinct_terms.tolist() == list(map(len, distinct))
