"""Where clusters and texts go on the map. The first two coordinates make a flat map, and the third is its depth."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

_STEPS = 300
_SHORE = 1.15  # the distance kept between two islands' middles, as a multiple of their radii


def lay_out(products: Points, labels: NDArray[np.int32], projection: str, seed: int) -> Points:
    """Three coordinates for each cluster's mean, then for each text, from their dot products with the means.

    Only the directions that the means span are used: the others hold most of the variance, but no structure.
    """
    k = products.shape[1]
    if not k:
        return np.empty((0, 3))
    squared_lengths, axes = np.linalg.eigh(products[:k])
    spanned = squared_lengths > 1e-9 * squared_lengths.max(initial=0)
    points = products @ (axes[:, spanned] / np.sqrt(squared_lengths[spanned]))
    # Most texts share little with any mean, and by length would pile up at the origin.
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    if projection == "islands":
        return _islands(points[:k], points[k:], labels).round(4)
    flat = _principal(points)
    return _tsne(points, flat, seed) if projection == "tsne" and flat.any() else flat.round(6)


def _islands(centres: Points, texts: Points, labels: NDArray[np.int32]) -> Points:
    """Each cluster is a ball that touches no other, near those that it is like. Its texts lie by their own likeness."""
    radii = np.sqrt(np.bincount(labels, minlength=len(centres)) + 1.0)
    radii /= np.linalg.norm(radii)
    middles, places = _spread(centres, radii), np.zeros((len(texts), 3))
    for cluster in np.unique(labels):
        own = texts[labels == cluster]
        bearings = _principal(own)
        bearings /= np.maximum(np.linalg.norm(bearings, axis=1, keepdims=True), 1e-12)
        # Typical texts are in the middle, and the ball is evenly filled.
        ranks = np.argsort(np.argsort(-(own @ centres[cluster]).round(9), kind="stable"))
        depths = np.cbrt((ranks + 0.5) / len(own))
        places[labels == cluster] = middles[cluster] + radii[cluster] * depths[:, None] * bearings
    return np.vstack([middles, places])


def _spread(centres: Points, radii: NDArray[np.float64]) -> Points:
    """From the principal plane, clusters are drawn to their nearest kin and pushed off those that they overlap."""
    start, similarity = _principal(centres), centres @ centres.T
    start /= max(start[:, :2].std(), 1e-12) * 1.5
    np.fill_diagonal(similarity, -np.inf)
    kin = np.argsort(-similarity.round(9), axis=1, kind="stable")[:, : min(2, len(centres) - 1)]
    # Twins must not start in one place, where no push has a direction.
    flat = start[:, 0] + 1j * start[:, 1] + 1e-3 * np.exp(2.4j * np.arange(len(centres)))
    least = _SHORE * (radii[:, None] + radii) * (1 - np.eye(len(radii)))
    for step in range(_STEPS):
        if kin.size and step < _STEPS / 2:
            flat += 0.1 * (1 - 2 * step / _STEPS) * (flat[kin].mean(axis=1) - flat - 0.1 * flat)
        gaps = flat[:, None] - flat
        distances = np.maximum(np.abs(gaps), 1e-9)
        flat += 0.5 * (gaps / distances * np.maximum(least - distances, 0)).sum(axis=1)
    return np.column_stack([flat.real, flat.imag, start[:, 2]])


def _principal(points: Points) -> Points:
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 3)))  # one cluster spans only a line
    left, lengths, _ = np.linalg.svd(np.pad(centred, ((0, 3), (0, 0))), full_matrices=False)
    found = (left[: len(points), :3] * lengths[:3]).round(9)
    return np.asarray(found * np.where(found[0] > 0, -1, 1))  # an axis has no sign of its own


def _tsne(points: Points, flat: Points, seed: int) -> Points:
    from sklearn.manifold import TSNE

    start = flat[:, :2] / flat[:, 0].std() * 1e-4  # the scale that scikit-learn gives its own start
    tsne = TSNE(perplexity=min(30, (len(points) - 1) / 3), init=start, metric="cosine", max_iter=500, random_state=seed)
    plane = np.asarray(tsne.fit_transform(points), np.float64)
    return np.column_stack([plane, flat[:, 2] * plane.std() / flat[:, :2].std()])
