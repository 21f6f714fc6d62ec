"""Each row's length and reading ease, and how those and its sentiment are spread over the corpus."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import sum_by
from mining.analyses.stats import distributions
from mining.analyses.stats.extremes import extremes_table, find_extremes, merge_extremes
from mining.analyses.stats.measures import measure
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.steps import Journal, Steps, Tables

_STOP_WORDS_SHOWN = 100


class Stats(Steps):
    def annotate(self, partition: Partition) -> dict[str, Any]:
        return measure(partition.cleaned, partition.tokens, partition.words, partition.is_english)

    def tally(self, partition: Partition) -> Tables:
        measured = {
            name: np.asarray(partition.column(name).filter(partition.counted).drop_null(), np.float64)
            for name in distributions.CELLS_A_UNIT
            if partition.has(name)
        }
        return {
            "cells": pa.concat_tables(distributions.count_cells(*each) for each in measured.items()),
            "summaries": pa.concat_tables(distributions.summarise(*each) for each in measured.items()),
            "stop_words": _count_stop_words(partition),
            "extremes": find_extremes(partition),
        }

    def merge(self, tallies: list[Tables]) -> Tables:
        return {
            "cells": sum_by((tally["cells"] for tally in tallies), ["measure", "cell"]),
            "summaries": distributions.merge_summaries(tally["summaries"] for tally in tallies),
            "stop_words": sum_by((tally["stop_words"] for tally in tallies), ["word"]),
            "extremes": merge_extremes(tally["extremes"] for tally in tallies),
        }

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        stop_words = tally["stop_words"].sort_by([("count", "descending"), ("word", "ascending")])
        return {
            "stats": distributions.stats_table(tally["summaries"]),
            "histograms": distributions.histograms_table(tally["cells"]),
            "stop_words": stop_words.slice(0, _STOP_WORDS_SHOWN),
            "extremes": extremes_table(tally["extremes"]),
        }


def _count_stop_words(partition: Partition) -> pa.Table:
    tokens, is_stop = partition.words.tokens, partition.words.is_stop
    uses = np.bincount(tokens.ids[np.repeat(partition.counted, tokens.lengths)], minlength=len(is_stop))
    used = np.flatnonzero(uses * is_stop)
    return sum_by([pa.table({"word": pc.utf8_lower(tokens.vocabulary.take(used)), "count": uses[used]})], ["word"])
