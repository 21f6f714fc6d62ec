"""Telling a file's format. Content decides where it can, as exports and URLs often have the wrong ending or none."""

import re

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.archives import is_archive
from mining.sources.columns import text_position
from mining.sources.delimited import take_sample
from mining.sources.file_names import Format
from mining.sources.json_documents import is_wrapper
from mining.sources.text_files import DOCUMENTS

PARQUET_MAGIC = b"PAR1"
_TABLE_START = 4096
_UNREADABLE = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or has a password. Save it as plain xlsx or CSV",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive. Unpack it and name the folder",
    rb"%PDF-|ARROW1|SQLite format|Obj\x01|7z\xbc\xaf|Rar!\x1a|\x89PNG|\xff\xd8\xff": "not a format that can be read. "
    "Save its rows as CSV, Parquet or JSON Lines",
}


def refuse_unreadable(head: bytes, place: str) -> None:
    for magic, fault in _UNREADABLE.items():
        if re.match(magic, head):
            raise InputError(f"{place}: this is {fault}.")


def text_format(head: bytes, named: Format | None, settings: ReadingSettings) -> Format:
    start = head.lstrip()
    if not start:
        return Format.TEXT if named is Format.TEXT else Format.DELIMITED
    if named is Format.FEED or re.match(rb"(?i)<(\?xml|rss|feed|rdf:|!doctype|html)", start):
        return Format.FEED
    if named in (Format.JSON, Format.JSON_LINES) or re.match(rb'\{\s*"|\[\s*\{', start):
        return Format.JSON_LINES if _has_a_record_a_line(start, named, settings) else Format.JSON
    if not settings.text_files and is_archive(head):
        return Format.ARCHIVE
    is_table = named is not Format.TEXT or _is_table(head, settings)
    return Format.DELIMITED if is_table else Format.TEXT


def _has_a_record_a_line(start: bytes, named: Format | None, settings: ReadingSettings) -> bool:
    first, *later = (line.strip() for line in start.splitlines())
    if first in (b"{", b"[") or re.match(rb"\[\s*\{", first) or is_wrapper(first, settings):
        return False
    return named is Format.JSON_LINES or (first.startswith(b"{") and first.endswith(b"}") and bool(later))


def _is_table(head: bytes, settings: ReadingSettings) -> bool:
    """Spreadsheets save tables as .txt too."""
    if settings.text_files == DOCUMENTS:
        return False
    if settings.text_files is None and text_position(settings) is not None:
        return True
    sample = take_sample(head[:_TABLE_START], settings)
    header = sample.header
    return header is not None and header.filled > 1 and (header.is_certain or sample.regularity > 0.7)
