"""How often each part of speech is used, and the commonest nouns, verbs and adjectives."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import sum_by, with_shares
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.features.ranking import Ranking
from mining.features.tagging import TaggingSettings
from mining.features.tagging.passes import tags_of
from mining.features.tagging.steps import marked
from mining.steps import Journal, Steps, Tables

LEMMAS = Ranking("lemmas", places=1000, list_bits=2, labels=("pos", "lemma"))

_RANKED = pa.array(["ADJ", "NOUN", "VERB"])


class PartsOfSpeech(Steps):
    settings: TaggingSettings

    def tally(self, partition: Partition) -> Tables:
        return {"tags": sum_by([_words(partition).drop_columns("lemma")], ["pos"])}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {"tags": sum_by((tally["tags"] for tally in tallies), ["pos"])}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        words = LEMMAS.leaders(corpus, journal, _lemmas).drop_columns("key")
        return marked({"pos_tags": with_shares(tally["tags"]), "pos_words": words}, self.settings)


def _words(partition: Partition) -> pa.Table:
    words = pa.Table.from_struct_array(tags_of(partition, "pos").filter(partition.counted).flatten())
    return words.append_column("count", pa.array(np.ones(len(words), np.int8)))


def _lemmas(partition: Partition) -> pa.Table:
    words = sum_by([_words(partition)], LEMMAS.labels)
    words = words.set_column(1, "lemma", pc.utf8_lower(words["lemma"]))
    lemma, stop_words = pc.field("lemma"), pa.array(partition.workspace.stop_list, pa.string())
    is_ranked = pc.field("pos").isin(_RANKED) & ~lemma.isin(stop_words) & pc.match_substring_regex(lemma, r"\pL")
    return LEMMAS.entries(words.filter(is_ranked), lambda totals: pc.index_in(totals["pos"], _RANKED))
