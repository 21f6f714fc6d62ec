"""The best distinct texts for a query."""

from __future__ import annotations

import logging
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import contenders
from mining.errors import InputError
from mining.search.filters import Filter
from mining.search.index import Index, Segment
from mining.search.measures import Cosine, Jaccard, check_measure
from mining.text.cleaning import clean
from mining.text.compiled import interpreted
from mining.text.words import split_words

logger = logging.getLogger(__name__)

LONGEST_QUERY = 1_000_000
_SCORED_FIRST = 1_000
_DECIMALS = 6  # weights are float32, whose last digits would break ties at random


def rank(index: Index, text: str, measure: str, ngram: int, wanted: Filter, limit: int) -> pa.Table:
    """`document`, `score` and the index's columns, best first. Ties go to the earlier row."""
    check_measure(measure, ("cosine", "jaccard"), ngram)
    if not isinstance(limit, int | np.integer) or limit < 1:
        raise InputError(f"limit = {limit!r}: give a number of headlines, 1 or more.")
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"Nothing to look for in {text!r}. Give some words.")
    if len(text) > LONGEST_QUERY:
        raise InputError(f"The query has {len(text):,} characters. Cut it to {LONGEST_QUERY:,}.")
    with interpreted():
        query = split_words(clean(pa.array([text.encode(errors="replace").decode()])))
    scorer = Cosine(index, query) if measure == "cosine" else Jaccard(query, ngram)
    if scorer.is_empty and measure == "cosine":
        logger.warning("The query has no terms. To match stop words and numbers, use `similar` with jaccard.")
    elif scorer.is_empty:
        logger.warning("The text has too few words to compare: it needs %d.", ngram)
    limit = min(limit, index.snapshot.manifest.counts.documents + 1)
    bests = index.map(partial(_rank_segment, scorer, wanted, limit))
    best = reduce(lambda earlier, later: _best(pa.concat_tables([earlier, later]), limit), bests)
    return best.select(["document", "score", *index.columns])


def _rank_segment(scorer: Cosine | Jaccard, wanted: Filter, limit: int, segment: Segment) -> pa.Table:
    """The most promising rows are scored first, and then only those whose bound reaches the last of their best."""

    def best_of(rows: NDArray[np.intp]) -> pa.Table:
        scores = scorer.scores(segment, rows).round(_DECIMALS)
        rows, scores = rows[scores > 0], scores[scores > 0]
        if not wanted.days:  # with no repeats among them, the rest need not be fetched
            near = contenders(scores, limit)
            rows, scores = rows[near], scores[near]
        hits = segment.rows.take(rows).append_column("score", pa.array(scores))
        return _best(hits.append_column("document", pa.array(rows + segment.start)), limit)

    bounds = scorer.bounds(segment)
    candidates = np.flatnonzero((bounds > 0) & wanted.allows(segment.rows))
    if len(candidates) > 2 * (first := _SCORED_FIRST + limit):
        promising = best_of(candidates[np.argpartition(-bounds[candidates], first)[:first]])
        if len(promising) == limit:
            candidates = candidates[bounds[candidates] >= promising["score"][-1].as_py() - 10 ** (1 - _DECIMALS)]
    return best_of(candidates)


def _best(hits: pa.Table, limit: int) -> pa.Table:
    hits = hits.sort_by([("score", "descending"), ("document", "ascending")])
    _, firsts = np.unique(pc.dictionary_encode(clean(hits["text"])).indices.to_numpy(), return_index=True)
    return hits.take(firsts[:limit])
