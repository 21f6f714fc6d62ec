"""Counts of people, places and organisations: overall, by cluster, by day and in pairs.

New rows can change what an old mention means, as when a second Clinton enters the news. So every mention is kept as it
was found, in a ledger, and each update resolves and counts them all again. It reads no text to do so.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import first_of_each
from mining.algorithms.totals import SCORES, score_sums, sum_by, with_means
from mining.analyses.entities.evidence import commonest, count_evidence, profiles_of
from mining.analyses.entities.mentions import OTHER
from mining.analyses.entities.resolving import Directory, directory_of
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.features.tagging import TaggingSettings
from mining.features.tagging.steps import marked
from mining.steps import Journal, Tables, all_parts
from mining.store.ledger import FileRows
from mining.text.hashing import hash_64

RANKED = 1_000  # of each kind
_FOLLOWED = 50  # of each kind, over time
_OF_A_CLUSTER = 20  # of each kind
_PAIRS = 1_000
_PAIRED = 20  # of a document's names, its most mentioned; pairs would grow with the square of a long one

_LEDGER = "ledgers/entity-finds"
_OF_THE_ROW = ("source", "row", "date", "is_duplicate", "cluster", *SCORES)
_EVIDENCE = ["name", "spelling", "case", "cue", "own_kind", "type", "is_duplicate"]
_KEYS = {
    "totals": ["number"],
    "clusters": ["cluster", "number"],
    "days": ["number", "date"],
    "pairs": ["number", "other"],
}


def mentions_of(partition: Partition) -> pa.Table:
    return pa.Table.from_struct_array(partition.feature("mentions").values)


def learn_names(corpus: Corpus, journal: Journal) -> Directory:
    """Add the corpus's mentions to the ledger, and settle what every name there means."""
    stored = journal.history.manifest.counts.documents if journal.history else 0
    starts = [stored + start for start in corpus.census.starts]
    journal.extend_ledger(_LEDGER, corpus.map(_store_finds, starts, label="store mentions"))
    files = list(journal.ledger(_LEDGER).parts)
    _, ranges = corpus.storage.shuffle_by_key(_send_evidence, files, corpus.workspace, label="gather names")
    return directory_of(commonest(corpus.engine.map(_profile, ranges, label="weigh names")))


def count_names(corpus: Corpus, journal: Journal, directory: Directory, settings: TaggingSettings) -> Tables:
    """Write `entity_mentions`. `entity_trends` is still by `date`."""
    entities = directory.entities.append_column("number", pa.array(np.arange(len(directory.entities), dtype=np.int32)))
    entities = entities.filter((pc.field("kind") != OTHER) & (pc.field("count") > 0))
    by_kind = entities.sort_by([("kind", "ascending"), ("count", "descending")])
    leaders = [first_of_each(by_kind, "kind", places)["number"] for places in (RANKED, _FOLLOWED)]
    files, shared = list(enumerate(journal.ledger(_LEDGER).parts)), (corpus.workspace, settings, directory, *leaders)
    sums, journal.tables["entity_mentions"] = corpus.engine.fold(_count, _merge, files, *shared, label="count entities")

    def named(table: pa.Table, number: str = "number", columns: tuple[str, str] = ("entity", "kind")) -> pa.Table:
        names, place = directory.entities.take(table[number]), table.column_names.index(number)
        table = table.set_column(place, columns[0], names["entity"])
        return table.add_column(place + 1, columns[1], names["kind"])

    commonest_first = ("count", "descending")
    tables = {
        "entities": with_means(named(sums["totals"]), "scored").drop_columns("scored").sort_by([commonest_first]),
        "entity_trends": named(sums["days"]),
        "entity_pairs": named(
            named(sums["pairs"].sort_by([commonest_first])[:_PAIRS]), "other", ("other", "other_kind")
        ),
    }
    if "clusters" in sums:
        ranked = named(sums["clusters"]).sort_by([("cluster", "ascending"), ("kind", "ascending"), commonest_first])
        lists = pc.binary_join_element_wise(ranked["cluster"].cast(pa.string()), ranked["kind"], " ")
        kept = first_of_each(ranked.append_column("list", lists), "list", _OF_A_CLUSTER).drop_columns("list")
        tables["cluster_entities"] = kept.sort_by([("cluster", "ascending"), commonest_first])
    return tables


