"""How clusters, terms and texts lie towards each other, as tables that can be drawn without the model."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.top import highest

TREE_TERMS = 40


def cosines(sums: NDArray[np.float32]) -> NDArray[np.float64]:
    """Between all columns, of which none is zero."""
    precise = sums.astype(np.float64)
    products = precise.T @ precise
    lengths = np.sqrt(products.diagonal())
    return np.asarray(np.clip(products / np.outer(lengths, lengths), 0, 1))


def similarity_table(similarity: NDArray[np.float64], ids: NDArray[np.int32]) -> pa.Table:
    pairs = {"cluster": np.repeat(ids, len(ids)), "other": np.tile(ids, len(ids))}
    return pa.table(pairs | {"similarity": similarity.ravel().round(6)})


def ward_tree(similarity: NDArray[np.float64], labels: Sequence[str], clusters: NDArray[np.int32]) -> pa.Table:
    """The dendrogram of unit vectors with these cosines: the leaves, then a row for each join."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    leaves = len(labels)
    joins, positions = np.empty((0, 4)), [0.0] * leaves
    if leaves > 1:
        joins = linkage(np.sqrt(2 - 2 * similarity[np.triu_indices(leaves, 1)].round(6)), "ward")
        positions = np.argsort(leaves_list(joins)).tolist()
    lefts, rights = joins[:, :2].astype(int).T.tolist()
    for left, right in zip(lefts, rights, strict=True):
        positions.append((positions[left] + positions[right]) / 2)
    return pa.table(
        {
            "node": pa.array(range(len(positions)), pa.int32()),
            "left": pa.array([None] * leaves + lefts, pa.int32()),
            "right": pa.array([None] * leaves + rights, pa.int32()),
            "height": np.concatenate([np.zeros(leaves), joins[:, 2]]),
            "position": pa.array(positions, pa.float64()),
            "label": pa.array([*labels] + [None] * len(joins), pa.string()),
            "cluster": pa.array(clusters.tolist() + [None] * len(joins), pa.int32()),
        }
    )


def term_tree(sums: NDArray[np.float32], terms: Sequence[str], ids: NDArray[np.int32]) -> pa.Table:
    """The heaviest terms, two of which are alike if they spread over the clusters alike."""
    totals = sums.sum(axis=1)
    top = highest(totals, min(TREE_TERMS, int(np.count_nonzero(totals))))
    homes = ids[[spread.argmax() for spread in sums[top]]]
    return ward_tree(cosines(np.sqrt(sums[top].T)), [terms[column] for column in top], homes)
