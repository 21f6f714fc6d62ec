"""How a measure is spread over the corpus: counted on a fine grid, and binned once the range is known."""

from collections.abc import Iterable
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.totals import mean_of_fixed_point, to_fixed_point

CELLS_A_UNIT = {
    "characters": 1,
    "words": 1,
    "mean_word_length": 4,
    "stop_words": 1,
    "reading_ease": 1,
    "tone": 20,
    "vader_compound": 20,
    "polarity": 20,
}
"""The measures, in the order that they are published."""

_MOST_BINS = 50
_OUTLIER_SHARE = 0.001  # at either end
_ONE = 10**6  # in fixed point; a finer one would overflow on the characters of a large corpus
_CELLS = pa.schema({"measure": pa.string(), "cell": pa.int64(), "count": pa.int64()})
_HISTOGRAMS = pa.schema({"measure": pa.string(), "low": pa.float64(), "high": pa.float64(), "count": pa.int64()})


def count_cells(measure: str, values: NDArray[np.float64]) -> pa.Table:
    scale = CELLS_A_UNIT[measure]
    nearest_edge = np.rint(values * scale)
    cells, counts = np.unique((nearest_edge - (values < nearest_edge / scale)).astype(np.int32), return_counts=True)
    return pa.table([pa.repeat(measure, len(cells)), cells, counts], schema=_CELLS)


def summarise(measure: str, values: NDArray[np.float64]) -> pa.Table:
    extent, total = pc.min_max(values), to_fixed_point(values, _ONE).sum()
    columns = {"measure": measure, "count": len(values), "sum": total, "min": extent["min"], "max": extent["max"]}
    return pa.table({name: pa.repeat(value, 1) for name, value in columns.items()})


def merge_summaries(summaries: Iterable[pa.Table]) -> pa.Table:
    merges = {"count": "sum", "sum": "sum", "min": "min", "max": "max"}
    merged = pa.concat_tables(summaries).group_by("measure", use_threads=False).aggregate(list(merges.items()))
    return merged.rename_columns({f"{name}_{how}": name for name, how in merges.items()})


def stats_table(summaries: pa.Table) -> pa.Table:
    table = summaries.append_column("mean", mean_of_fixed_point(summaries["sum"], summaries["count"], _ONE))
    order = pc.sort_indices(pc.index_in(table["measure"], pa.array(CELLS_A_UNIT)))
    return table.select(["measure", "count", "mean", "min", "max"]).take(order)


def histograms_table(cells: pa.Table) -> pa.Table:
    """`cells` must be in order within each measure."""
    histograms = [_HISTOGRAMS.empty_table()]
    for measure, scale in CELLS_A_UNIT.items():
        own = cells.filter(pc.equal(cells["measure"], measure))
        if len(own):
            edges, counts = _bin(np.asarray(own["cell"]), np.asarray(own["count"]))
            columns = [pa.repeat(measure, len(counts)), edges[:-1] / scale, edges[1:] / scale, counts]
            histograms.append(pa.table(columns, schema=_HISTOGRAMS))
    return pa.concat_tables(histograms)


def _bin(cells: NDArray[np.int64], counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    low, high = np.quantile(cells, [_OUTLIER_SHARE, 1 - _OUTLIER_SHARE], weights=counts, method="inverted_cdf")
    round_widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    width = next(width for width in round_widths if high // width - low // width < _MOST_BINS)
    edges = np.arange(low // width, high // width + 2, dtype=np.int64) * width
    edges[0], edges[-1] = min(edges[0], cells[0]), max(edges[-1], cells[-1] + 1)
    return edges, np.diff(np.concatenate([[0], counts.cumsum()])[cells.searchsorted(edges)])
