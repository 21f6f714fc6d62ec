"""Where CSV records end, and quotation marks that do not follow the rules."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mining.text.compiled import compiled

_QUOTE, _CR, _LF = b'"\r\n'
_QUOTED = re.compile(rb'"[^"]*+(?:""[^"]*+)*+"')
_BACKSLASH_QUOTED = re.compile(rb'"((?:[^"\\\r\n]++|\\.)*+)"')
_DATE = re.compile(rb'[ "]*(\d{8}|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4})')
_SWALLOWED_ROWS = 5  # fewer get the benefit of the doubt, as they are valid CSV


class Cut(NamedTuple):
    records: bytes  # whole, and quoted by the rules
    rest: bytes  # from the start of a record with an open quote
    hopeless: bool  # no later bytes can close that quote


def cut_records(lines: bytes, delimiter: bytes, width: int, *, final: bool) -> Cut:
    """Split whole lines after their last whole record, and requote the fields whose quotes are part of the text.

    Unless these lines are `final`, a quote that is still open may be closed by later ones.
    """
    if b'"' not in lines:
        return Cut(lines, b"", False)
    data = np.frombuffer(lines, np.uint8)
    done = bytearray()
    position = record_start = 0
    spans_lines = False  # whether the record so far does
    while (quote := _next_unusual_quote(data, position, delimiter[0])) < len(lines):
        if line_end := max(lines.rfind(b"\n", position, quote), lines.rfind(b"\r", position, quote)) + 1:
            record_start = len(done) + line_end - position
            spans_lines = False
        done += lines[position:quote]

        quoted = _QUOTED.match(lines, quote)
        well_formed = quoted is not None and _ends_field(lines, quoted.end(), delimiter)
        if quoted and well_formed and not spans_lines:
            spans_lines = well_formed = not _swallows_rows(lines, done[record_start:], quoted, delimiter, width)
        if quoted and well_formed:
            done += quoted[0]
            position = quoted.end()
        elif (quoted or final) and (literal := _literal_field(lines, quote, delimiter)):
            text, position = literal
            done += b'"' + text.replace(b'"', b'""') + b'"'
        else:
            return Cut(bytes(done[:record_start]), bytes(done[record_start:]) + lines[quote:], final or bool(quoted))
    return Cut(bytes(done) + lines[position:], b"", False)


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


def _swallows_rows(lines: bytes, before: bytearray, quoted: re.Match[bytes], delimiter: bytes, width: int) -> bool:
    """Whether two stray quotes pass for one field: each line that they span is a whole row in its own right."""
    if width < 2 or quoted[0].count(delimiter) < width - 1:
        return False
    after = re.compile(rb"[^\r\n]*").match(lines, quoted.end())
    spanned = (bytes(before) + quoted[0] + (after[0] if after else b"")).splitlines()
    rows = [line.split(delimiter) for line in spanned if line]
    if any(len(row) != width for row in rows):
        return False
    is_dated = any(all(map(_DATE.match, column)) for column in zip(*rows, strict=True))
    if delimiter == b"\t":  # such files are often not quoted at all
        return is_dated or len(rows) > 2
    return is_dated and len(rows) >= _SWALLOWED_ROWS


@compiled
def _next_unusual_quote(data: NDArray[np.uint8], start: int, delimiter: int) -> int:
    """The first quote to open a field that is not closed, by the rules, on the same line."""
    at, end = start, len(data)
    while at < end:
        if data[at] == _QUOTE and (at == 0 or data[at - 1] == delimiter or data[at - 1] == _CR or data[at - 1] == _LF):
            opening, inside = at, False
            while at < end and data[at] != _CR and data[at] != _LF and (inside or data[at] == _QUOTE):
                inside ^= data[at] == _QUOTE
                at += 1
            if inside or (at < end and data[at] != delimiter and data[at] != _CR and data[at] != _LF):
                return opening
        at += 1
    return end
