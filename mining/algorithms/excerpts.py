"""The few texts that stand for a corpus: candidate examples of each cluster or topic, and the sample on the map.

Both are chosen by rules that give the same rows whether applied to the whole or to merged parts.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

LONGEST_EXCERPT = 300
MAP_TEXTS = 2_000
EXAMPLES = 5
NEAR_COPY = 0.4  # the Jaccard similarity of two texts' terms
SLOT_SIDE = 8
SLOTS = SLOT_SIDE**2


def choose_excerpts(
    texts: pa.StringArray,
    hashes: NDArray[np.uint64],
    rows: csr_array,
    labels: NDArray[np.int32],
    scores: NDArray[np.float32],
    eligible: NDArray[np.intp],
) -> pa.Table:
    """`eligible` holds the positions of distinct texts that have a cluster."""
    # The best-scoring texts tend to be one sentence many times over, so each competes only within its slot,
    # which its commonest term and its hash decide.
    commonest_terms = rows.indices[rows.indptr[eligible]]
    lots = (hashes[eligible] % SLOT_SIDE).astype(np.int32)
    slots = labels[eligible] * SLOTS + commonest_terms % SLOT_SIDE * SLOT_SIDE + lots
    kept = _winners(slots, scores[eligible], hashes[eligible])
    positions = eligible[kept]
    chosen, whole = rows[positions], texts.take(positions).cast(pa.string())
    shortened = pc.binary_join_element_wise(pc.utf8_slice_codeunits(whole, 0, LONGEST_EXCERPT), "…", "")
    return pa.table(
        {
            "slot": slots[kept].astype(np.int32),
            "score": scores[positions],
            "hash": hashes[positions],
            "text": pc.if_else(pc.greater(pc.utf8_length(whole), LONGEST_EXCERPT), shortened, whole),
            "terms": pa.ListArray.from_arrays(chosen.indptr.astype(np.int32), chosen.indices.astype(np.int32)),
            "weights": pa.ListArray.from_arrays(chosen.indptr.astype(np.int32), chosen.data),
        }
    )


def merge_excerpts(parts: list[pa.Table]) -> pa.Table:
    merged = pa.concat_tables(parts)
    return merged.take(_winners(*(merged[name].to_numpy() for name in ("slot", "score", "hash"))))


def examples_by_cluster(excerpts: pa.Table, k: int) -> list[list[str]]:
    """Each cluster's best-scoring texts, passing over near copies of better ones."""
    ranked = excerpts.sort_by([("score", "descending"), ("hash", "ascending")])
    examples: list[list[tuple[str, set[int]]]] = [[] for _ in range(k)]
    for position, cluster in enumerate(_labels(ranked)):
        if len(examples[cluster]) < EXAMPLES:
            terms = set(ranked["terms"][position].values.to_numpy().tolist())
            if all(len(terms & other) < NEAR_COPY * len(terms | other) for _, other in examples[cluster]):
                examples[cluster].append((ranked["text"][position].as_py(), terms))
    return [[text for text, _ in chosen] for chosen in examples]


def map_sample(excerpts: pa.Table, width: int) -> tuple[list[str], NDArray[np.int32], csr_array]:
    """The texts with the lowest hashes, their labels and their rows."""
    sample = excerpts.slice(0, MAP_TEXTS)
    terms, weights = sample["terms"].combine_chunks(), sample["weights"].combine_chunks()
    starts = terms.offsets.to_numpy()
    entries = (weights.flatten().to_numpy(), terms.flatten().to_numpy(), starts - starts[0])
    return sample["text"].to_pylist(), _labels(sample), csr_array(entries, shape=(len(sample), width), copy=True)


def _labels(excerpts: pa.Table) -> NDArray[np.int32]:
    return np.asarray(excerpts["slot"].to_numpy() // SLOTS)


def _winners(slots: NDArray[np.int32], scores: NDArray[np.float32], hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """The positions that either rule keeps, in order of hash."""
    lowest = np.argpartition(hashes, MAP_TEXTS)[:MAP_TEXTS] if len(hashes) > MAP_TEXTS else np.arange(len(hashes))
    kept = np.union1d(lowest, _best_of_slots(slots, scores, hashes))
    return kept[np.argsort(hashes[kept], kind="stable")]


def _best_of_slots(
    slots: NDArray[np.int32], scores: NDArray[np.float32], hashes: NDArray[np.uint64]
) -> NDArray[np.intp]:
    best_scores = np.zeros(slots.max(initial=0) + 1, np.float32)
    np.maximum.at(best_scores, slots, scores)
    tied = np.flatnonzero(scores == best_scores[slots])
    tied = tied[np.argsort(hashes[tied], kind="stable")]
    return tied[np.unique(slots[tied], return_index=True)[1]]
