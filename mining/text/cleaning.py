"""The text that is analysed: what was read, without the marks that a reader does not see."""

import html
import re
import unicodedata
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.strings import bytes_and_offsets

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
_CACHED_BYTES = 2**19


def clean(texts: pa.StringArray) -> pa.StringArray:
    """Each text as `clean_one` gives it. Plain ASCII rows are only looked at."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    untidy = _find_untidy(texts)
    if not untidy.any():
        return texts
    # Many rows have nothing wrong but a space at one end.
    some = pc.ascii_trim(texts.filter(untidy), " ")
    still = _find_untidy(some)
    cleaned = [text and clean_one(text) for text in some.filter(still).to_pylist()]
    return pc.replace_with_mask(texts, untidy, pc.replace_with_mask(some, still, pa.array(cleaned, texts.type)))


def clean_one(text: str) -> str:
    """Entities decoded, invisible marks gone, quotes straight, accents composed, one space or newline between words."""
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
    text = _ODD_CHARACTER.sub(lambda odd: _PLAIN_FORMS.get(odd[0], ""), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _STRAY_JOINERS.sub("", text))
    return "\n".join([" ".join(words) for line in text.splitlines() if (words := line.split())])


def is_empty_once_cleaned(texts: pa.StringArray) -> NDArray[np.bool_]:
    """Which texts are null or clean to nothing. Most are cleared by their first byte, or their first letter."""
    empty: NDArray[np.bool_] = pc.binary_length(texts).fill_null(0).to_numpy() == 0
    data, offsets = bytes_and_offsets(texts)
    filled = np.flatnonzero(~empty)
    first = data[offsets[filled]]
    doubtful = filled[(first <= _SPACE) | (first > _TILDE) | (first == _AMPERSAND)]
    doubtful = doubtful[~np.asarray(pc.match_substring_regex(texts.take(doubtful), r"^[^&\pL\pN]*[\pL\pN]"))]
    empty[doubtful] = [not clean_one(text) for text in texts.take(doubtful).to_pylist()]
    return empty


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape("&" + name)
    return html5.get(name, "&" + name)


def _find_untidy(texts: pa.StringArray) -> NDArray[np.bool_]:
    data, offsets = bytes_and_offsets(texts)
    untidy, ampersand, semicolon = np.zeros((3, len(texts)), np.bool_)
    filled = np.flatnonzero(np.diff(offsets))
    if not len(filled):
        return np.zeros(len(texts), np.bool_)
    untidy[filled] = (data[offsets[filled]] == _SPACE) | (data[offsets[filled + 1] - 1] == _SPACE)
    for start in range(offsets[0], offsets[-1], _CACHED_BYTES):
        piece = data[start : min(start + _CACHED_BYTES + 1, offsets[-1])]
        odd = piece - np.uint8(_SPACE) > _TILDE - _SPACE
        spaces = piece == _SPACE
        odd[1:] |= spaces[1:] & spaces[:-1]
        for rows, found in ((untidy, odd), (ampersand, piece == _AMPERSAND), (semicolon, piece == _SEMICOLON)):
            rows[np.searchsorted(offsets, (np.flatnonzero(found) + start).astype(offsets.dtype), "right") - 1] = True
    result: NDArray[np.bool_] = untidy | (ampersand & semicolon)
    return result
