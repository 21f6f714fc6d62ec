"""How many clusters to try, how each number fares, and which to keep."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mining.algorithms.kmeans.centres import unit_rows
from mining.algorithms.kmeans.sizes import check_k, default_k
from mining.algorithms.labels import LISTED_TERMS, distinctiveness, top_columns
from mining.analyses.clusters.measures import coherence, separation
from mining.analyses.clusters.passes import Clustering
from mining.analyses.clusters.sample import Sample

LARGEST_AUTO_K = 24
LOOK_AHEAD = 3
WORTHWHILE_GAIN = 0.03


def candidate_ks(setting: int | str | None, texts: int) -> range:
    default = default_k(texts)
    if setting is None:
        return range(default, default + 1)
    if setting == "auto":
        return range(min(2, default), min(LARGEST_AUTO_K, 2 * default, texts) + 1)
    bounds = [int(bound) for bound in str(setting).split("..")]
    check_k("clusters", setting, bounds[-1], texts)
    return range(bounds[0], bounds[-1] + 1)


def choose(ks: Sequence[int], silhouettes: Sequence[float]) -> tuple[int, str]:
    """The position of the first peak, and the reason for it.

    The highest silhouette would not do: past the themes of a corpus it climbs again, as clusters shrink to one word.
    """
    scores = np.nan_to_num(silhouettes, nan=-1)
    for position, (k, score) in enumerate(zip(ks[:-1], scores, strict=False)):
        ahead = scores[position + 1 :][:LOOK_AHEAD]
        if ahead.max() <= score + WORTHWHILE_GAIN * abs(score):
            return position, (
                f"Chose k = {k}: it is the first whose silhouette ({score:.5f}) the next values, up to "
                f"k = {ks[position + len(ahead)]}, do not better by {WORTHWHILE_GAIN:.0%}."
            )
    if len(ks) == 1:
        return 0, f"Chose k = {ks[0]}, the only value tried."
    return len(ks) - 1, (
        f"Chose k = {ks[-1]}, the largest tried: the silhouette ({scores[-1]:.5f}) was still rising, "
        "so a higher range may suit better."
    )


def sweep(ks: Sequence[int], fits: list[Clustering], sample: Sample, terms: list[str]) -> tuple[int, pa.Table]:
    """The position of the chosen fit, and the `cluster_sweep` table, in which an undefined measure is null."""
    rows, records, top_terms = unit_rows(sample.weights), [], []
    for fit in fits:
        apart = separation(rows, fit.centres.assign(sample.weights, sample.codes)[0])
        tops = top_columns(distinctiveness(fit.centres.sums), LISTED_TERMS)
        top_terms.append([[terms[column] for column in top] for top in tops])
        records.append(
            {
                "wcss": fit.within_sum_of_squares,
                "silhouette": apart.silhouette,
                "within": apart.within,
                "between": apart.between,
                "ratio": apart.ratio,
                "npmi": coherence(sample.weights, tops),
                "largest_share": fit.sizes[0] / fit.sizes.sum(),
            }
        )
    chosen, reason = choose(ks, [record["silhouette"] for record in records])
    is_chosen = np.arange(len(ks)) == chosen
    measures = {name: pa.array(np.array([record[name] for record in records]), from_pandas=True) for name in records[0]}
    verdict = {"terms": top_terms, "chosen": is_chosen, "reason": pa.array([reason] * len(ks), mask=~is_chosen)}
    return chosen, pa.table({"k": pa.array(ks, pa.int32())} | measures | verdict)
