"""Where sentences end, and runs of tokens as text again."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.strings import matches
from mining.text.tokens import Tokens

_STOP = r"""[.!?。！？]["')\]]*$"""
_SHORT_FORMS = "mr|mrs|ms|dr|prof|st|vs|jr|gen|gov|sen|rep|inc|corp|co|ltd|jan|feb|aug|sept|oct|nov|dec"
_ABBREVIATION = rf"(?i)(?:^|[.(\"-])(?:[a-z]|{_SHORT_FORMS})\.$"


def ends_sentence(vocabulary: pa.StringArray) -> NDArray[np.bool_]:
    """Which white-space tokens close a sentence: "over." does, "Mr." and "U.S." do not."""
    ends = matches(vocabulary, _STOP)
    ends[ends] = ~matches(vocabulary.filter(ends), _ABBREVIATION)
    return ends


def split_sentences(tokens: Tokens) -> tuple[pa.StringArray, NDArray[np.int32]]:
    """All the documents' sentences, with single spaces, and the document that each is in."""
    after_stops = np.flatnonzero(ends_sentence(tokens.vocabulary)[tokens.ids]) + 1
    bounds = np.union1d(tokens.offsets, after_stops).astype(np.int32)
    return joined(Tokens(tokens.vocabulary, tokens.ids, bounds)), tokens.documents[bounds[:-1]]


def joined(texts: Tokens) -> pa.StringArray:
    """Each document as one string, with single spaces."""
    return pc.binary_join(pa.ListArray.from_arrays(texts.offsets, texts.vocabulary.take(texts.ids)), " ")
