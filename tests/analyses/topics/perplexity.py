"""One measure of held-out fit for any LDA, which needs only its topics."""

import numpy as np
from scipy.sparse import coo_array


def perplexity(topics, counts):
    """By completion: half of each document's words give its mixture, and the others are predicted."""
    counts, k = coo_array(counts), len(topics)
    documents, terms = counts.coords
    seen = np.random.default_rng(0).binomial(counts.data.astype(int), 0.5)
    mixtures = np.full((counts.shape[0], k), 1 / k)
    for _ in range(50):
        shares = mixtures[documents] * topics.T[terms]
        mixtures = np.full_like(mixtures, 1 / k)
        np.add.at(mixtures, documents, shares * (seen / shares.sum(axis=1))[:, None])
        mixtures /= mixtures.sum(axis=1, keepdims=True)
    chances = (mixtures[documents] * topics.T[terms]).sum(axis=1)
    return np.exp(-np.average(np.log(chances), weights=counts.data - seen))
