"""Why a record cannot be used."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.errors import InputError
from mining.sources import limits
from mining.sources.cells import byte_set, storable, strings_of
from mining.sources.columns import Columns
from mining.sources.decoding import UNDECODED
from mining.text.cleaning import is_empty_once_cleaned
from mining.text.strings import bytes_and_offsets, holds, matches


class Fault(IntEnum):
    NO_TEXT = 1
    TOO_LONG = 2
    LONG_WORD = 3
    HEADER = 4
    UNDECODED = 5
    PLACEHOLDER = 6


REASONS = {
    Fault.NO_TEXT: "no text",
    Fault.TOO_LONG: f"longer than {limits.DOCUMENT_BYTES // limits.MB} MB",
    Fault.LONG_WORD: f"a word of over {limits.WORD_CHARACTERS:,} characters",
    Fault.HEADER: "a repeat of the header",
    Fault.UNDECODED: "bytes that do not fit the encoding",
    Fault.PLACEHOLDER: "a placeholder",
}
# What APIs, feeds, spreadsheets and programs write where a headline is gone or never was.
_PLACEHOLDER = (
    r"^\s*((?i:[\[(<] ?((removed|deleted)( by \w+)?|no (title|headline|subject)|untitled|object object"
    r"|redacted) ?[\])>])|nan|<NA>|#N/A|#(NAME\?|REF!|VALUE!))\s*$"
)
_PLACEHOLDER_BYTES, _PLACEHOLDER_STARTS = 26, byte_set(b" [(<#n")
_CJK_STOPS = re.compile("[\u3001\u3002\uff01\uff0c\uff1f]")  # Chinese and Japanese have no spaces between words


def find_faults(text: pa.StringArray, kept: Sequence[pa.StringArray]) -> NDArray[np.int8]:
    """A `Fault` for each record, or 0 if it is usable."""
    faults = np.zeros(len(text), np.int8)
    faults[is_empty_once_cleaned(text)] = Fault.NO_TEXT
    data, offsets = bytes_and_offsets(text)
    sizes = np.diff(offsets)
    for at in np.flatnonzero((sizes > limits.WORD_CHARACTERS) & (faults == 0)).tolist():
        if sizes[at] > limits.DOCUMENT_BYTES:
            faults[at] = Fault.TOO_LONG
        elif _has_long_word(text[at].as_py()):
            faults[at] = Fault.LONG_WORD
    short = np.flatnonzero((sizes <= _PLACEHOLDER_BYTES) & (faults == 0))
    if len(short := short[_PLACEHOLDER_STARTS[data[offsets[short]]]]):
        faults[short[matches(text.take(short), _PLACEHOLDER)]] = Fault.PLACEHOLDER
    for values in (text, *kept):
        faults[undecoded(values)] = Fault.UNDECODED
    return faults


def undecoded(values: pa.StringArray) -> list[int]:
    """The values that hold the mark. Only those with its first byte are searched."""
    data, offsets = bytes_and_offsets(values)
    places = np.flatnonzero(data[offsets[0] : offsets[-1]] == UNDECODED.encode()[0]) + offsets[0]
    if not len(places):
        return []
    doubtful = np.unique(offsets.searchsorted(places, "right") - 1)
    return list(doubtful[holds(values.take(doubtful), UNDECODED)].tolist())


def repeated_headers(
    columns: Columns, text: pa.StringArray, dates: pa.Array, numbers: NDArray[np.int64], place: str
) -> list[int]:
    """Files joined end to end keep their headers, and their byte-order marks."""
    names = columns.names
    name_of = {form: name for name in names if name for form in (name, f"\ufeff{name}", f'\ufeff"{name}"')}
    longest = max((len(storable(form).encode()) for form in name_of), default=0)
    short = np.flatnonzero(np.diff(bytes_and_offsets(text)[1]) <= longest)
    if not len(short):
        return []
    texts = {names[at] for choice in columns.texts for at in choice}
    repeats = []
    for at in short[np.asarray(pc.is_in(text.take(short), strings_of(list(name_of))))].tolist():
        found = [name_of.get(str(values[at])) for values in (text, dates)]
        if found[0] in texts and found[1] in [names[position] for position in columns.date]:
            repeats.append(at)
        elif None not in found and found[0] != found[1]:
            raise InputError(
                f"{place}, row {numbers[at]:,}: a second header has the columns in another order. "
                "Split the file there, or name the files that it was joined from."
            )
    return repeats


def _has_long_word(text: str) -> bool:
    unspaced = [run for run in text.split() if len(run) > limits.WORD_CHARACTERS]
    return any(len(word) > limits.WORD_CHARACTERS for run in unspaced for word in _CJK_STOPS.split(run))
