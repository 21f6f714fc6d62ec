"""Counts of people, places and organisations: overall, by cluster, by day and in pairs."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.periods import Timeline
from mining.algorithms.top import first_of_each
from mining.algorithms.totals import SCORES, sum_by, to_fixed_point, with_means
from mining.analyses.entities.mentions import OTHER
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.features.ranking import Ranking, hash_labels
from mining.steps import Journal, Tables
from mining.store.ledger import Parts

_NAME = ("entity", "kind")
_DAYS = "entity-days"
_FOLLOWED = 50  # of each kind, over time
_PAIRED = 20  # of a document's names, its most mentioned; pairs would grow with the square of a long one

_KINDS = pa.array(["organisation", "person", "place"])

NAMES = Ranking("entities", places=1000, list_bits=2, labels=_NAME)
BY_CLUSTER = Ranking("cluster-entities", places=20, list_bits=16, labels=("cluster", *_NAME))
PAIRS = Ranking("entity-pairs", places=1000, labels=(*_NAME, "other", "other_kind"))


def mentions_of(partition: Partition) -> pa.Table:
    return pa.Table.from_struct_array(partition.feature("mentions").values)


def count_names(corpus: Corpus, journal: Journal, days: pa.Table) -> Tables:
    """`days` has the corpus's `rows` on each `date`."""
    totals = NAMES.leaders(corpus, journal, _names).drop_columns("key")
    tables = {
        "entities": with_means(totals, "documents").sort_by([("count", "descending")]),
        "entity_trends": _trends(corpus, journal, first_of_each(totals, "kind", _FOLLOWED).select(_NAME), days),
        "entity_pairs": PAIRS.leaders(corpus, journal, _pairs).drop_columns("key"),
    }
    if "cluster" in corpus.schema.names:
        tables["cluster_entities"] = BY_CLUSTER.leaders(corpus, journal, _by_cluster).drop_columns("key")
    return tables


def _uses(partition: Partition) -> pa.Table:
    """How often each row names each person, place and organisation, in order of position and then name."""
    mentions = mentions_of(partition)
    named = mentions.filter(pc.not_equal(mentions["kind"], OTHER)).select(["position", *_NAME])
    return sum_by([named.append_column("count", pa.repeat(1, len(named)))], named.column_names)


def _counted_uses(partition: Partition) -> pa.Table:
    uses = _uses(partition)
    return uses.filter(partition.counted[np.asarray(uses["position"])])


def _names(partition: Partition) -> pa.Table:
    uses = _counted_uses(partition)
    totals = uses.drop_columns("position").append_column("documents", pa.repeat(1, len(uses)))
    for score in filter(partition.has, SCORES):
        scores = np.asarray(partition.column(score).take(uses["position"]))
        totals = totals.append_column(score, pa.array(to_fixed_point(scores)))
    return NAMES.entries(totals, lambda names: pc.index_in(names["kind"], _KINDS))


def _by_cluster(partition: Partition) -> pa.Table:
    uses = _counted_uses(partition)
    uses = uses.drop_columns("position").append_column("cluster", partition.column("cluster").take(uses["position"]))
    return BY_CLUSTER.entries(uses.filter(pc.greater_equal(uses["cluster"], 0)), lambda names: names["cluster"])


def _pairs(partition: Partition) -> pa.Table:
    """The names of a row are in order, so each pair has one spelling."""
    uses = _counted_uses(partition)
    numbered = uses.append_column("number", pa.array(np.arange(len(uses))))
    ranked = numbered.sort_by([("position", "ascending"), ("count", "descending")])
    kept = first_of_each(ranked, "position", _PAIRED).sort_by("number")
    positions = np.asarray(kept["position"])
    firsts = [np.flatnonzero(positions[gap:] == positions[:-gap]) for gap in range(1, _PAIRED)]
    seconds = [rows + gap for gap, rows in enumerate(firsts, 1)]
    columns = [column for rows in (firsts, seconds) for column in kept.select(_NAME).take(np.concatenate(rows)).columns]
    return PAIRS.entries(pa.table([*columns, pa.repeat(1, len(columns[0]))], names=[*PAIRS.labels, "count"]))


def _by_day(partition: Partition) -> pa.Table:
    uses = _uses(partition)
    rows = partition.rows.select(["date", "is_duplicate"]).take(uses["position"])
    amounts = {"date": rows["date"], "rows": pa.repeat(1, len(rows)), "distinct": pc.invert(rows["is_duplicate"])}
    dated = pa.table({name: uses[name] for name in _NAME} | amounts).drop_null()
    return _keyed(dated).drop_columns(list(_NAME))


def _store_days(keys: KeyRange, workspace: Workspace) -> Parts:
    days = sum_by(keys.entries, ["key", "date"])
    return workspace.write_part(f"ledgers/{_DAYS}", keys.index, days) if len(days) else {}


def _trends(corpus: Corpus, journal: Journal, followed: pa.Table, days: pa.Table) -> pa.Table:
    ledger, followed = f"ledgers/{_DAYS}", _keyed(followed)
    journal.extend_ledger(ledger, corpus.shuffle(_by_day, _store_days, label="count entities by day"))

    schema = pa.schema({"key": pa.uint64(), "date": pa.date32(), "rows": pa.int64(), "distinct": pa.int64()})
    daily = pa.concat_tables([schema.empty_table(), *journal.ledger(ledger).lookup(np.asarray(followed["key"]))])
    names = followed.take(pc.index_in(daily["key"], followed["key"]))
    daily = pa.table({name: names[name] for name in _NAME} | {name: daily[name] for name in schema.names[1:]})
    return Timeline.of(days, corpus.workspace.settings).gather(daily, _NAME)


def _keyed(names: pa.Table) -> pa.Table:
    return names.add_column(0, "key", pa.array(hash_labels(names, _NAME))).sort_by("key")