def _store_finds(partition: Partition, starts: list[int]) -> FileRows:
    """The `key` is the place of the mention's row among all the stored rows."""
    mentions = mentions_of(partition)
    finds = mentions.set_column(0, "key", pc.add(mentions["position"], starts[partition.index]).cast(pa.uint64()))
    for name in filter(partition.has, _OF_THE_ROW):
        finds = finds.append_column(name, partition.column(name).take(mentions["position"]))
    return partition.workspace.write_part(_LEDGER, partition.index, finds)


def _is_counted(finds: pa.Table, workspace: Workspace) -> NDArray[np.bool_]:
    return np.asarray(~np.asarray(finds["is_duplicate"]) | (workspace.settings.duplicates == "count"))


def _send_evidence(path: str, workspace: Workspace) -> tuple[pa.Table, None]:
    finds = workspace.out.read_table(path, _EVIDENCE)
    evidence = count_evidence(finds, ~np.asarray(finds["is_duplicate"]), _is_counted(finds, workspace))
    return evidence.append_column("key", pa.array(hash_64(evidence["name"].combine_chunks()))).sort_by("key"), None


def _profile(keys: KeyRange) -> pa.Table:
    return profiles_of([entries.drop_columns("key") for entries in keys.entries])


def _count(
    file: tuple[int, str],
    workspace: Workspace,
    settings: TaggingSettings,
    directory: Directory,
    ranked: pa.Array,
    followed: pa.Array,
) -> tuple[Tables, FileRows]:
    finds = workspace.out.read_table(file[1])
    resolved = directory.resolve(finds)
    columns = {name: finds[name] for name in ("source", "row", "date", "start", "end", "text")}
    columns |= {"entity": resolved["entity"], "type": finds["type"], "kind": resolved["kind"]}
    (mentions,) = marked({"": pa.table(columns | {"is_duplicate": finds["is_duplicate"]})}, settings).values()

    # One row for each text and entity in it, with the text's columns.
    numbered = pa.table({"key": finds["key"], "number": resolved["number"], "count": np.ones(len(finds), np.bool_)})
    uses = sum_by([numbered.filter(pc.not_equal(resolved["kind"], OTHER)).drop_null()], ["key", "number"])
    firsts = np.asarray(finds["key"]).searchsorted(np.asarray(uses["key"]))
    for name in filter(finds.column_names.__contains__, _OF_THE_ROW[2:]):
        uses = uses.append_column(name, finds[name].take(firsts))

    counted = uses.filter(_is_counted(uses, workspace))
    sums = _of_leaders(counted.filter(pc.is_in(counted["number"], ranked)))
    sums["days"] = _by_day(uses.filter(pc.is_in(uses["number"], followed)))
    if "cluster" in uses.column_names:
        sums["clusters"] = counted.filter(pc.field("cluster") >= 0).select(["cluster", "number", "count"])
    return _merge([(sums, workspace.write_part("entity_mentions", file[0], mentions))])


def _merge(results: list[tuple[Tables, FileRows]]) -> tuple[Tables, FileRows]:
    sums = {name: sum_by((tables[name] for tables, _ in results), _KEYS[name]) for name in results[0][0]}
    return sums, all_parts(parts for _, parts in results)


def _of_leaders(uses: pa.Table) -> Tables:
    every = np.ones(len(uses), np.bool_)
    totals = {"number": uses["number"], "count": uses["count"], "documents": every} | score_sums(uses, every)
    return {"totals": pa.table(totals), "pairs": _pairs(uses)}


def _pairs(uses: pa.Table) -> pa.Table:
    """The entities of a text are in order, so each pair comes one way round."""
    most_mentioned = uses.select(["key", "number", "count"]).sort_by([("key", "ascending"), ("count", "descending")])
    kept = first_of_each(most_mentioned, "key", _PAIRED).sort_by([("key", "ascending"), ("number", "ascending")])
    texts, numbers = np.asarray(kept["key"]), np.asarray(kept["number"])
    firsts = [np.flatnonzero(texts[gap:] == texts[:-gap]) for gap in range(1, _PAIRED)]
    seconds = np.concatenate([rows + gap for gap, rows in enumerate(firsts, 1)])
    ones = np.ones(len(seconds), np.bool_)
    return pa.table({"number": numbers[np.concatenate(firsts)], "other": numbers[seconds], "count": ones})


def _by_day(uses: pa.Table) -> pa.Table:
    amounts = {"rows": np.ones(len(uses), np.bool_), "distinct": pc.invert(uses["is_duplicate"])}
    return pa.table({"number": uses["number"], "date": uses["date"]} | amounts).drop_null()
