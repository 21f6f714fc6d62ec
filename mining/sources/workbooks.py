"""Excel workbooks. Every sheet that has the text column is read, and row numbers run on from sheet to sheet."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import numpy as np
import openpyxl
import openpyxl.utils.escape

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records, in_batches
from mining.sources.cells import as_text, strings_of
from mining.sources.columns import Columns
from mining.sources.headers import count_filled, find_header, first_rows, lay_out
from mining.sources.notices import notify
from mining.sources.streams import damaged, is_workbook, open_zip

_SHEET_ROWS = 1_048_576


def read_workbook(file: IO[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    with open_zip(file, place) as archive:
        if not is_workbook(archive):
            raise InputError(f"{place}: it holds a zip file, and only one level is unpacked. Unpack it first.")
        _refuse_too_large(archive.infolist(), place)
        try:
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            yield from _read_sheets(workbook.worksheets, settings, place)
        except (ParseError, KeyError, IndexError, ValueError, TypeError) as error:
            raise damaged(place, "workbook", error) from error


def _refuse_too_large(parts: list[Any], place: str) -> None:
    size, packed = sum(part.file_size for part in parts), sum(part.compress_size for part in parts)
    limit = min(limits.UNPACKED_BYTES, max(limits.RECORD_BYTES, limits.WORKBOOK_PACKING_RATIO * packed))
    if size > limit:
        raise InputError(
            f"{place}: the workbook unpacks to {size // limits.MB:,} MB, over its limit of {limit // limits.MB} MB. "
            "Save it as CSV."
        )


def _read_sheets(sheets: list[Any], settings: ReadingSettings, place: str) -> Iterator[Records]:
    done = 0
    faults, any_read = [], False
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record too small a range, which would cut the sheet short
        rows = _rows(sheet, place)
        sample = _of_one_width(list(first_rows(rows)))
        if not any(map(count_filled, sample)):
            continue
        try:
            sheet_place = f'{place}, sheet "{sheet.title}"' if len(sheets) > 1 else place
            skipped, columns = lay_out(sample, find_header(sample, settings), settings, sheet_place)
        except InputError as fault:
            faults.append((sheet.title, fault))
            continue
        any_read = True
        for batch in in_batches(chain(sample[skipped:], rows), lambda row: sum(map(len, row)) + len(row)):
            yield _records(batch, columns, done)
            done += len(batch)
    if faults and not any_read:
        raise faults[0][1]
    for title, _ in faults:
        notify(f'{place}: passing over sheet "{title}", which lacks the columns.')


def _rows(sheet: Any, place: str) -> Iterator[list[str]]:
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _SHEET_ROWS:
            raise damaged(place, "workbook", "a sheet has more rows than Excel allows")
        yield _cell_texts(row)


def _cell_texts(row: tuple[object, ...]) -> list[str]:
    """Up to the last filled cell: a formatted sheet can have thousands of empty ones in each row."""
    filled = len(row) - row.count(None)
    texts = []
    for value in row:
        if not filled:
            break
        filled -= value is not None
        text = as_text(value)
        texts.append(openpyxl.utils.escape.unescape(text) if "_x" in text else text)
    return texts


def _of_one_width(rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows), default=0)
    return [row and row + [""] * (width - len(row)) for row in rows]


def _records(rows: list[list[str]], columns: Columns, done: int) -> Records:
    def line(row: list[str]) -> str:
        has_index = columns.may_have_index and bool(row) and row[0].isdecimal()
        return "\t".join(row) if count_filled(row[has_index:]) else ""

    def raw(positions: Positions) -> list[str]:
        return [line(rows[at]) for at in positions]

    values = {at: strings_of([row[at] if at < len(row) else "" for row in rows]) for at in columns.wanted}
    return Records(columns, values, np.arange(len(rows)) + done + 1, raw)
