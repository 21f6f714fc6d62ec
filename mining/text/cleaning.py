"""The text that is analysed: what was read, without the marks that a reader does not see."""

import html
import re
import unicodedata
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.compiled import compiled

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}
_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_ODD_CHARACTER = re.compile(f"[{_INVISIBLE}{''.join(_PLAIN_FORMS)}]")
# Joiners are part of the spelling in Persian, the Indic scripts and emoji, so they stay after those.
_STRAY_JOINERS = re.compile(r"[\u200c\u200d](?<![\u0600-\u1cff\u2190-\U0010ffff].)")

_SPACE, _AMPERSAND, _SEMICOLON, _TILDE = b" &;~"


def clean(texts: pa.StringArray) -> pa.StringArray:
    """Each text as `clean_one` gives it. Plain ASCII rows are only looked at."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    untidy = _find_untidy(*bytes_and_offsets(texts))
    if not untidy.any():
        return texts
    mask = pa.array(untidy)
    cleaned = [text and clean_one(text) for text in texts.filter(mask).to_pylist()]
    return pc.replace_with_mask(texts, mask, pa.array(cleaned, texts.type))


def clean_one(text: str) -> str:
    """Entities decoded, invisible marks gone, quotes straight, accents composed, one space or newline between words."""
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
    text = _ODD_CHARACTER.sub(lambda odd: _PLAIN_FORMS.get(odd[0], ""), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _STRAY_JOINERS.sub("", text))
    return "\n".join([" ".join(words) for line in text.splitlines() if (words := line.split())])


def is_empty_once_cleaned(texts: pa.StringArray) -> NDArray[np.bool_]:
    """Which texts are null or clean to nothing. Most are cleared by their first byte."""
    empty: NDArray[np.bool_] = pc.binary_length(texts).fill_null(0).to_numpy() == 0
    data, offsets = bytes_and_offsets(texts)
    filled = np.flatnonzero(~empty)
    first = data[offsets[filled]]
    doubtful = filled[(first <= _SPACE) | (first > _TILDE) | (first == _AMPERSAND)]
    empty[doubtful] = [not clean_one(text) for text in texts.take(doubtful).to_pylist()]
    return empty


def bytes_and_offsets(texts: pa.StringArray) -> tuple[NDArray[np.uint8], NDArray[np.integer]]:
    """Views of the array's memory: text i is bytes[offsets[i]:offsets[i + 1]]."""
    _, offsets, data = texts.buffers()
    width = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    own_offsets = np.frombuffer(offsets or b"", width)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8), own_offsets


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape("&" + name)
    return html5.get(name, "&" + name)


@compiled
def _find_untidy(data: NDArray[np.uint8], offsets: NDArray[np.integer]) -> NDArray[np.bool_]:
    untidy = np.zeros(max(len(offsets) - 1, 0), np.bool_)
    for row in range(len(untidy)):
        previous = _SPACE
        odd = ampersand = semicolon = False
        for byte in data[offsets[row] : offsets[row + 1]]:
            odd |= (byte < _SPACE) | (byte > _TILDE) | ((byte == _SPACE) & (previous == _SPACE))
            ampersand |= byte == _AMPERSAND
            semicolon |= byte == _SEMICOLON
            previous = byte
        untidy[row] = odd | (ampersand & semicolon) | (previous == _SPACE)
    return untidy
