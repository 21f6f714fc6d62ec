"""Questions to a published state. What answers each is imported only when it is asked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from propcache.api import cached_property

from mining.selection import Keywords, Selection, StoredTable, several
from mining.store.commits import Snapshot

if TYPE_CHECKING:
    import pandas as pd

    from mining.queries.contrast import Contrast
    from mining.queries.index import Index
    from mining.queries.matrices import Matrix
    from mining.queries.ranking import Hits

Measure = Literal["cosine", "jaccard", "meaning"]
Place = str | os.PathLike[str]

WORDS_CONTRASTED = 15


class Queries:
    """The part of `Results` that reads stored rows.

    Its methods take a selection as keywords: `match`, `where`, `since`, `until`, `cluster`, `category`, `story` and
    `sentiment`. The first search loads an index, and later ones use it again.
    """

    snapshot: Snapshot

    def search(
        self, query: str, limit: int = 10, *, measure: Measure = "cosine", ngram: int = 1, **selection: Unpack[Keywords]
    ) -> pd.DataFrame:
        """The distinct texts that match the query best, indexed by position in `documents`.

        `attrs["matches"]` is the number of rows that match, however few are listed. By meaning it is None, as every
        row is near to some degree.
        """
        from mining.queries.ranking import search

        return _frame_of(search(self._index, query, measure, ngram, Selection.of(**selection), limit))

    def similar(
        self, text: str, limit: int = 10, *, measure: Measure = "cosine", ngram: int = 1, **selection: Unpack[Keywords]
    ) -> pd.DataFrame:
        """As `search`, for a text that is taken as it stands. Jaccard compares the sets of runs of `ngram` words."""
        from mining.queries.ranking import similar

        return _frame_of(similar(self._index, text, measure, ngram, Selection.of(**selection), limit))

    def count(
        self,
        query: str | Sequence[str] | None = None,
        *more: str,
        by: str | Sequence[str] | None = None,
        to: Place | None = None,
        **selection: Unpack[Keywords],
    ) -> pd.DataFrame:
        """The rows that match each query in each period or group, with their share of all rows there and their tone.

        `by` is day, week, month, year or a column, or a list of them. `to` also writes a table or an HTML chart.
        """
        from mining.queries.counting import count

        groupings = None if by is None else several(by)
        counts = count(self.snapshot, [*several(query), *more], groupings, Selection.of(**selection))
        if to is not None:
            counts.write(os.fspath(to))
        return counts.table.to_pandas()

    def contrast(
        self,
        by: str = "outlet",
        values: Sequence[Any] = (),
        *,
        limit: int = WORDS_CONTRASTED,
        to: Place | None = None,
        **selection: Unpack[Keywords],
    ) -> Contrast:
        """How outlets, values of a column or periods differ in themes, words and tone. `to` also writes a page."""
        from mining.queries.contrast import contrast

        found = contrast(self.snapshot, by, several(values), Selection.of(**selection), limit)
        if to is not None:
            found.write(os.fspath(to))
        return found

    def stories(
        self, of: int | None = None, /, *, limit: int | None = None, **selection: Unpack[Keywords]
    ) -> pd.DataFrame:
        """The 20 stories with the most selected rows; or, given a story's id, the 12 headlines that best tell it."""
        from mining.queries.stories import biggest, timeline

        if of is None:
            return biggest(self.snapshot, Selection.of(**selection), limit).to_pandas()
        return timeline(self.snapshot, of, Selection.of(**selection), limit)[1].to_pandas()

    def export(self, table: str, to: Place, **selection: Unpack[Keywords]) -> int:
        """Write a table's selected rows in the format that the name's ending asks for. Returns how many."""
        from mining.store.export import Rows, export

        selected = Selection.of(**selection).within(StoredTable(self.snapshot, table))
        rows = Rows(table, selected.table.schema, selected.count(), selected.tables())
        export(rows, os.fspath(to), self.snapshot)
        return rows.count

    def matrix(self, rows: Any = None, *, weighted: bool = True) -> Matrix:
        """A sparse TF-IDF matrix and the terms of its columns; with `weighted=False`, the bag of words.

        `rows` is positions in `documents`, a slice or mask of them, any texts, or a dataframe with a `text` column,
        such as `search` or `table` returns. By default it is every document.
        """
        from mining.queries.matrices import matrix

        return matrix(self.snapshot, rows, weighted=weighted)

    def pairwise(
        self, rows: Any, measure: Literal["cosine", "jaccard", "euclidean", "manhattan"] = "cosine", *, ngram: int = 1
    ) -> pd.DataFrame:
        """The similarity or distance of each pair of `rows`, which are chosen as for `matrix`."""
        from mining.queries.matrices import pairwise

        return pairwise(self.snapshot, rows, measure, ngram)

    @cached_property
    def _index(self) -> Index:
        from mining.queries.index import Index

        return Index(self.snapshot)


def _frame_of(hits: Hits) -> pd.DataFrame:
    frame = hits.best.to_pandas().set_index("document")
    frame.attrs["matches"] = hits.matches
    return frame
