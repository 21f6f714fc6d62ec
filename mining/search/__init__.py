"""Questions to a published state: search, nearest headlines, and the matrices of chosen rows."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from propcache.api import cached_property

from mining.store.commits import Snapshot

if TYPE_CHECKING:
    import pandas as pd

    from mining.search.index import Index
    from mining.search.matrices import Matrix

Mood = Literal["negative", "neutral", "positive"]


class Searchable:
    """The part of `Results` that reads texts. The first query loads the index, and later ones use it again."""

    snapshot: Snapshot

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        since: date | str | None = None,
        until: date | str | None = None,
        cluster: int | Sequence[int] | None = None,
        sentiment: Mood | None = None,
    ) -> pd.DataFrame:
        """The distinct texts with the highest TF-IDF cosine to the query, indexed by position in `documents`.

        `since` and `until` are inclusive, and may be a year or month: "2008", "2008-09".
        """
        return self.similar(query, limit, since=since, until=until, cluster=cluster, sentiment=sentiment)

    def similar(
        self,
        text: str,
        limit: int = 10,
        *,
        measure: Literal["cosine", "jaccard"] = "cosine",
        ngram: int = 1,
        since: date | str | None = None,
        until: date | str | None = None,
        cluster: int | Sequence[int] | None = None,
        sentiment: Mood | None = None,
    ) -> pd.DataFrame:
        """As `search`, by cosine or by the Jaccard similarity of the sets of runs of `ngram` words."""
        from mining.search.filters import Filter
        from mining.search.ranking import rank

        wanted = Filter.of(self.snapshot, since, until, cluster, sentiment)
        return rank(self._index, text, measure, ngram, wanted, limit).to_pandas().set_index("document")

    def matrix(self, rows: Any = None, *, weighted: bool = True) -> Matrix:
        """A sparse TF-IDF matrix and the terms of its columns; with `weighted=False`, the bag of words.

        `rows` is positions in `documents`, a slice or mask of them, any texts, or a dataframe with a `text` column,
        such as `search` returns. By default it is every document.
        """
        from mining.search.matrices import matrix

        return matrix(self.snapshot, rows, weighted=weighted)

    def pairwise(
        self, rows: Any, measure: Literal["cosine", "jaccard", "euclidean", "manhattan"] = "cosine", *, ngram: int = 1
    ) -> pd.DataFrame:
        """The similarity or distance of each pair of `rows`, which are chosen as for `matrix`."""
        from mining.search.matrices import pairwise

        return pairwise(self.snapshot, rows, measure, ngram)

    @cached_property
    def _index(self) -> Index:
        from mining.search.index import Index

        return Index(self.snapshot)
