"""How often each part of speech is used, and the commonest nouns, verbs and adjectives."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.base import Analysis, Tables
from mining.analyses.tagging import marked
from mining.analyses.tagging.passes import tags_of
from mining.analyses.tagging.ranking import Ranking
from mining.analyses.totals import sum_by, with_shares
from mining.engine.corpus import Corpus
from mining.engine.partition import Partition

LEMMAS = Ranking("lemmas", ("pos", "lemma"), places=1000, within="pos")

_RANKED = pa.array(["NOUN", "VERB", "ADJ"])


class PartsOfSpeech(Analysis):
    name = "pos"
    needs = ("tagging",)

    def tally(self, partition: Partition) -> Tables:
        words = pa.Table.from_struct_array(tags_of(partition, "pos").filter(partition.counted).flatten())
        words = sum_by([words.append_column("count", pa.array(np.ones(len(words), np.int8)))], LEMMAS.labels)
        words = words.set_column(1, "lemma", pc.utf8_lower(words["lemma"]))
        lemma, stop_words = pc.field("lemma"), pa.array(partition.workspace.stop_list, pa.string())
        is_ranked = pc.field("pos").isin(_RANKED) & ~lemma.isin(stop_words) & pc.match_substring_regex(lemma, r"\pL")
        LEMMAS.send(partition, words.filter(is_ranked))
        return {"tags": sum_by([words.drop_columns("lemma")], ["pos"])}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {"tags": sum_by((tally["tags"] for tally in tallies), ["pos"])}

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        return marked({"pos_tags": with_shares(tally["tags"]), "pos_words": LEMMAS.leaders(corpus)}, self.settings)


ANALYSIS = PartsOfSpeech
