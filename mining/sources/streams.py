"""A source's bytes: fetched and unpacked a block at a time."""

import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, cast

import pyarrow as pa

from mining.errors import InputError
from mining.sources import limits
from mining.sources.source import Source
from mining.store.filesystems import connect

ZIP_MAGIC = b"PK\x03\x04"

_CODECS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8)", "zstd": rb"\x28\xb5\x2f\xfd", "xz": rb"\xfd7zXZ\x00"}
_SAMPLE_BYTES = 2**16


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


def too_long(place: str, kind: str) -> InputError:
    limit = f"the limit of {limits.RECORD_BYTES // limits.MB} MB"
    return InputError(f"{place}: a {kind} is longer than {limit}. Remove it, or split it into shorter documents.")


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
            raise too_long(place, "line")
    if rest:
        yield rest if rest.endswith(b"\r") else rest + b"\n"
