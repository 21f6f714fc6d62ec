"""The table of the most repeated headlines."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import highest

GROUPS_LISTED = 1_000
_TEXTS_SHOWN = 4

_MOST_COPIES_FIRST = [("copies", "descending"), ("near_duplicate_group", "ascending")]


def most_repeated(entries: pa.Table) -> pa.Table:
    """From every entry of some groups, in order of position. `shown` has the positions of a group's first texts."""
    groups, copies = np.unique(np.asarray(entries["group"]), return_counts=True)
    leaders = highest(copies, min(GROUPS_LISTED, int(np.count_nonzero(copies > 1))))
    texts = (
        entries.select(["group", "text_key", "position", "date"])
        .filter(pc.is_in(entries["group"], pa.array(groups[leaders])))
        .group_by(["group", "text_key"], use_threads=False)
        .aggregate([("position", "min"), ("position", "count"), ("date", "min"), ("date", "max")])
        .sort_by("position_min")
    )
    groups = texts.group_by("group", use_threads=False).aggregate(
        [("position_count", "sum"), ("date_min", "min"), ("date_max", "max"), ("position_min", "list")]
    )
    return pa.table(
        {
            "near_duplicate_group": groups["group"],
            "copies": groups["position_count_sum"],
            "distinct_texts": pc.list_value_length(groups["position_min_list"]).cast(pa.int64()),
            "first_date": groups["date_min_min"],
            "last_date": groups["date_max_max"],
            "shown": pc.list_slice(groups["position_min_list"], 0, _TEXTS_SHOWN),
        }
    )


def groups_table(
    found: pa.Table, stored: pa.Table | None, texts_at: Callable[[NDArray[np.int64]], pa.ChunkedArray]
) -> pa.Table:
    """Groups only grow, so the leaders are among those of the last commit and those that this run counted."""
    found = found.sort_by(_MOST_COPIES_FIRST).slice(0, GROUPS_LISTED)
    if stored is not None:
        counts = ["near_duplicate_group", "copies"]
        found = found.filter(~_is_in(found, stored, counts))  # unchanged, so their texts need not be read again
    shown = found["shown"].combine_chunks()
    texts = pa.ListArray.from_arrays(shown.offsets, texts_at(np.asarray(shown.values)).combine_chunks())
    table = found.drop_columns("shown").add_column(1, "text", pc.list_element(texts, 0))
    table = table.append_column("variants", pc.list_slice(texts, 1))
    if stored is not None:
        table = pa.concat_tables([table, stored.filter(~_is_in(stored, table, ["near_duplicate_group"]))])
    return table.sort_by(_MOST_COPIES_FIRST).slice(0, GROUPS_LISTED)


def _is_in(table: pa.Table, other: pa.Table, columns: list[str]) -> NDArray[np.bool_]:
    listed = other.select(columns).to_pandas().set_index(columns).index
    return np.asarray(table.select(columns).to_pandas().set_index(columns).index.isin(listed))
