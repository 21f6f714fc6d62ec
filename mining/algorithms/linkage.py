"""Average-linkage clustering that compares only clusters which share a word."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.text.compiled import compiled, vectorised

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]
Sparse = tuple[Integers, Integers, Floats]


def average_linkage(words: csr_array, vectors: Floats, least: float, slight: float = 0) -> NDArray[np.intp]:
    """Each row's cluster, numbered from 0, after merging until no two have a mean similarity above `least`.

    The similarity of two rows is the dot product of their `words`, which are positive, plus that of their `vectors`,
    which may have no columns. To save time, a word is ignored where it could add less than `slight`.
    """
    by_row, by_word = (
        (each.indptr.astype(np.int32), each.indices.astype(np.int32), each.data.astype(np.float32))
        for each in (words, words.tocsc())
    )
    clusters = _follow_chains(by_row, by_word, np.array(vectors, np.float32, order="C"), least, slight)
    return np.asarray(np.unique(clusters, return_inverse=True)[1])


@compiled
def _follow_chains(by_row: Sparse, by_word: Sparse, sums: Floats, least: float, slight: float) -> Integers:
    """Go from a cluster to its nearest, and on, until two are nearest to each other. Merge those, and go on.

    A cluster is known by its first row, from which `following` leads through the others.
    """
    rows, width = len(sums), len(by_word[0]) - 1
    cluster_of, following = np.arange(rows).astype(np.int32), np.full(rows, -1, np.int32)
    sizes, is_final, is_chained = np.ones(rows, np.float32), np.zeros(rows, np.bool_), np.zeros(rows, np.bool_)
    chain, links = np.empty(rows, np.int32), np.empty(rows, np.float32)
    shared, met = np.zeros(rows, np.float32), np.empty(rows + 1, np.int32)
    total, used, heaviest = np.zeros(width, np.float32), np.empty(width + 1, np.int32), np.zeros(width, np.float32)
    for at, word in enumerate(by_row[1]):
        heaviest[word] = max(heaviest[word], by_row[2][at])

    for start in range(rows):
        length = 0
        while length or not is_final[cluster_of[start]]:
            if not length:
                chain[0], links[0], length = cluster_of[start], least, 1
            tip = chain[length - 1]
            words = used[: _add_rows(tip, following, by_row, total, used)]
            others = met[: _meet(words, total, sizes[tip], heaviest, slight, by_word, cluster_of, shared, met)]
            nearest, similarity = _nearest(tip, others, shared, sums, sizes, is_final, links[length - 1], slight)
            if nearest >= 0 and not is_chained[nearest]:
                chain[length], links[length], is_chained[tip] = nearest, similarity, True
                length += 1
            elif length == 1:
                is_final[tip], length = True, 0
            else:
                is_chained[chain[length - 2]] = is_chained[chain[max(length - 3, 0)]] = False
                _merge(tip, chain[length - 2], cluster_of, following, sizes, sums)
                length -= 2
    return cluster_of


@compiled
def _add_rows(row: int, following: Integers, by_row: Sparse, total: Floats, used: Integers) -> int:
    """Add a cluster's rows into `total`, and list its words in `used`."""
    starts, words, weights = by_row
    count = 0
    while row >= 0:
        for at in range(starts[row], starts[row + 1]):
            used[count] = words[at]
            count += total[words[at]] == 0
            total[words[at]] += weights[at]
        row = following[row]
    return count


@compiled
def _meet(
    words: Integers,
    total: Floats,
    size: float,
    heaviest: Floats,
    slight: float,
    by_word: Sparse,
    cluster_of: Integers,
    shared: Floats,
    met: Integers,
) -> int:
    """List in `met` the clusters that hold these words, and put in `shared` their products with the mean row."""
    starts, rows, weights = by_word
    count = np.uint32(0)
    for word in words:
        weight, total[word] = total[word] / size, 0
        if weight * heaviest[word] >= slight:
            for at in range(np.uint32(starts[word]), np.uint32(starts[word + 1])):
                other = np.uint32(cluster_of[np.uint32(rows[at])])
                met[count] = other
                count += np.uint32(shared[other] == 0)
                shared[other] += weight * weights[at]
    return int(count)


@vectorised
def _nearest(
    cluster: int,
    others: Integers,
    shared: Floats,
    sums: Floats,
    sizes: Floats,
    is_final: NDArray[np.bool_],
    to_beat: np.float32,
    slight: float,
) -> tuple[int, np.float32]:
    nearest = -1
    for other in others:
        in_words, shared[other] = shared[other], 0
        if in_words > slight * sizes[other] and other != cluster and not is_final[other]:
            in_meaning = np.float32(0)
            for column in range(sums.shape[1]):
                in_meaning += sums[cluster, column] * sums[other, column]
            similarity = (in_words + in_meaning / sizes[cluster]) / sizes[other]
            if similarity > to_beat:
                nearest, to_beat = other, similarity
    return nearest, to_beat


@compiled
def _merge(first: int, second: int, cluster_of: Integers, following: Integers, sizes: Floats, sums: Floats) -> None:
    larger, smaller = (first, second) if sizes[first] > sizes[second] else (second, first)
    row = smaller
    while following[row] >= 0:
        cluster_of[row], row = larger, following[row]
    cluster_of[row] = larger
    following[row], following[larger] = following[larger], smaller
    sizes[larger] += sizes[smaller]
    sums[larger] += sums[smaller]
