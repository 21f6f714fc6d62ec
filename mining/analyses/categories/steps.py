"""Give each row its nearest category, and total their rows and tone by day."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.algorithms.excerpts import choose_excerpts, examples_by_cluster, merge_excerpts
from mining.algorithms.periods import Timeline
from mining.algorithms.series import Series
from mining.algorithms.totals import SCORES, counted_column, ratio, score_sums, sum_by, with_means
from mining.algorithms.vectors import from_codes, from_vectors, to_vectors
from mining.analyses.categories import CategorySettings
from mining.analyses.categories.prototypes import Prototypes, by_meaning, by_words
from mining.corpus.columns import from_matrix, to_matrix
from mining.corpus.sampling import sample, tickets_of
from mining.errors import InputError
from mining.features.meaning.rows import codes_of, example_scores, space_of
from mining.features.terms.matrices import SAMPLE_ROWS, vocabulary_of, weights_of
from mining.process_wide import single_threaded
from mining.steps import Columns, Corpus, Journal, Partition, Steps, Tables
from mining.text.cleaning import clean

LEAST_FIT_BY_MEANING, LEAST_FIT_BY_WORDS = 0.25, 0.05  # short texts share few words, so those cosines run lower
_KEYS = ("date", "category")


class Categories(Steps):
    settings: CategorySettings

    @cached_property
    def fitted(self) -> Prototypes:
        return Prototypes.from_table(self.model["prototypes"])

    def check(self) -> None:
        if not self.settings.categories:
            raise InputError("The analysis categories needs your categories. Name their table with --categories FILE.")

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        assert isinstance(self.settings.categories, dict)
        names, examples = list(self.settings.categories), self.settings.categories.values()
        owners = np.repeat(np.arange(len(names)), [len(texts) for texts in examples])
        given = (names, [text for texts in examples for text in texts])
        drawn, space = sample(corpus, SAMPLE_ROWS, _take), space_of(journal)
        vocabulary, meanings = vocabulary_of(journal, self.settings), None
        of_names, of_examples = (vocabulary.weigh(vocabulary.count(clean(pa.array(t, pa.string())))) for t in given)
        with single_threaded():
            words = by_words(of_names, of_examples, owners, to_matrix(drawn["weights"].combine_chunks()))
            if space:
                of_names, of_examples = (space.embed_texts(texts, self.settings) for texts in given)
                meanings = by_meaning(of_names, of_examples, owners, from_codes(to_vectors(drawn["code"], np.int8)))
        for name in np.array(names)[~(words if meanings is None else meanings).any(axis=1)]:
            journal.notices.append(f'The category "{name}" has no word to go by, so it is empty. Give it examples.')
        return {"prototypes": Prototypes(names, words, meanings).to_table()}

    def annotate(self, partition: Partition) -> Columns:
        codes, least = codes_of(partition), self.settings.min_category_fit
        best, fits = self.fitted.nearest(weights_of(partition), codes)
        fits = fits.round(3)
        limits = np.where(codes.any(axis=1), LEAST_FIT_BY_MEANING, LEAST_FIT_BY_WORDS) if least is None else least
        chosen = pa.array(best, mask=fits < np.float32(limits))
        return {"category": pa.array(self.fitted.names).take(chosen), "category_fit": fits}

    def tally(self, partition: Partition) -> Tables:
        category, is_first = partition.column("category"), pc.invert(partition.column("is_duplicate"))
        amounts = {"rows": np.ones(len(partition), np.bool_), "distinct": is_first}
        rows = pa.table(
            {"date": partition.column("date"), "category": category}
            | amounts
            | score_sums(partition.rows, partition.counted)
        )
        labels, weights = (
            np.asarray(pc.index_in(category, pa.array(self.fitted.names)).fill_null(-1)),
            weights_of(partition),
        )
        eligible = np.flatnonzero((labels >= 0) & np.asarray(is_first) & (np.diff(weights.indptr) > 0))
        scores = example_scores(partition.column("category_fit"), weights)
        excerpts = choose_excerpts(partition.column("text"), tickets_of(partition), weights, labels, scores, eligible)
        return {"daily": sum_by([rows], _KEYS), "excerpts": excerpts}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {
            "daily": sum_by((tally["daily"] for tally in tallies), _KEYS),
            "excerpts": merge_excerpts([tally["excerpts"] for tally in tallies]),
        }

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        names, daily = pa.array(self.fitted.names), tally["daily"]
        totals = sum_by([daily.drop_columns("date")], ["category"])
        totals = with_means(totals.take(pc.index_in(names, totals["category"])), "scored")
        sizes = totals["rows"].fill_null(0)
        categories = {
            "category": names,
            "size": sizes,
            "share": ratio(sizes, pa.repeat(pc.sum(daily["rows"], min_count=0), len(names))),
            **{name: totals[name] for name in SCORES},
            "examples": pa.array(examples_by_cluster(tally["excerpts"], len(names)), pa.list_(pa.string())),
        }
        dated = daily.filter(daily["date"].is_valid())
        series = Series(dated, Timeline.of(dated, self.settings), counted_column(self.settings), "category")
        return {"categories": pa.table(categories), "category_trends": series.by_group(names)}


def _take(partition: Partition, rows: NDArray[np.intp]) -> dict[str, Any]:
    codes = codes_of(partition)[rows]
    return {"weights": from_matrix(weights_of(partition)[rows])} | (
        {"code": from_vectors(codes)} if codes.shape[1] else {}
    )
