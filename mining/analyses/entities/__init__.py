"""Named entities: every mention, and who, where and what the news is most about."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.base import Analysis, Tables
from mining.analyses.entities.counting import finish_counts, send_counts
from mining.analyses.entities.mentions import OTHER, find_mentions
from mining.analyses.excerpts import LONGEST_EXCERPT
from mining.analyses.periods import rows_by_day
from mining.analyses.tagging import marked
from mining.analyses.tagging.passes import tags_of
from mining.analyses.totals import sum_by, with_shares
from mining.engine.corpus import Corpus, tickets_of
from mining.engine.partition import Partition

_EXAMPLES = 30


class Entities(Analysis):
    name = "entities"
    needs = ("tagging",)

    def itemise(self, partition: Partition) -> Tables:
        mentions = self._mentions(partition)
        rows = partition.rows.select(["source", "row", "date", "is_duplicate"]).take(mentions["position"])
        columns = {name: rows[name] for name in ("source", "row", "date")}
        columns |= {name: mentions[name] for name in mentions.column_names if name != "position"}
        return marked({"entity_mentions": pa.table(columns | {"is_duplicate": rows["is_duplicate"]})}, self.settings)

    def tally(self, partition: Partition) -> Tables:
        mentions = self._mentions(partition)
        send_counts(partition, mentions)
        is_counted = pa.array(partition.counted[np.asarray(mentions["position"])])
        tally = {
            "types": mentions.select(["type", "kind"]).append_column("count", is_counted),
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

    def finish(self, tally: Tables, corpus: Corpus) -> Tables:
        tables = {
            "entity_types": with_shares(tally["types"]),
            "entity_examples": tally["examples"].drop_columns("ticket"),
        }
        return marked(tables | finish_counts(corpus, tally["days"]), self.settings)

    def _mentions(self, partition: Partition) -> pa.Table:
        def find() -> dict[str, pa.Array]:
            found = tags_of(partition, "entities")
            mentions = find_mentions(partition.column("text"), partition.cleaned, found, self.settings.alias)
            return {name: mentions[name].combine_chunks() for name in mentions.column_names}

        return pa.table(partition.remember("mentions", find))


def _examples(partition: Partition, mentions: pa.Table) -> pa.Table:
    """A random few of the short texts that name someone or somewhere, with their spans."""
    positions, texts = np.asarray(mentions["position"]), partition.column("text")
    is_eligible = (np.asarray(pc.utf8_length(texts)) <= LONGEST_EXCERPT) & ~np.asarray(partition.column("is_duplicate"))
    eligible = np.intersect1d(positions[np.asarray(pc.not_equal(mentions["kind"], OTHER))], np.flatnonzero(is_eligible))
    tickets = tickets_of(partition.keys, partition.workspace.settings.seed)
    chosen = np.sort(eligible[np.argsort(tickets[eligible])[:_EXAMPLES]])
    shown = mentions.filter(np.isin(positions, chosen))
    offsets = np.append(np.asarray(shown["position"]).searchsorted(chosen), len(shown)).astype(np.int32)
    spans = {
        f"{name}s": pa.ListArray.from_arrays(offsets, shown[name].combine_chunks()) for name in ("start", "end", "type")
    }
    return pa.table({"ticket": tickets[chosen], "text": texts.take(chosen), **spans})


ANALYSIS = Entities
