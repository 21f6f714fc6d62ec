"""A source's bytes: fetched, unpacked and recoded as UTF-8, a block at a time."""

import codecs
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, cast

import numpy as np
import pyarrow as pa

from mining.errors import InputError
from mining.sources import limits
from mining.sources.source import Source
from mining.store.filesystems import connect

UNDECODED = "\ufdd0"  # a noncharacter, which stands for bytes that did not fit the encoding
ZIP_MAGIC = b"PK\x03\x04"

_CODECS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8)", "zstd": rb"\x28\xb5\x2f\xfd", "xz": rb"\xfd7zXZ\x00"}
# Those that programs save in today. Among all that it knows, chardet often picks a rare one for a few accents.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253"),
    *("cp1255", "cp1256", "gb18030", "big5hkscs", "cp932", "cp949"),
)
_SAMPLE_BYTES = 2**16
_JUDGED_BYTES = 2**13

codecs.register_error("mining.mark", lambda error: (UNDECODED, error.end))


def open_file(source: Source, *, read_ahead: bool = True) -> IO[bytes]:
    """A seekable file."""
    if source.download:
        return source.download.open()
    filesystem, path = connect(source.url)
    options = {"block_size": limits.BATCH_BYTES} if read_ahead else {"size": source.size, "cache_type": "none"}
    return cast(IO[bytes], filesystem.open(path, "rb", **options))


def starts_with(file: IO[bytes], magic: bytes) -> bool:
    head = file.read(16)
    file.seek(0)
    return re.match(magic, head) is not None


def is_packed(head: bytes) -> bool:
    return any(re.match(magic, head) for magic in (ZIP_MAGIC, *_CODECS.values()))


def unpacked_blocks(file: IO[bytes], place: str) -> Iterator[bytes]:
    """The file's content. Compression is known by its first bytes, as names often mislead."""
    codec = next((codec for codec, magic in _CODECS.items() if starts_with(file, magic)), None)
    if codec is None:
        yield from iter(lambda: file.read(limits.BATCH_BYTES), b"")
        return
    try:
        if codec == "xz":
            stream = lzma.LZMAFile(file)  # noqa: SIM115
        else:
            # A large buffer, because each read from a Python file waits for the GIL.
            stream = pa.CompressedInputStream(pa.input_stream(file, buffer_size=limits.MB), codec)
        with stream:
            yield from iter(lambda: stream.read(limits.BATCH_BYTES), b"")
    except (OSError, EOFError, lzma.LZMAError) as error:
        if getattr(error, "errno", None):  # the storage failed, not the archive
            raise
        raise damaged(place, f"{codec} archive", error) from error


@contextmanager
def open_zip(file: IO[bytes], place: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError(f"{place}: it is protected by a password. Unpack it first.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError) as error:
        raise damaged(place, "zip or xlsx file", error) from error


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def damaged(place: str, kind: str, cause: object) -> InputError:
    return InputError(f"{place}: this {kind} is truncated or damaged ({cause}). Fetch or save it again.")


def peek(blocks: Iterator[bytes], size: int = _SAMPLE_BYTES) -> tuple[bytes, Iterator[bytes]]:
    """The first `size` bytes, and all the blocks as they were."""
    seen = b""
    while len(seen) < size and (block := next(blocks, None)) is not None:
        seen += block
    return seen[:size], chain([seen] if seen else [], blocks)


def at_most(blocks: Iterable[bytes], limit: int, place: str, way_out: str) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        size += len(block)
        if size > limit:
            raise InputError(f"{place}: its content is over the limit of {limit // limits.MB} MB. {way_out}")
        yield block


@contextmanager
def spooled(blocks: Iterable[bytes], place: str) -> Iterator[IO[bytes]]:
    """Packed content as a seekable file, for the formats that are read from their end."""
    with tempfile.TemporaryFile() as copy:
        copy.writelines(at_most(blocks, limits.UNPACKED_BYTES, place, "Unpack it first."))
        copy.seek(0)
        yield copy


class Ending:
    """Passes blocks on, and notes whether the last one stops within a line."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks, self.is_open = blocks, False

    def __iter__(self) -> "Ending":
        return self

    def __next__(self) -> bytes:
        if block := next(self.blocks):
            self.is_open = not block.endswith((b"\n", b"\r"))
        return block


def whole_lines(blocks: Iterable[bytes], place: str) -> Iterator[bytes]:
    """The same bytes, in blocks that end where a line does."""
    rest = b""
    for block in blocks:
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([rest, memoryview(block)[:end]])
            rest = block[end:]
        elif len(rest := rest + block) > limits.RECORD_BYTES:
            raise InputError(
                f"{place}: a line is longer than the limit of {limits.RECORD_BYTES // limits.MB} MB. "
                "Remove it, or split it into shorter documents."
            )
    if rest:
        yield rest if rest.endswith(b"\r") else rest + b"\n"


def is_plain(block: bytes) -> bool:
    """Whether it is ASCII, which says nothing about the encoding. UTF-16 can look like it, but for its zeros."""
    return block.isascii() and b"\0" not in block[:2]


def encoding_of(head: bytes, charset: str | None = None) -> str:
    """What chardet makes of the bytes where the text stops being ASCII. A server's `charset` says which legacy one."""
    if b"\0" not in head and _is_utf8(head):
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
        if named or not is_plain(block):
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
