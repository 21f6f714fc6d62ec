"""CSV and its kin, parsed by Arrow in blocks of whole records."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records, Reject
from mining.sources.column_names import listed
from mining.sources.columns import Columns, asked_texts
from mining.sources.headers import Header, count_filled, find_header, first_rows, lay_out, usual_width
from mining.sources.notices import notify
from mining.sources.quoting import cut_records
from mining.sources.streams import Ending, peek, whole_lines

SAMPLE_BYTES = 120_000  # within the csv module's limit on a field
_SAMPLE_END = SAMPLE_BYTES - 4  # less a character that was cut
_DELIMITERS = "\t,;|"
_NO_DELIMITER = "\x1f"  # so that the commas in a file of one column stay in its text
_DECLARATION = re.compile(r'"?sep=(.)"?[^\w\r\n]*(\r\n|\r|\n)', re.IGNORECASE)


@dataclass(frozen=True)
class TableSample:
    """The start of a file, split at one delimiter."""

    delimiter: str
    rows: list[list[str]]
    starts: list[int]  # row i begins at this byte; the last entry is where the sample's rows end
    header: Header | None

    @property
    def merit(self) -> tuple[int, ...]:
        return (*self.header.merit, len(self.rows[self.header.index])) if self.header else ()

    @property
    def regularity(self) -> float:
        """The share of rows that split into the usual number of cells, other than at the punctuation of prose."""
        rows, width = [row for row in self.rows if any(row)], usual_width(self.rows)
        if width < 2:
            return 0
        return sum(len(row) == width and any(cell[:1].strip() for cell in row[1:]) for row in rows) / len(rows)


@dataclass(frozen=True)
class TableLayout:
    """What it takes to read any run of a file's records."""

    delimiter: str
    columns: Columns
    header_bytes: int

    @property
    def pattern(self) -> bytes:
        """Three regular records, which the inside of a quoted field seldom resembles."""
        delimiter = re.escape(self.delimiter.encode())
        field = rb'(?:"[^"]*+(?:""[^"]*+)*+"|[^"%b\r\n]*+)' % delimiter
        return rb"(?:%b(?:%b%b){%d}[\r\n]++){3}" % (field, delimiter, field, self.columns.width - 1)

    def records(self, blocks: Ending, place: str, *, is_start: bool = True, is_end: bool = True) -> Iterator[Records]:
        columns, delimiter = self.columns, self.delimiter.encode()
        first, others = peek(blocks, self.header_bytes + 1)
        body = chain([next(others)[self.header_bytes :]], others) if is_start and first else others
        done, rest, first_doubtful = 0, b"", b""
        for lines in chain(whole_lines(body, place), [b""]):
            final = not lines or len(rest) > limits.RECORD_BYTES
            if final and rest and not is_end:
                raise InputError(f"{place}: a quoted field runs on past this piece.")
            whole, rest, hopeless, doubtful = cut_records(rest + lines, delimiter, columns.width, final=final)
            first_doubtful = first_doubtful or doubtful
            if whole:
                records = _parse_records(whole, self.delimiter, columns, done)
                done += len(records.numbers) + len(records.malformed)
                yield records
            if hopeless and not lines and blocks.is_open and len(rest.splitlines()) == 1:
                cut = Reject(done + 1, "cut short inside quotes", rest.decode().strip())
                nothing = dict.fromkeys(columns.wanted, pa.array([], pa.string()))
                yield Records(columns, nothing, np.arange(0), lambda _: [], [cut])
            elif hopeless:
                raise InputError(
                    f"{place}, row {done + 1:,}: an unclosed quote would swallow the rows after it, or more than "
                    f"{limits.RECORD_BYTES // limits.MB} MB: {_start_of(rest)}. "
                    "Close the quote, or quote the whole field and double the quotes inside it."
                )
        if first_doubtful:
            notify(
                f"{place}: the lines from {_start_of(first_doubtful)} are quoted as one field, but could each be a "
                "row. If they are rows, remove the stray quotes around them."
            )


