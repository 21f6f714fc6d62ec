"""When a text counts as negative, neutral or positive."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LABELS = ("negative", "neutral", "positive")
"""For the signs -1, 0 and 1."""


class Method(NamedTuple):
    title: str
    column: str  # of `documents`
    neutral_band: float  # a score nearer to 0 than this is neutral

    def signs(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.sign(scores) * (np.abs(scores) >= self.neutral_band))

    def label(self, score: float) -> str:
        return LABELS[int(self.signs(np.array(score))) + 1]


METHODS = {
    "tone": Method("Tone", "tone", 0.4),
    "vader": Method("VADER", "vader_compound", 0.05),
    "textblob": Method("TextBlob", "polarity", 0.0),
}
"""The first that results have leads. Those of format 1 have no tone."""
