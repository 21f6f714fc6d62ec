"""Reading one big file in parallel.

A piece of a text file starts at a line that looks like the start of a record, and ends where the next piece starts.
The first piece does start at a record. So if each piece ends outside quotes, every piece started at a record, and
together they give what one pass gives. If any piece fails, the caller must read the file in one pass instead.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Batch, Records
from mining.sources.decoding import as_utf8, encoding_of
from mining.sources.delimited import SAMPLE_BYTES, TableLayout, lay_out_table
from mining.sources.file_names import Format, format_by_name
from mining.sources.formats import PARQUET_MAGIC, refuse_unreadable, text_format
from mining.sources.json_lines import FIRST_BYTES, read_json_lines
from mining.sources.named_values import Gatherer
from mining.sources.parquet import ParquetLayout, lay_out_parquet
from mining.sources.reading import settings_for, sorted_out
from mining.sources.source import Source
from mining.sources.streams import Ending, is_packed, open_file
from mining.sources.text_files import LINES, read_text
from mining.store.filesystems import connect, explaining

SMALLEST_PIECE = 2**18  # and the start of the file, from which its layout is learnt
_LARGEST_PIECE = 64 * limits.MB
_FETCHED_BYTES = 16 * limits.MB
_WINDOWS = (2**12, 2**16, 2**20)  # in which the start of a record is looked for
_FULLNESS = 0.9  # a piece's rows are estimated, and a few too many would make a partition of their own
# In these a newline is one byte that nothing else uses, and no state lasts from line to line.
_CUT_AT_NEWLINES = re.compile(r"ascii|utf-8|utf-8-sig|cp(125\d|9\d\d)|iso8859-\d+|gb.*|big5.*|euc.*|shift_jis|koi8.*")


@dataclass(frozen=True)
class _Lines:
    encoding: str
    layout: TableLayout | Gatherer | None  # none for plain text


@dataclass(frozen=True)
class Piece:
    source: Source
    layout: _Lines | ParquetLayout
    start: int  # in bytes, or in row groups
    stop: int


def may_split(source: Source) -> bool:
    return source.size > 2 * SMALLEST_PIECE and bool(source.url) and not (source.member or source.download)


def split(source: Source, settings: ReadingSettings, rows: int) -> list[Piece]:
    """Pieces of about so many rows, or none if the file has to be read in one pass. Only its start is fetched."""
    settings = settings_for(source, settings)
    with explaining(source.url):
        head = _fetch(source, 0, SMALLEST_PIECE)
        if head.startswith(PARQUET_MAGIC):
            with open_file(source, read_ahead=False) as file:
                parquet = lay_out_parquet(file, settings, source.name)
            return [Piece(source, parquet, *groups) for groups in pairwise(_group_cuts(parquet, rows))]
    refuse_unreadable(head, source.name)
    head = head[: head.rfind(b"\n") + 1]
    if is_packed(head) or not head or not (lines := _lay_out(head, source, settings)):
        return []
    size = min(max(int(len(head) / head.count(b"\n") * rows * _FULLNESS), 2 * SMALLEST_PIECE), _LARGEST_PIECE)
    count = -(-source.size // size)
    count += count > 1 and count % 2  # to suit the usual numbers of cores
    return [Piece(source, lines, source.size * at // count, source.size * (at + 1) // count) for at in range(count)]


def read_piece(piece: Piece, settings: ReadingSettings) -> Iterator[Batch]:
    """Its rows are numbered from 1. An `InputError` may only mean that it started or ended within a record."""
    ending, settings = Ending(iter(())), settings_for(piece.source, settings)
    return sorted_out(_records(piece, settings, ending), ending, piece.source, settings, is_start=piece.start == 0)


def _group_cuts(layout: ParquetLayout, most_rows: int) -> list[int]:
    cuts, rows, size = [0], 0, 0
    for group, its_size in enumerate(layout.group_bytes):
        its_rows = layout.metadata.row_group(group).num_rows
        if rows and (rows + its_rows > most_rows or size + its_size > _LARGEST_PIECE):
            cuts.append(group)
            rows = size = 0
        rows, size = rows + its_rows, size + its_size
    return [*cuts, len(layout.group_bytes)]


def _lay_out(head: bytes, source: Source, settings: ReadingSettings) -> _Lines | None:
    # After an ASCII start, bytes that are not UTF-8 fail their piece, and one pass then judges the encoding.
    encoding = codecs.lookup(settings.encoding or encoding_of(head)).name
    named = format_by_name(source.name)
    if not _CUT_AT_NEWLINES.fullmatch(encoding) or named is Format.PARQUET:
        return None
    text = b"".join(as_utf8(iter([head]), settings.encoding, source.name, lambda _: encoding))
    if len(text) <= max(SAMPLE_BYTES, FIRST_BYTES):
        return None
    match text_format(text[:SAMPLE_BYTES], named, settings):
        case Format.DELIMITED:
            return _Lines(encoding, lay_out_table(text[:SAMPLE_BYTES], settings, source.name))
        case Format.TEXT if (settings.text_files or source.text_files) == LINES:
            return _Lines(encoding, None)
        case Format.JSON_LINES:
            gatherer = Gatherer(settings, source.name)
            next(read_json_lines(iter([text]), gatherer))
            return _Lines(encoding, gatherer) if gatherer.has_all else None
    return None


def _records(piece: Piece, settings: ReadingSettings, ending: Ending) -> Iterator[Records]:
    source, lines = piece.source, piece.layout
    with explaining(source.url):
        if isinstance(lines, ParquetLayout):
            with open_file(source, read_ahead=False) as file:
                yield from lines.records(file, range(piece.start, piece.stop), source.name)
            return
        start, stop = (_record_start(source, lines, near) for near in (piece.start, piece.stop))
        if start > stop:
            raise InputError(f"{source.name}: its pieces overlap.")
        blocks, is_start = _blocks(source, start, stop), start == 0
        ending.blocks = as_utf8(blocks, settings.encoding, source.name, lambda _: lines.encoding, is_start=is_start)
        if isinstance(lines.layout, TableLayout):
            yield from lines.layout.records(ending, source.name, is_start=is_start, is_end=stop == source.size)
        elif isinstance(lines.layout, Gatherer):
            yield from read_json_lines(ending, replace(lines.layout, done=0))
        else:
            yield from read_text(ending, source, settings, is_start=is_start)


def _record_start(source: Source, lines: _Lines, near: int) -> int:
    """The likeliest, at or after this byte. The pieces on both sides find the same."""
    if near in (0, source.size):
        return near
    ahead = lines.layout.pattern if isinstance(lines.layout, TableLayout) else b""
    for size in _WINDOWS:
        window = _fetch(source, near - 1, min(near + size, source.size))
        if found := re.search(b"\n(?=%b)" % ahead, window):
            return near + found.start()
        if near + size >= source.size:
            return source.size
    if b"\n" not in window:
        raise InputError(f"{source.name}: no line ends near byte {near:,}.")
    return near + window.index(b"\n")


def _blocks(source: Source, start: int, stop: int) -> Iterator[bytes]:
    fetched = _FETCHED_BYTES if "://" in source.url else limits.BATCH_BYTES
    for first in range(start, stop, fetched):
        data = _fetch(source, first, min(first + fetched, stop))
        yield from (data[at : at + limits.BATCH_BYTES] for at in range(0, len(data), limits.BATCH_BYTES))


def _fetch(source: Source, start: int, stop: int) -> bytes:
    filesystem, path = connect(source.url)
    return bytes(filesystem.cat_file(path, start=start, end=stop))
