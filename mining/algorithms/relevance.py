"""Sievert and Shirley's relevance of a term to a topic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

WEIGHTS = tuple(tenth / 10 for tenth in range(11))
USUAL_WEIGHT = 0.6  # which did best in their study
RANKED_TERMS = 30  # of each topic, at each weight


def relevance(probabilities: NDArray[Any], overall: NDArray[Any], weight: float) -> NDArray[Any]:
    """At weight 1 the log of a term's probability in the topic, and at 0 that of its lift."""
    return np.asarray(np.log(probabilities) - (1 - weight) * np.log(overall))
