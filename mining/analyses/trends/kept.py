"""Totals for each value of a kept column, such as the outlet."""

import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import sum_by
from mining.corpus.partition import Partition
from mining.steps import Tables

MOST_VALUES = 20_000  # a column with more holds ids or addresses, and its tally would grow with the corpus


def tally_kept(partition: Partition, amounts: pa.Table, columns: tuple[str, ...]) -> Tables:
    """`amounts` has the numbers to add up for each row."""

    def labelled(rows: pa.Table, column: str, values: pa.Array) -> pa.Table:
        return rows.append_column("column", pa.repeat(column, len(rows))).append_column(
            "value", values.cast(pa.string())
        )

    nothing = labelled(amounts.slice(0, 0), "", pa.nulls(0))
    return _bounded([nothing, *(labelled(amounts, name, partition.column(name)) for name in columns)], set())


def merge_kept(tallies: list[Tables]) -> Tables:
    too_varied = {name for tally in tallies for name in tally["too_varied"]["column"].to_pylist()}
    return _bounded([tally["kept"] for tally in tallies], too_varied)


def _bounded(totals: list[pa.Table], too_varied: set[str]) -> Tables:
    kept = sum_by(totals, ["column", "value"])
    too_varied |= {
        each["values"] for each in pc.value_counts(kept["column"]).to_pylist() if each["counts"] > MOST_VALUES
    }
    names = pa.array(sorted(too_varied), pa.string())
    return {"kept": kept.filter(pc.invert(pc.is_in(kept["column"], names))), "too_varied": pa.table({"column": names})}
