"""Which headlines can stand for others."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.text.strings import matches

_ENOUGH_TERMS = 6
_LABELLED = r"^\s*[A-Z][A-Z &/+]{2,}[\d ]*-|^[^:|]{1,40}(?:: | \| )"
_ASKING = r"\?|^\s*(?:What|How|Why) "
_CUT_SHORT = r"(?:\.\.\.|…)\s*$"
_ABOUT_COVERAGE = r"(?i:\b(?:videos?|photos?|pictures|text of|transcript|timeline|guide to|updates)\b)"
_NO_STATEMENT = f"{_LABELLED}|{_ASKING}|{_CUT_SHORT}|{_ABOUT_COVERAGE}"


def aptness(texts: pa.StringArray, terms: NDArray[np.integer]) -> NDArray[np.float64]:
    """1 for a full, plain statement. Less for a text with few `terms` or a label, a question, or one cut short."""
    return np.asarray(np.minimum(terms / _ENOUGH_TERMS, 1) ** 0.7 * np.where(matches(texts, _NO_STATEMENT), 0.6, 1))
