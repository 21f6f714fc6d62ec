"""When a text counts as negative, neutral or positive."""

import numpy as np
from numpy.typing import NDArray

LABELS = ("negative", "neutral", "positive")
"""For the signs -1, 0 and 1."""

VADER_NEUTRAL_BAND = 0.05


def vader_signs(compound: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.sign(compound) * (np.abs(compound) >= VADER_NEUTRAL_BAND))
