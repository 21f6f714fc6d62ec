"""Counts of people, places and organisations: overall, by cluster, by day and in pairs."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.analyses.base import Tables
from mining.analyses.entities.mentions import OTHER
from mining.analyses.ledgers import extend_ledger
from mining.analyses.periods import Timeline
from mining.analyses.tagging.ranking import Ranking, keyed
from mining.analyses.top import first_of_each
from mining.analyses.totals import SCORES, sum_by, to_fixed_point, with_means
from mining.engine.corpus import Corpus
from mining.engine.exchange import KeyRange
from mining.engine.partition import Partition
from mining.engine.workspace import Workspace
from mining.store.ledger import Parts

_NAME = ("entity", "kind")
_DAYS = "entity-days"
_FOLLOWED = 50  # of each kind, over time
_PAIRED = 20  # of a document's names, its most mentioned; pairs would grow with the square of a long one

NAMES = Ranking("entities", _NAME, places=1000, within="kind")
BY_CLUSTER = Ranking("cluster-entities", ("cluster", *_NAME), places=20, within="cluster")
PAIRS = Ranking("entity-pairs", (*_NAME, "other", "other_kind"), places=1000)


def send_counts(partition: Partition, mentions: pa.Table) -> None:
    analyses = partition.workspace.settings.analyses
    named = mentions.filter(pc.not_equal(mentions["kind"], OTHER)).select(["position", *_NAME])
    uses = sum_by([named.append_column("count", pa.repeat(1, len(named)))], named.column_names)
    partition.send(_DAYS, _by_day(partition, uses))

    uses = uses.filter(partition.counted[np.asarray(uses["position"])])
    positions, totals = np.asarray(uses["position"]), uses.drop_columns("position")
    PAIRS.send(partition, _pairs(uses))
    if "clusters" in analyses:
        clustered = totals.append_column("cluster", partition.column("cluster").take(positions))
        BY_CLUSTER.send(partition, clustered.filter(pc.greater_equal(clustered["cluster"], 0)))
    totals = totals.append_column("documents", pa.repeat(1, len(totals)))
    for score in SCORES if "sentiment" in analyses else ():
        totals = totals.append_column(score, pa.array(to_fixed_point(np.asarray(partition.column(score))[positions])))
    NAMES.send(partition, totals)


def finish_counts(corpus: Corpus, days: pa.Table) -> Tables:
    """`days` has the corpus's `rows` on each `date`."""
    totals = NAMES.leaders(corpus)
    tables = {
        "entities": with_means(totals, "documents").sort_by([("count", "descending")]),
        "entity_trends": _trends(corpus, first_of_each(totals, "kind", _FOLLOWED).select(_NAME), days),
        "entity_pairs": PAIRS.leaders(corpus),
    }
    if "clusters" in corpus.workspace.settings.analyses:
        tables["cluster_entities"] = BY_CLUSTER.leaders(corpus)
    return tables


def _pairs(uses: pa.Table) -> pa.Table:
    """`uses` is in order of position and then name, so each pair has one spelling."""
    numbered = uses.append_column("number", pa.array(np.arange(len(uses))))
    ranked = numbered.sort_by([("position", "ascending"), ("count", "descending")])
    kept = first_of_each(ranked, "position", _PAIRED).sort_by("number")
    positions = np.asarray(kept["position"])
    firsts = [np.flatnonzero(positions[gap:] == positions[:-gap]) for gap in range(1, _PAIRED)]
    seconds = [rows + gap for gap, rows in enumerate(firsts, 1)]
    columns = [column for rows in (firsts, seconds) for column in kept.select(_NAME).take(np.concatenate(rows)).columns]
    return pa.table([*columns, pa.repeat(1, len(columns[0]))], names=[*PAIRS.labels, "count"])


def _by_day(partition: Partition, uses: pa.Table) -> pa.Table:
    rows = partition.rows.select(["date", "is_duplicate"]).take(uses["position"])
    amounts = {"date": rows["date"], "rows": pa.repeat(1, len(rows)), "distinct": pc.invert(rows["is_duplicate"])}
    dated = pa.table({name: uses[name] for name in _NAME} | amounts).drop_null()
    return keyed(dated, _NAME).drop_columns(list(_NAME))


def _store_days(keys: KeyRange, workspace: Workspace) -> Parts:
    days = sum_by(keys.receive(_DAYS), ["key", "date"])
    return workspace.write_part(f"ledgers/{_DAYS}", keys.index, days) if len(days) else {}


def _trends(corpus: Corpus, followed: pa.Table, days: pa.Table) -> pa.Table:
    ledger, followed = f"ledgers/{_DAYS}", keyed(followed, _NAME)
    extend_ledger(corpus, ledger, corpus.map_ranges(_store_days, label="count entities by day"))

    schema = pa.schema({"key": pa.uint64(), "date": pa.date32(), "rows": pa.int64(), "distinct": pa.int64()})
    daily = pa.concat_tables([schema.empty_table(), *corpus.ledger(ledger).lookup(np.asarray(followed["key"]))])
    names = followed.take(pc.index_in(daily["key"], followed["key"]))
    daily = pa.table({name: names[name] for name in _NAME} | {name: daily[name] for name in schema.names[1:]})
    return Timeline.of(days, corpus.workspace.settings).gather(daily, _NAME)
