"""Where CSV records end, and quotation marks that do not follow the rules."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mining.text.compiled import compiled

_QUOTE, _CR, _LF, _SPACE = b'"\r\n '
_QUOTED = re.compile(rb'"[^"]*+(?:""[^"]*+)*+"')
_BACKSLASH_QUOTED = re.compile(rb'"((?:[^"\\\r\n]++|\\.)*+)"')
_DATE = re.compile(rb'[ "]*(\d{8}|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4})')
# Fewer row-like lines in a field get the benefit of the doubt, as they are valid CSV.
_SWALLOWED_DATED_ROWS, _SWALLOWED_ROWS = 5, 20


class Cut(NamedTuple):
    records: bytes  # whole, and quoted by the rules
    rest: bytes  # from the start of a record with an open quote
    hopeless: bool  # no later bytes can close that quote
    doubtful: bytes = b""  # a field that was taken as valid, but whose lines could each be a row


def cut_records(lines: bytes, delimiter: bytes, width: int, *, final: bool) -> Cut:
    """Split whole lines after their last whole record, and requote the fields whose quotes are part of the text.

    Unless these lines are `final`, a quote that is still open may be closed by later ones.
    """
    if b'"' not in lines:
        return Cut(lines, b"", False)
    data = np.frombuffer(lines, np.uint8)
    quotes, done = np.flatnonzero(data == _QUOTE), bytearray()
    position = record_start = 0
    spans_lines = False  # whether the record so far does
    doubtful = b""
    while (quote := _next_unusual_quote(data, quotes[quotes.searchsorted(position) :], delimiter[0])) < len(lines):
        if line_end := max(lines.rfind(b"\n", position, quote), lines.rfind(b"\r", position, quote)) + 1:
            record_start = len(done) + line_end - position
            spans_lines = False
        done += lines[position:quote].rstrip(b" ")  # some programs write a space after each delimiter

        quoted = _QUOTED.match(lines, quote)
        well_formed = quoted is not None and _ends_field(lines, quoted.end(), delimiter)
        if quoted and well_formed and not spans_lines and (b"\n" in quoted[0] or b"\r" in quoted[0]):
            rows = _rows_spanned(lines, done[record_start:], quoted, delimiter, width)
            spans_lines = well_formed = not _are_swallowed(rows, delimiter)
            if well_formed and (len(rows) > 2 or _are_dated(rows)):
                doubtful = doubtful or quoted[0]
        if quoted and well_formed:
            done += quoted[0]
            position = quoted.end()
        elif (quoted or final) and (literal := _literal_field(lines, quote, delimiter)):
            text, position = literal
            done += b'"' + text.replace(b'"', b'""') + b'"'
        else:
            return Cut(
                bytes(done[:record_start]), bytes(done[record_start:]) + lines[quote:], final or bool(quoted), doubtful
            )
    return Cut(bytes(done) + lines[position:], b"", False, doubtful)


def _ends_field(lines: bytes, position: int, delimiter: bytes) -> bool:
    return lines[position : position + 1] in (delimiter, b"\r", b"\n", b"")


def _literal_field(lines: bytes, start: int, delimiter: bytes) -> tuple[bytes, int] | None:
    """The text and the end of a field that a program wrote without doubling its quotes."""
    escaped = _BACKSLASH_QUOTED.match(lines, start)  # as Spark and MySQL write
    if escaped and _ends_field(lines, escaped.end(), delimiter):
        return re.sub(rb'\\(["\\])', rb"\1", escaped[1]), escaped.end()
    if delimiter == b"\t":
        pattern = b"[^\t\r\n]++"
    else:  # a quotation that opens a headline may hold the delimiter
        pattern = b'"[^"\r\n]*+(?:""[^"\r\n]*+)*+"[^%b\r\n]*+' % re.escape(delimiter)
    field = re.compile(pattern).match(lines, start)
    return (field[0], field.end()) if field else None


def _rows_spanned(
    lines: bytes, before: bytearray, quoted: re.Match[bytes], delimiter: bytes, width: int
) -> list[list[bytes]]:
    """The lines that a field spans, if nearly all are whole rows: then its quotes may be two stray ones."""
    if quoted[0].count(delimiter) < width - 1:
        return []
    after = re.compile(rb"[^\r\n]*").match(lines, quoted.end())
    spanned = [line for line in (bytes(before) + quoted[0] + (after[0] if after else b"")).splitlines() if line]
    rows = [row for line in spanned if len(row := line.split(delimiter)) == width]
    return rows if len(rows) >= 0.8 * len(spanned) else []


def _are_dated(rows: list[list[bytes]]) -> bool:
    return any(all(map(_DATE.match, column)) for column in zip(*rows, strict=True))


def _are_swallowed(rows: list[list[bytes]], delimiter: bytes) -> bool:
    if not rows or len(rows[0]) == 1:
        return False
    if delimiter == b"\t":  # such files are often not quoted at all
        return _are_dated(rows) or len(rows) > 2
    return len(rows) >= (_SWALLOWED_DATED_ROWS if _are_dated(rows) else _SWALLOWED_ROWS)


@compiled
def _next_unusual_quote(data: NDArray[np.uint8], quotes: NDArray[np.intp], delimiter: int) -> int:
    """The first quote to open a field after spaces, or one that is not closed by the rules on the same line."""
    at, end = 0, len(data)
    for quote in quotes:
        if quote < at:
            continue
        at = int(quote)
        before = at - 1
        while before >= 0 and data[before] == _SPACE:
            before -= 1
        if 0 <= before < at - 1 and data[before] == delimiter:
            return at
        if at == 0 or data[at - 1] == delimiter or data[at - 1] == _CR or data[at - 1] == _LF:
            opening, inside = at, False
            while at < end and data[at] != _CR and data[at] != _LF and (inside or data[at] == _QUOTE):
                inside ^= data[at] == _QUOTE
                at += 1
            if inside or (at < end and data[at] != delimiter and data[at] != _CR and data[at] != _LF):
                return opening
        at += 1
    return end
