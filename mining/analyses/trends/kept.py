"""Totals for each outlet and each value of a kept column, over that value's own rows.

A headline that two outlets ran counts for both. It is a repeat here only if its own outlet ran it before.
"""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import score_sums, sum_by, with_means
from mining.corpus.columns import feature_column
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.steps import Journal, Tables
from mining.store.ledger import FileRows, Ledger
from mining.text.hashing import chain_each, hash_64

MOST_VALUES = 20_000  # a column with more holds ids or addresses, and its tally would grow with the corpus
_OUTLET = "outlet"
_LEAST_WITH_OUTLET = 0.02  # of the rows


def mark_repeats(corpus: Corpus, journal: Journal) -> Corpus:
    """With a feature for each column that has values: whether a row's text is new to the row's value."""
    for number, column in enumerate(_columns(corpus.workspace)):
        if column not in corpus.workspace.settings.keep and not corpus.census.with_outlet:
            continue
        name = f"ledgers/kept-{number}"
        ask = partial(_texts_by_value, column, corpus.census.starts)
        corpus, written = corpus.consult(ask, _find_firsts, column, name, journal.ledger(name), label="find repeats")
        journal.extend_ledger(name, written)
    return corpus


def tally_kept(partition: Partition) -> Tables:
    totals = []
    for column in _columns(partition.workspace):
        values, is_first = partition.column(column).cast(pa.string()), pc.invert(partition.column("is_duplicate"))
        if partition.has(feature_column(f"first of {column}")):
            is_first = pc.coalesce(partition.feature(f"first of {column}"), is_first)
        counted = np.asarray(is_first) | (partition.workspace.settings.duplicates == "count")
        amounts = {"rows": np.ones(len(partition), np.bool_), "distinct": is_first} | score_sums(
            partition.rows, counted
        )
        sums = sum_by([pa.table({"value": values} | amounts)], ["value"])
        totals.append(sums.add_column(0, "column", pa.repeat(column, len(sums))))
    return _bounded(totals, set())


def merge_kept(tallies: list[Tables]) -> Tables:
    too_varied = {name for tally in tallies for name in tally["too_varied"]["column"].to_pylist()}
    return _bounded([tally["kept"] for tally in tallies], too_varied)


def kept_table(tally: Tables, journal: Journal, keep: tuple[str, ...]) -> pa.Table:
    """Outlets are left out if hardly any row has one, unless they were asked for."""
    for column in tally["too_varied"]["column"].to_pylist():
        typed = column.rstrip("_")  # "source" is kept as "source_"
        journal.notices.append(f'kept_sentiment leaves out "{typed}", which has over {MOST_VALUES:,} values.')
    kept = tally["kept"]
    is_outlet, rows = np.asarray(pc.equal(kept["column"], _OUTLET)), np.asarray(kept["rows"])
    named = rows[is_outlet & np.asarray(kept["value"].is_valid())].sum()
    if _OUTLET not in keep and named < _LEAST_WITH_OUTLET * rows[is_outlet].sum():
        kept = kept.filter(~is_outlet)
    return with_means(kept, "scored").sort_by([("column", "ascending"), ("rows", "descending"), ("value", "ascending")])


def _columns(workspace: Workspace) -> list[str]:
    return list(dict.fromkeys([_OUTLET, *workspace.settings.keep]))


def _texts_by_value(column: str, starts: list[int], partition: Partition) -> pa.Table:
    values = partition.column(column)
    # Most corpora have no outlets. Their rows are spared this, and are repeats as they are in the whole corpus.
    rows = np.flatnonzero(np.asarray(values.is_valid()) | (column in partition.workspace.settings.keep))
    keys = chain_each(partition.keys[rows], hash_64(values.take(rows)))
    order = np.argsort(keys)
    return pa.table({"key": keys[order], "position": starts[partition.index] + rows[order]})


def _find_firsts(
    keys: KeyRange, workspace: Workspace, column: str, name: str, stored: Ledger
) -> tuple[pa.Table, FileRows]:
    entries = pa.concat_tables(keys.entries).sort_by("position")
    distinct, firsts = np.unique(np.asarray(entries["key"]), return_index=True)
    is_new = ~np.isin(distinct, np.concatenate([distinct[:0], *(found["key"] for found in stored.lookup(distinct))]))
    is_first = np.zeros(len(entries), np.bool_)
    is_first[firsts[is_new]] = True
    written = workspace.write_part(name, keys.index, pa.table({"key": distinct[is_new]})) if is_new.any() else {}
    return pa.table({"position": entries["position"], f"first of {column}": is_first}), written


def _bounded(totals: list[pa.Table], too_varied: set[str]) -> Tables:
    kept = sum_by(totals, ["column", "value"])
    too_varied |= {
        each["values"] for each in pc.value_counts(kept["column"]).to_pylist() if each["counts"] > MOST_VALUES
    }
    names = pa.array(sorted(too_varied), pa.string())
    return {"kept": kept.filter(pc.invert(pc.is_in(kept["column"], names))), "too_varied": pa.table({"column": names})}
