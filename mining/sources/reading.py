"""Reading one source: telling its format, and handing it to that format's reader.

The readers that need a heavy library are imported on use, to keep start-up short.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, NamedTuple

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.archives import read_archive
from mining.sources.batches import Batch, Records, repeated, sort_out
from mining.sources.column_names import listed
from mining.sources.columns import NO_DATES
from mining.sources.date_order import DateEvidence
from mining.sources.decoding import as_utf8, encoding_of
from mining.sources.delimited import SAMPLE_BYTES, read_delimited
from mining.sources.file_names import Format, data_members, format_by_name
from mining.sources.formats import PARQUET_MAGIC, refuse_unreadable, text_format
from mining.sources.json_documents import read_json
from mining.sources.json_lines import read_json_lines
from mining.sources.named_values import Gatherer
from mining.sources.notices import notify
from mining.sources.parquet import read_parquet
from mining.sources.source import Source
from mining.sources.streams import (
    ZIP_MAGIC,
    Ending,
    damaged,
    is_workbook,
    open_file,
    open_zip,
    peek,
    spooled,
    starts_with,
    unpacked_blocks,
)
from mining.sources.text_files import read_text
from mining.store.filesystems import explaining

_DECLARES_ENCODING = re.compile(rb"(?i)<\?xml[^>]* encoding=.(?!utf|us-ascii)")


class _Content(NamedTuple):
    format: Format
    file: IO[bytes]  # for the binary formats
    blocks: Iterator[bytes]  # UTF-8, for the others


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    """The source's records from front to back, a few megabytes at a time."""
    ending, settings = Ending(iter(())), settings_for(source, settings)
    return sorted_out(_records(source, settings, ending), ending, source, settings)


def settings_for(source: Source, settings: ReadingSettings) -> ReadingSettings:
    """An input whose outlet is named needs no column for --keep outlet."""
    keep = tuple(name for name in settings.keep if name != "outlet" or not source.outlet)
    return settings if keep == settings.keep else settings.model_copy(update={"keep": keep})


def sorted_out(
    all_records: Iterator[Records], ending: Ending, source: Source, settings: ReadingSettings, *, is_start: bool = True
) -> Iterator[Batch]:
    columns, last_row, has_dates = None, 0, False
    for records in all_records:
        columns, has_dates = records.columns, has_dates or bool(records.columns.date)
        batch = sort_out(records, settings, source.name)
        if source.outlet:
            at, outlets = batch.rows.column_names.index("outlet"), repeated(source.outlet, len(batch.rows))
            batch = replace(batch, rows=batch.rows.set_column(at, "outlet", outlets))
            batch.columns.pop("outlet", None)
        yield batch
        last_row += batch.size
    if last_row and ending.is_open:
        yield Batch(batch.rows[:0], batch.rejects[:0], 0, DateEvidence(), unterminated=last_row)
    if not is_start:
        return
    if columns is None:
        if source.frame is None:
            notify(f"{source.name} has no rows.")
    elif not has_dates and settings.date_column is None and columns.has_others:
        notify(
            f"{source.name}: no date column found among {listed(columns.names)}, so its rows are undated. "
            f"Name one with --date-column, or say --date-column {NO_DATES}."
        )


def text_head(source: Source, settings: ReadingSettings) -> bytes:
    """The start of a text file; nothing if it turns out to be a table or the like."""
    with _opened(source, settings) as content:
        return peek(content.blocks)[0] if content.format is Format.TEXT else b""


def _records(source: Source, settings: ReadingSettings, ending: Ending) -> Iterator[Records]:
    place = source.name
    if source.frame is not None:
        from mining.sources.frames import read_frame

        yield from read_frame(source.frame, settings, place)
        return
    with _opened(source, settings) as content:
        ending.blocks = content.blocks
        match content.format:
            case Format.PARQUET:
                yield from read_parquet(content.file, settings, place)
            case Format.WORKBOOK:
                from mining.sources.workbooks import read_workbook

                yield from read_workbook(content.file, settings, place)
            case Format.FEED:
                from mining.sources.feeds import read_feed

                yield from read_feed(content.blocks, settings, place)
            case Format.JSON:
                yield from read_json(content.blocks, settings, place)
            case Format.JSON_LINES:
                yield from read_json_lines(ending, Gatherer(settings, place))
            case Format.ARCHIVE:
                yield from read_archive(content.blocks, settings, place)
            case Format.TEXT:
                yield from read_text(ending, source, settings)
            case Format.DELIMITED:
                yield from read_delimited(ending, settings, place)


@contextmanager
def _opened(source: Source, settings: ReadingSettings) -> Iterator[_Content]:
    name = source.member or source.name
    with explaining(source.url), ExitStack() as stack:
        file = stack.enter_context(open_file(source))
        if starts_with(file, PARQUET_MAGIC):
            yield _Content(Format.PARQUET, file, iter(()))
            return
        if starts_with(file, ZIP_MAGIC):
            archive = stack.enter_context(open_zip(file, source.name))
            if is_workbook(archive):
                yield _Content(Format.WORKBOOK, file, iter(()))
                return
            name = source.member or _only(data_members(archive, source.name), source.name)
            file = stack.enter_context(archive.open(name))

        head, blocks = peek(unpacked_blocks(file, source.name))
        refuse_unreadable(head, source.name)
        if head.startswith((PARQUET_MAGIC, ZIP_MAGIC)):
            file = stack.enter_context(spooled(blocks, source.name))
            yield _Content(Format.PARQUET if head.startswith(PARQUET_MAGIC) else Format.WORKBOOK, file, iter(()))
            return
        named = format_by_name(name)
        if named is Format.PARQUET or (source.size == 0 and not head and name.endswith((".gz", ".zip", ".xlsx"))):
            raise damaged(source.name, "file", "it does not start as its name says")
        if not settings.encoding and _DECLARES_ENCODING.match(head):
            from mining.sources.feeds import as_declared

            yield _Content(Format.FEED, file, as_declared(blocks, source.name))
            return
        judge = partial(encoding_of, charset=source.download.charset if source.download else None)
        head, blocks = peek(as_utf8(blocks, settings.encoding, source.name, judge), SAMPLE_BYTES)
        yield _Content(text_format(head, named, settings), file, blocks)


def _only(members: list[str], place: str) -> str:
    if len(members) != 1:
        raise InputError(f"{place}: this is a zip file that holds {len(members)} data files. Give it a name in .zip.")
    return members[0]
