"""Finding each wording's most similar earlier copy, by prefix filtering.

With all sets in one order, two whose Jaccard similarity reaches t share one of the first n - ceil(t * n) + 1 of each
one's n words. So only wordings that meet under such a word, and have the same first word, are compared.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.analyses.near_duplicates.fingerprints import IS_NAME
from mining.text.compiled import compiled
from mining.text.hashing import Hashes, chain_each
from mining.text.tokens import Tokens

LOOK_BACK = 2_000
"""How many earlier wordings one is compared with under each word. It keeps the time linear for templates."""

_ROUNDING = 1e-9


def assign_groups(wordings: pa.Table, threshold: float) -> NDArray[np.int64]:
    """Each wording's group: the one it has, else that of its best earlier match, else its own `position`.

    The table is in order of position, and `group` is -1 for the new wordings.
    """
    lists = wordings["words"].combine_chunks()
    codes, offsets = np.array(lists.values), np.array(lists.offsets)
    layout = Tokens(pa.array([], pa.string()), np.empty(0, np.int32), offsets)
    sizes = layout.lengths
    prefix_sizes = np.minimum(sizes, sizes - np.ceil(threshold * sizes - _ROUNDING).astype(np.int32) + 1)
    owners = np.repeat(np.arange(len(sizes), dtype=np.int32), prefix_sizes)
    buckets = chain_each(np.asarray(wordings["key"])[owners], codes[layout.leading(prefix_sizes)] | IS_NAME)
    order = np.argsort(buckets, kind="stable")
    groups = wordings["group"].to_numpy().copy()
    matches = _best_matches(buckets[order], owners[order], codes, offsets, groups < 0, threshold - _ROUNDING, LOOK_BACK)
    return _inherit(groups, matches, np.array(wordings["position"]))


@compiled
def _best_matches(
    buckets: Hashes,
    owners: NDArray[np.int32],
    codes: Hashes,
    offsets: NDArray[np.int32],
    is_new: NDArray[np.bool_],
    threshold: float,
    look_back: int,
) -> NDArray[np.int32]:
    """-1 where there is none. Of equally good matches, the earliest."""
    word_bits, name_bits = _summarise(codes, offsets)
    words, names, sizes = word_bits[owners], name_bits[owners], np.diff(offsets)[owners]
    matches, best, bucket_start = np.full(len(is_new), -1, np.int32), np.full(len(is_new), threshold), 0
    for entry in range(len(buckets)):
        if buckets[entry] != buckets[bucket_start]:
            bucket_start = entry
        later = owners[entry]
        if not is_new[later]:
            continue
        match, to_beat = matches[later], best[later]
        for other in range(max(bucket_start, entry - look_back), entry):
            both, unshared = sizes[entry] + sizes[other], _count_bits(words[entry] ^ words[other])
            at_most, earlier = (both - unshared) / (both + unshared), owners[other]
            lacks_name = (names[entry] & ~words[other]) | (names[other] & ~words[entry])
            if lacks_name or at_most < to_beat or (at_most == to_beat and earlier >= match):
                continue
            similarity = _similarity(
                codes[offsets[earlier] : offsets[earlier + 1]], codes[offsets[later] : offsets[later + 1]]
            )
            if similarity > to_beat or (similarity == to_beat and earlier < match):
                match, to_beat = earlier, similarity
        matches[later], best[later] = match, to_beat
    return matches


@compiled
def _summarise(codes: Hashes, offsets: NDArray[np.int32]) -> tuple[Hashes, Hashes]:
    """One of 64 bits for each word, and for each name: enough to rule out most pairs at a glance."""
    words, names = np.zeros(len(offsets) - 1, np.uint64), np.zeros(len(offsets) - 1, np.uint64)
    for text in range(len(words)):
        for code in codes[offsets[text] : offsets[text + 1]]:
            bit = np.uint64(1) << (code >> np.uint64(1) & np.uint64(63))
            words[text] |= bit
            names[text] |= bit * (code & IS_NAME)
    return words, names


@compiled
def _count_bits(bits: np.uint64) -> int:
    """The compiler turns this into one instruction."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


@compiled
def _similarity(left: Hashes, right: Hashes) -> float:
    """Jaccard, or 0 if either has a name that the other lacks."""
    i, j, shared = 0, 0, 0
    while i < len(left) or j < len(right):
        if i < len(left) and j < len(right) and left[i] | IS_NAME == right[j] | IS_NAME:
            i, j, shared = i + 1, j + 1, shared + 1
        elif j == len(right) or (i < len(left) and left[i] < right[j]):
            if left[i] & IS_NAME:
                return 0.0
            i += 1
        else:
            if right[j] & IS_NAME:
                return 0.0
            j += 1
    return shared / (len(left) + len(right) - shared)


@compiled
def _inherit(groups: NDArray[np.int64], matches: NDArray[np.int32], positions: NDArray[np.int64]) -> NDArray[np.int64]:
    for wording in range(len(groups)):
        if groups[wording] < 0:
            groups[wording] = groups[matches[wording]] if matches[wording] >= 0 else positions[wording]
    return groups
