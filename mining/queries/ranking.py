"""The best distinct texts for a query."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import contenders
from mining.queries.index import Index
from mining.queries.limits import most_rows
from mining.queries.measures import Cosine, Jaccard, Scorer, check_measure
from mining.selection import Segment, Selected, Selection
from mining.selection.language import And, check_text, is_plain, parse
from mining.selection.matching import Matcher
from mining.text.cleaning import analysed, clean
from mining.text.compiled import interpreted
from mining.text.words import split_words

logger = logging.getLogger(__name__)

_SCORED_FIRST = 1_000
_DECIMALS = 6  # weights are float32, whose last digits would break ties at random


class Hits(NamedTuple):
    best: pa.Table  # `document`, `score` and the index's columns, best first. Ties go to the earlier row
    matches: int | None  # all the rows that could have been listed, repeats too; by meaning alone, that is any row


def search(index: Index, query: str, measure: str, ngram: int, selection: Selection, limit: int) -> Hits:
    """Operators decide which rows are listed, and the words that the query asks for decide their order."""
    if is_plain(check_text(query)):
        return similar(index, query, measure, ngram, selection, limit)
    parsed = parse(query)
    selection = replace(selection, match=And((parsed, selection.match)) if selection.match else parsed)
    words = " ".join(Matcher.of(parsed, index).wanted_words(index))
    scorer = _scorer(index, words, measure, ngram)
    return _Ranking.of(index, scorer, selection, limit, needs_score=False).hits()


def similar(index: Index, text: str, measure: str, ngram: int, selection: Selection, limit: int) -> Hits:
    scorer = _scorer(index, check_text(text), measure, ngram)
    if scorer.is_empty and measure != "jaccard":
        logger.warning('The query has no terms. To search for stop words and numbers, put them in quotes: "747".')
    elif scorer.is_empty:
        logger.warning("The text has too few words to compare: it needs %d.", ngram)
    hits = _Ranking.of(index, scorer, selection, limit, needs_score=True).hits()
    return hits._replace(matches=None) if measure == "meaning" else hits


def _scorer(index: Index, text: str, measure: str, ngram: int) -> Scorer:
    check_measure(measure, ("cosine", "jaccard", "meaning"), ngram)
    with interpreted():
        query = split_words(clean(pa.array([text])))
    if measure == "meaning":
        from mining.queries.meaning import MeaningMeasure

        return MeaningMeasure(index, query)
    return Cosine(index, query) if measure == "cosine" else Jaccard(query, ngram)


@dataclass(frozen=True)
class _Ranking:
    index: Index
    scorer: Scorer
    selected: Selected
    limit: int
    needs_score: bool
    skips_repeats: bool

    @classmethod
    def of(cls, index: Index, scorer: Scorer, selection: Selection, limit: int, *, needs_score: bool) -> _Ranking:
        limit = min(most_rows(limit), index.snapshot.manifest.counts.documents + 1)
        # A repeat has its first's words, cluster and tone, but a date, an outlet and a story of its own.
        skips_repeats = not (selection.days or selection.where or selection.stories or selection.categories)
        return cls(index, scorer, selection.within(index), limit, needs_score, skips_repeats)

    def hits(self) -> Hits:
        def join(earlier: Hits, later: Hits) -> Hits:
            return Hits(
                self._best(pa.concat_tables([earlier.best, later.best])), (earlier.matches or 0) + (later.matches or 0)
            )

        best, matches = reduce(join, self.index.map(self._rank_segment))
        return Hits(best.select(["document", "score", *self.index.columns]), matches)

    def _rank_segment(self, segment: Segment) -> Hits:
        """The most promising rows are scored first, and then only those whose bound reaches the last of their best."""
        bounds, is_match = self.scorer.bounds(segment), self.selected.mask(segment)
        if self.needs_score:
            is_match &= bounds > 0
        is_listed = is_match & ~np.asarray(segment.column("is_duplicate")) if self.skips_repeats else is_match
        candidates = np.flatnonzero(is_listed)
        if len(candidates) > 2 * (first := _SCORED_FIRST + self.limit):
            promising = self._best_of(segment, candidates[np.argpartition(-bounds[candidates], first)[:first]])
            if len(promising) == self.limit:
                candidates = candidates[bounds[candidates] >= promising["score"][-1].as_py() - 10 ** (1 - _DECIMALS)]
        return Hits(self._best_of(segment, candidates), int(is_match.sum()))

    def _best_of(self, segment: Segment, rows: NDArray[np.intp]) -> pa.Table:
        scores = self.scorer.scores(segment, rows).round(_DECIMALS)
        if self.needs_score:
            rows, scores = rows[scores > 0], scores[scores > 0]
        if self.skips_repeats:  # with no repeats among them, the rest need not be fetched
            near = contenders(scores, self.limit)
            rows, scores = rows[near], scores[near]
        hits = (
            segment.read([*self.index.columns, *segment.text_columns])
            .take(rows)
            .append_column("score", pa.array(scores))
        )
        return self._best(hits.append_column("document", pa.array(rows + segment.start)))

    def _best(self, hits: pa.Table) -> pa.Table:
        hits = hits.sort_by([("score", "descending"), ("document", "ascending")])
        _, firsts = np.unique(pc.dictionary_encode(analysed(hits)).indices.to_numpy(), return_index=True)
        return hits.take(firsts[: self.limit])
