"""Near-duplicates by brute force."""

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer

from mining.analyses.near_duplicates.fingerprints import compared_words
from mining.analyses.near_duplicates.names import find_names
from mining.text.cleaning import clean


def similar_pairs(texts, threshold):
    """Compares all pairs. Yields i, j and whether they are copies, for each whose words reach the threshold."""
    tokens = compared_words(clean(pa.array(texts, pa.string())))
    spelt = np.array([word.lower() for word in tokens.vocabulary.to_pylist()], object)[tokens.ids]
    words = np.split(spelt, tokens.offsets[1:-1])
    flags = np.split(find_names(tokens), tokens.offsets[1:-1])
    names = [set(own[is_name]) for own, is_name in zip(words, flags, strict=True)]
    openings = [next((word for word in own if word not in ("a", "an", "the")), None) for own in words]

    sets = CountVectorizer(analyzer=list, binary=True).fit_transform(words)
    sizes = sets.getnnz(axis=1)
    for start in range(0, len(texts), 2_000):
        shared = (sets[start : start + 2_000] @ sets.T).tocoo()
        left, right = shared.row + start, shared.col
        is_similar = (left < right) & (shared.data / (sizes[left] + sizes[right] - shared.data) >= threshold - 1e-9)
        for i, j in zip(left[is_similar], right[is_similar], strict=True):
            yield i, j, openings[i] == openings[j] and names[i] <= set(words[j]) and names[j] <= set(words[i])
