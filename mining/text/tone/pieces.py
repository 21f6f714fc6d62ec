"""From white-space tokens to what the rules read: words, and the punctuation that ends a clause or a sentence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.compiled import compiled
from mining.text.sentences import ends_sentence
from mining.text.strings import bytes_and_offsets
from mining.text.tokens import Tokens

STOP, QUESTION = ".", "?"
OPENING, CLOSING = "(", ")"  # stand for the quotation marks around what may be a title

_SPACE, _STOP, _QUESTION, _BREAK, _COLON, _COMMA, _HYPHEN, _SLASH, _APOSTROPHE, _QUOTE = b" .?;:,-/'\""
_OPENING, _CLOSING = (OPENING + CLOSING).encode()
_IS_SILENT = np.isin(np.arange(256), list(b"\"'()[]!.,:"))
_IS_MARK = _IS_SILENT | np.isin(np.arange(256), list(b"?;-/"))
_MAY_END_SENTENCE = np.isin(np.arange(256), list(b".!?\"')]"))


def split_pieces(tokens: Tokens) -> Tokens:
    """Dashes and colons become ";". A word after a hyphen keeps it, since its case says nothing about the text's."""
    data, offsets = bytes_and_offsets(tokens.vocabulary)
    is_last = _MAY_END_SENTENCE[data[offsets[1:] - 1]]
    is_last[is_last] = ends_sentence(tokens.vocabulary.filter(is_last))
    dashed = pc.replace_substring(pc.replace_substring(tokens.vocabulary, "—", ";"), "–", "-")
    data, offsets = _space_out(*bytes_and_offsets(dashed), is_last)
    return tokens.expand(Tokens.split(pa.StringArray.from_buffers(len(dashed), *map(pa.py_buffer, (offsets, data)))))


@compiled
def _space_out(
    data: NDArray[np.uint8], offsets: NDArray[np.int32], is_last: NDArray[np.bool_]
) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Each token with spaces around the marks that count, and without the others or a closing "'s"."""
    spaced, ends = np.full(3 * len(data) + 2 * len(offsets), _SPACE, np.uint8), np.zeros(len(offsets), np.int32)
    size = 0
    for token in range(len(offsets) - 1):
        at, stop = offsets[token], offsets[token + 1]
        while at < stop:
            byte = data[at]
            at += 1
            ends_word = at == stop or _IS_MARK[data[at]]
            if not _IS_MARK[byte]:
                spaced[size] = byte
                size += 1
            elif byte == _APOSTROPHE and not ends_word and data[at] | 32 == ord("s"):
                at += at + 1 == stop or _IS_MARK[data[at + 1]]
            elif byte in (_APOSTROPHE, _QUOTE) and (ends_word or at - 1 == offsets[token]):
                spaced[size + 1] = _CLOSING if ends_word else _OPENING
                size += 3
            elif byte == _SLASH:
                size += 1
            elif byte == _HYPHEN and not ends_word and (at - 1 == offsets[token] or data[at - 2] != _HYPHEN):
                spaced[size + 1] = byte
                size += 2
            elif not _IS_SILENT[byte] or (ends_word and byte in (_COMMA, _COLON)):
                spaced[size + 1] = byte if byte in (_COMMA, _QUESTION) else _BREAK
                size += 3
        if is_last[token]:
            spaced[size + 1] = _STOP
            size += 2
        ends[token + 1] = size
    return spaced[:size], ends
