"""The `stories` table, from totals that each run adds to."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.top import first_of_each
from mining.algorithms.totals import mean_of_fixed_point, score_sums, sum_by
from mining.settings import Settings
from mining.store.ledger import Ledger

STORIES = pa.schema(
    {
        "story": pa.int32(),
        "title": pa.string(),
        "terms": pa.list_(pa.string()),
        "first_date": pa.date32(),
        "peak_date": pa.date32(),
        "last_date": pa.date32(),
        "rows": pa.int64(),
        "distinct": pa.int64(),
        "outlets": pa.int64(),
        "tone": pa.float64(),
        "daily_rows": pa.list_(pa.int32()),
    }
)


def totals_of(members: pa.Table, settings: Settings) -> pa.Table:
    """Entries for the ledger of totals, from rows that have just joined stories."""
    is_distinct = ~np.asarray(members["is_duplicate"])
    keys = {"key": members["story"].cast(pa.uint64()), "window": members["key"]}
    keys |= {name: members[name] for name in ("date", "outlet")}
    amounts = {"rows": np.ones(len(members), np.bool_), "distinct": is_distinct}
    amounts |= score_sums(members, is_distinct | (settings.duplicates == "count"))
    return sum_by([pa.table(keys | amounts)], list(keys))


def summarise(item: tuple[pa.Table, Ledger]) -> pa.Table:
    """Rows of `stories` for the described stories. Title and terms are null if its biggest window is not described."""
    descriptions, ledger = item
    totals = pa.concat_tables(ledger.lookup(np.unique(descriptions["story"]).astype(np.uint64)))
    sums = sum_by([totals.drop_columns(["window", "date", "outlet"])], ["key"])
    ends = [("date", "min"), ("date", "max"), ("outlet", "count_distinct")]
    spans = totals.group_by("key", use_threads=False).aggregate(ends).sort_by("key")
    daily = sum_by([totals.select(["key", "date", "rows", "distinct"])], ["key", "date"])

    biggest = _largest(sum_by([totals.select(["key", "window", "rows", "distinct"])], ["key", "window"]))
    pairs = zip(descriptions["story"].to_pylist(), descriptions["key"].to_pylist(), strict=True)
    places = {pair: place for place, pair in enumerate(pairs)}
    wanted = zip(biggest["key"].to_pylist(), biggest["window"].to_pylist(), strict=True)
    described = descriptions.take(pa.array(map(places.get, wanted), pa.int64()))
    columns = [
        sums["key"],
        described["title"],
        described["terms"],
        spans["date_min"],
        _largest(daily)["date"],
        spans["date_max"],
        sums["rows"],
        sums["distinct"],
        spans["outlet_count_distinct"],
        mean_of_fixed_point(sums["tone"], sums["scored"]),
        _by_day(daily.filter(daily["date"].is_valid()), spans),
    ]
    return pa.table(columns, STORIES.names).cast(STORIES)


def renewed(earlier: pa.Table, changed: pa.Table) -> pa.Table:
    """The whole table, the biggest story first."""
    before = earlier.take(pc.index_in(changed["story"], earlier["story"]))
    for name in ("title", "terms"):
        changed = changed.set_column(STORIES.names.index(name), name, pc.coalesce(changed[name], before[name]))
    unchanged = earlier.filter(pc.invert(pc.is_in(earlier["story"], changed["story"])))
    return pa.concat_tables([unchanged, changed]).sort_by([("rows", "descending"), ("story", "ascending")])


def _largest(totals: pa.Table) -> pa.Table:
    """Each story's entry with the most rows, or the first of equals."""
    return first_of_each(totals.sort_by([("key", "ascending"), ("rows", "descending")]), "key", 1)


def _by_day(daily: pa.Table, spans: pa.Table) -> pa.Array:
    """Each story's rows on every day from its first to its last."""
    firsts = np.asarray(spans["date_min"].cast(pa.int32()).fill_null(1))
    lasts = np.asarray(spans["date_max"].cast(pa.int32()).fill_null(0))
    offsets = np.concatenate([[0], np.cumsum(lasts - firsts + 1)]).astype(np.int32)
    stories, counts = np.asarray(spans["key"]).searchsorted(np.asarray(daily["key"])), np.zeros(offsets[-1], np.int32)
    counts[offsets[stories] + np.asarray(daily["date"].cast(pa.int32())) - firsts[stories]] = daily["rows"]
    return pa.ListArray.from_arrays(offsets, counts)