def read_delimited(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    head, blocks = peek(blocks, SAMPLE_BYTES)
    if layout := lay_out_table(head, settings, place):
        yield from layout.records(Ending(blocks), place)


def lay_out_table(head: bytes, settings: ReadingSettings, place: str) -> TableLayout | None:
    """None for a file that holds nothing."""
    sample = take_sample(head, settings)
    if not any(map(count_filled, sample.rows)) and len(head) < SAMPLE_BYTES:
        return None
    skipped, columns = lay_out(sample.rows, sample.header, settings, place)
    if sample.starts[skipped] > _SAMPLE_END:
        raise InputError(f"{place}: its header runs past the first {SAMPLE_BYTES:,} bytes. Save fewer columns.")
    return TableLayout(sample.delimiter if columns.width > 1 else _NO_DELIMITER, columns, sample.starts[skipped])


def _start_of(text: bytes) -> str:
    return listed([text[:200].decode(errors="ignore").removeprefix('"')])


def take_sample(head: bytes, settings: ReadingSettings) -> TableSample:
    """The start of the file, split at the delimiter that shows a header, or else at the most regular one."""
    text = head.decode(errors="ignore")
    if declared := _DECLARATION.match(text):
        return _split(text, declared.end(), declared[1], settings)
    samples = []
    for delimiter in sorted(_DELIMITERS, key=lambda delimiter: delimiter not in text[:200]):
        samples.append(sample := _split(text, 0, delimiter, settings))
        if sample.header and sample.header.is_certain:
            return sample
    regular = max(samples, key=lambda sample: sample.regularity)
    is_table = regular.regularity >= 0.7
    # A lone "Headlines" above a regular table is its title, and no header.
    fewest_names = 2 if is_table and len(regular.rows) > 3 else 1
    if headed := [sample for sample in samples if sample.header and sample.header.filled >= fewest_names]:
        return max(headed, key=lambda sample: sample.merit)
    if regular.regularity > 0.3:
        return TableSample(regular.delimiter, regular.rows, regular.starts, None)
    if any(asked.isdecimal() and asked != "1" for asked in (*asked_texts([], settings), settings.date_column or "")):
        return max(samples, key=lambda sample: usual_width(sample.rows))
    return _split(text, 0, _NO_DELIMITER, settings)


def _split(text: str, start: int, delimiter: str, settings: ReadingSettings) -> TableSample:
    lines = io.StringIO(text, newline="")
    lines.seek(start)
    rows, starts, previous = [], [len(text[:start].encode())], start
    for row in first_rows(csv.reader(lines, delimiter=delimiter)):
        rows.append(row)
        starts.append(starts[-1] + len(text[previous : lines.tell()].encode()))
        previous = lines.tell()
    if len(rows) > 1 and starts[-1] > _SAMPLE_END:  # the sample ends within this row
        rows.pop()
    return TableSample(delimiter, rows, starts, find_header(rows, settings))


def _parse_records(data: bytes, delimiter: str, columns: Columns, done: int) -> Records:
    width = columns.width
    table, numbers, malformed = _parse(data, delimiter, columns, columns.wanted)
    values = {at: table[str(at)].combine_chunks() for at in columns.wanted}
    rejects = [
        Reject(done + row.number, f"{row.actual_columns} fields, not {width}", _content(row.text, delimiter))
        for row in malformed
    ]
    return Records(columns, values, numbers + done, partial(_raw, data, delimiter, columns), rejects)


def _parse(
    data: bytes, delimiter: str, columns: Columns, positions: list[int]
) -> tuple[pa.Table, Positions, list[pyarrow.csv.InvalidRow]]:
    """These columns of the records, the records' numbers from 1, and the records that do not fit the header."""
    names = [str(at) for at in range(columns.width)]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    def parse(records: bytes) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(records),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(records) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[names[at] for at in positions],
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
            ),
        )

    table = parse(data)
    numbers = np.delete(np.arange(1, len(table) + len(ragged) + 1), [row.number - 1 for row in ragged])
    # Some programs leave off a row's last cells when they are empty.
    enough = range(columns.fewest, len(names))
    if short := [row for row in ragged if row.actual_columns in enough]:
        padded = "".join(row.text + delimiter * (len(names) - row.actual_columns) + "\n" for row in short)
        numbers = np.append(numbers, [row.number for row in short])
        table = pa.concat_tables([table, parse(padded.encode())]).take(np.argsort(numbers))
        numbers.sort()
    return table, numbers, [row for row in ragged if row.actual_columns not in enough]


def _raw(data: bytes, delimiter: str, columns: Columns, positions: Positions) -> pa.StringArray:
    """In Arrow, as a spreadsheet can leave a million blank rows."""
    table = _parse(data, delimiter, columns, list(range(columns.width)))[0].take(positions)
    lines = pc.binary_join_element_wise(*table.columns, delimiter).combine_chunks()
    index = r"\d*" if columns.may_have_index else ""
    return pc.if_else(pc.match_substring_regex(lines, rf"^{index}[\s\pZ\x{ord(delimiter):02x}]*$"), "", lines)


def _content(line: str, delimiter: str) -> str:
    return line if line.replace(delimiter, "").strip() else ""
