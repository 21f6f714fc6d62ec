"""Named entities: every mention, and who, where and what the news is most about."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.excerpts import LONGEST_EXCERPT
from mining.algorithms.periods import Timeline, rows_by_day
from mining.algorithms.totals import sum_by, with_shares
from mining.analyses.entities.counting import count_names, learn_names, mentions_of
from mining.analyses.entities.mentions import OTHER, find_mentions, kinds_of
from mining.analyses.entities.resolving import Directory
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.sampling import tickets_of
from mining.features.tagging import TaggingSettings
from mining.features.tagging.passes import tags_of
from mining.features.tagging.steps import marked
from mining.steps import Columns, Journal, Steps, Tables

_EXAMPLES = 30


class Entities(Steps):
    settings: TaggingSettings

    def prepare(self, corpus: Corpus, journal: Journal) -> Corpus:
        return corpus.derive(self._find_mentions, label="find mentions")

    def tally(self, partition: Partition) -> Tables:
        mentions = mentions_of(partition)
        is_counted = pa.array(partition.counted[np.asarray(mentions["position"])])
        tally = {
            "types": pa.table({"type": mentions["type"], "kind": kinds_of(mentions["type"]), "count": is_counted}),
            "days": rows_by_day(partition.column("date")),
            "examples": _examples(partition, mentions),
        }
        return self.merge([tally])

    def merge(self, tallies: list[Tables]) -> Tables:
        return {
            "types": sum_by((tally["types"] for tally in tallies), ["type", "kind"]),
            "days": sum_by((tally["days"] for tally in tallies), ["date"]),
            "examples": pa.concat_tables(tally["examples"] for tally in tallies).sort_by("ticket").slice(0, _EXAMPLES),
        }

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        directory = learn_names(corpus, journal)
        tables = count_names(corpus, journal, directory, self.settings)
        tables |= {
            "entity_trends": Timeline.of(tally["days"], self.settings).gather(
                tables["entity_trends"], ["entity", "kind"]
            ),
            "entity_types": with_shares(tally["types"]),
            "entity_examples": _resolve_examples(tally["examples"], directory),
        }
        return marked(tables, self.settings)

    def _find_mentions(self, partition: Partition) -> Columns:
        found = tags_of(partition, "entities")
        mentions = find_mentions(partition.column("text"), partition.cleaned, found, self.settings.alias)
        offsets = np.asarray(mentions["position"]).searchsorted(np.arange(len(partition) + 1)).astype(np.int32)
        columns = [column.combine_chunks() for column in mentions.columns]
        found = pa.StructArray.from_arrays(columns, mentions.column_names)
        return {"mentions": pa.ListArray.from_arrays(offsets, found)}


def _examples(partition: Partition, mentions: pa.Table) -> pa.Table:
    """A random few of the short texts that name someone or somewhere, with their spans."""
    positions, texts = np.asarray(mentions["position"]), partition.column("text")
    is_eligible = (np.asarray(pc.utf8_length(texts)) <= LONGEST_EXCERPT) & ~np.asarray(partition.column("is_duplicate"))
    eligible = np.intersect1d(
        positions[np.asarray(pc.not_equal(kinds_of(mentions["type"]), OTHER))], np.flatnonzero(is_eligible)
    )
    tickets = tickets_of(partition)
    chosen = np.sort(eligible[np.argsort(tickets[eligible])[:_EXAMPLES]])
    shown = pc.take(partition.feature("mentions"), chosen)
    return pa.table({"ticket": tickets[chosen], "text": texts.take(chosen), "mentions": shown})


def _resolve_examples(examples: pa.Table, directory: Directory) -> pa.Table:
    lists = examples["mentions"].combine_chunks()
    mentions = pa.Table.from_struct_array(lists.flatten())
    mentions = mentions.append_column("kind", directory.resolve(mentions)["kind"])
    offsets = np.append(0, np.cumsum(np.asarray(lists.value_lengths()))).astype(np.int32)
    spans = {
        f"{name}s": pa.ListArray.from_arrays(offsets, mentions[name].combine_chunks())
        for name in ("start", "end", "type", "kind")
    }
    return pa.table({"text": examples["text"], **spans})
