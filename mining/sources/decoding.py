"""Telling a text's encoding, and recoding it as UTF-8 a block at a time."""

import codecs
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from mining.errors import InputError
from mining.sources.streams import peek

UNDECODED = "\ufdd0"  # a noncharacter, which stands for bytes that did not fit the encoding

# Those that programs save in today. Among all that it knows, chardet often picks a rare one for a few accents.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253"),
    *("cp1255", "cp1256", "gb18030", "big5hkscs", "cp932", "cp949"),
)
_JUDGED_BYTES = 2**13

codecs.register_error("mining.mark", lambda error: (UNDECODED, error.end))


def _is_plain(block: bytes) -> bool:
    """Whether it is ASCII, which says nothing about the encoding. UTF-16 can look like it, but for its zeros."""
    return block.isascii() and b"\0" not in block[:2]


def encoding_of(head: bytes, charset: str | None = None) -> str:
    """What chardet makes of the bytes where the text stops being ASCII. A server's `charset` says which legacy one."""
    if _is_plain(head) or (b"\0" not in head and _is_utf8(head)):
        return "utf-8"
    import chardet  # with its models, a tenth of a second that UTF-8 need not wait

    ascii_end = (len(head) - len(head.lstrip(bytes(range(128))))) // 4 * 4  # in whole units of UTF-16 and UTF-32
    sample = head[: min(ascii_end, 1024)] + head[ascii_end : ascii_end + _JUDGED_BYTES]
    misfits = sample.decode(errors="replace").count("\ufffd")
    if 0 < misfits <= sum(not character.isascii() for character in sample.decode(errors="ignore")):
        return "utf-8"  # with a stray byte, for which chardet would have every other accent garbled
    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"] or ""
    return charset if charset and "utf" not in (found + charset).lower() else found or "utf-8"


def as_utf8(
    blocks: Iterator[bytes],
    named: str | None,
    place: str,
    judge: Callable[[bytes], str] = encoding_of,
    *,
    is_start: bool = True,
) -> Iterator[bytes]:
    """Text without its byte-order mark. Bytes that do not fit are an error, or marked if the encoding was named."""
    lines = 1
    for block in blocks:
        if named or not _is_plain(block):
            break
        lines, is_start = lines + _count_lines(block), False
        yield block
    else:
        return
    head, blocks = peek(chain([block], blocks), len(block) + _JUDGED_BYTES)
    encoding = codecs.lookup(named or judge(head)).name.removesuffix("-sig")
    decoder = codecs.getincrementaldecoder(encoding)("mining.mark" if named else "strict")
    for block in blocks:
        try:
            is_done = encoding == "utf-8" and not decoder.getstate()[0] and _is_utf8(block)
            text = block if is_done else decoder.decode(block).encode()
        except UnicodeError as error:
            lines += block[: getattr(error, "start", 0)].count(b"\n")
            raise InputError(
                f"{place}, line {lines:,}: {error}. Name the file's encoding, as in --encoding cp1252 or "
                "--encoding utf-8; rows that do not fit that are then rejected."
            ) from None
        lines += _count_lines(text)
        yield text.removeprefix(codecs.BOM_UTF8) if is_start else text
        is_start = False
    if decoder.getstate()[0]:  # the file ends within a character
        yield UNDECODED.encode()


def _is_utf8(block: bytes) -> bool:
    """By Arrow, which makes no copy and lets other threads run."""
    try:
        offsets = pa.py_buffer(np.array([0, len(block)], np.int32))
        pa.StringArray.from_buffers(1, offsets, pa.py_buffer(block)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
