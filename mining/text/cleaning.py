"""The text that is analysed: what was read, without the marks that a reader does not see."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.markup import MAY_HOLD_MARKUP, without_markup
from mining.text.strings import bytes_and_offsets, matches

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

_SPACE, _AMPERSAND, _SEMICOLON, _TILDE, _W, _DOT = b" &;~w."
_LOWER_CASE_BIT = np.uint8(32)
_CACHED_BYTES = 2**21
# A letter or digit opens no tag, and an address has a dot or a colon before any other mark but a hyphen.
_OPENS_PLAINLY = r"^[0-9A-Za-z-]+(?:[^.:0-9A-Za-z-]|$)"
_OPENS_WITH_A_WORD = r"^[^&<#\\\pL\pN]*(?:[\pL\pN]+(?:[ ,'、]|$)|[0-9A-VX-Za-vx-z][^ /]*(?: |$))"


def clean(texts: pa.StringArray) -> pa.StringArray:
    """Each text as `clean_one` gives it. Plain ASCII rows are only looked at."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    untidy = _find_untidy(texts)
    if not untidy.any():
        return texts
    # Many rows have nothing wrong but a space too many.
    written = texts.filter(untidy)
    some = pc.replace_substring(pc.ascii_trim(written, " "), "  ", " ")
    still = _find_untidy(some)
    cleaned = [text and clean_one(text) for text in written.filter(still).to_pylist()]
    return pc.replace_with_mask(texts, untidy, pc.replace_with_mask(some, still, pa.array(cleaned, texts.type)))


def analysed(rows: pa.Table) -> pa.StringArray:
    """What is analysed of each row: its `text` cleaned, or its `bare_text` if an outlet's name was cut from it."""
    texts = rows["text"].combine_chunks()
    if "bare_text" not in rows.column_names or rows["bare_text"].null_count == len(rows):
        return clean(texts)
    bare = rows["bare_text"].combine_chunks().cast(texts.type)
    return pc.replace_with_mask(bare, bare.is_null(), clean(texts.filter(bare.is_null())))


def clean_one(text: str) -> str:
    """The text without HTML and web addresses, and tidied."""
    return tidy_one(without_markup(text))


def tidy_one(text: str) -> str:
    """Invisible marks gone, quotes straight, accents composed, and one space or newline between words."""
    text = _ODD_CHARACTER.sub(lambda odd: _PLAIN_FORMS.get(odd[0], ""), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _STRAY_JOINERS.sub("", text))
    return "\n".join([" ".join(words) for line in text.splitlines() if (words := line.split())])


def is_empty_once_cleaned(texts: pa.StringArray) -> NDArray[np.bool_]:
    """Which texts are null or clean to nothing. Most are cleared by their first word."""
    empty = ~matches(texts, _OPENS_PLAINLY)
    doubtful = np.flatnonzero(empty)
    empty[doubtful] = ~matches(texts.take(doubtful).fill_null(""), _OPENS_WITH_A_WORD)
    doubtful = doubtful[empty[doubtful] & np.asarray(pc.binary_length(texts.take(doubtful)).fill_null(0), np.bool_)]
    empty[doubtful] = [not clean_one(text) for text in texts.take(doubtful).to_pylist()]
    return empty


def _find_untidy(texts: pa.StringArray) -> NDArray[np.bool_]:
    data, offsets = bytes_and_offsets(texts)
    untidy, ampersand, semicolon, suspect = np.zeros((4, len(texts)), np.bool_)
    filled = np.flatnonzero(np.diff(offsets))
    if not len(filled):
        return np.zeros(len(texts), np.bool_)
    untidy[filled] = (data[offsets[filled]] == _SPACE) | (data[offsets[filled + 1] - 1] == _SPACE)
    for start in range(offsets[0], offsets[-1], _CACHED_BYTES):
        piece = data[start : min(start + _CACHED_BYTES + 1, offsets[-1])]
        odd = piece - np.uint8(_SPACE) > _TILDE - _SPACE
        spaces = piece == _SPACE
        odd[1:] |= spaces[1:] & spaces[:-1]
        signs = (piece == ord("<")) | (piece == ord("/")) | (piece == ord("\\")) | (piece == ord("#"))
        signs[1:] |= (piece[1:] == _DOT) & (piece[:-1] | _LOWER_CASE_BIT == _W)
        finds = (untidy, odd), (suspect, signs), (ampersand, piece == _AMPERSAND), (semicolon, piece == _SEMICOLON)
        for rows, found in finds:
            rows[np.searchsorted(offsets, (np.flatnonzero(found) + start).astype(offsets.dtype), "right") - 1] = True
    suspect[suspect] = matches(texts.filter(suspect), MAY_HOLD_MARKUP)
    result: NDArray[np.bool_] = untidy | suspect | (ampersand & semicolon)
    return result
