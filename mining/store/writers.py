"""Rows in the formats that other programs read, written a part at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from mining.errors import InputError

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_CELL = 32_767  # UTF-16 code units
_EXCEL_FIRST_DAY = date(1900, 3, 1)
_BATCH_ROWS = 16_384
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


@dataclass(frozen=True)
class Rows:
    name: str
    schema: pa.Schema
    count: int
    parts: Iterable[pa.Table]  # to be read once

    def batches(self) -> Iterator[pa.RecordBatch]:
        return (batch for part in self.parts for batch in part.to_batches(_BATCH_ROWS))


def _write_parquet(rows: Rows, path: Path) -> None:
    with pq.ParquetWriter(path, rows.schema) as writer:
        for batch in filter(len, rows.batches()):
            writer.write_batch(batch)


def _write_json_lines(rows: Rows, path: Path) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in rows.batches():
            file.writelines(encode(row) + "\n" for row in _for_people(batch).to_pylist())


def _write_csv(rows: Rows, path: Path) -> None:
    def safe(batch: pa.RecordBatch) -> pa.RecordBatch:
        names = _defused(pa.array(batch.schema.names)).to_pylist()
        return pa.record_batch([_defused(_flat(column)) for column in batch.columns], names=names)

    with path.open("wb") as file:
        file.write("\ufeff".encode())  # without it, Excel takes UTF-8 for Windows-1252
        with pyarrow.csv.CSVWriter(file, safe(pa.RecordBatch.from_pylist([], rows.schema)).schema) as writer:
            for batch in rows.batches():
                writer.write_batch(safe(batch))


def _write_workbook(rows: Rows, path: Path) -> None:
    import xlsxwriter

    if rows.count > EXCEL_ROWS:
        raise InputError(
            f"The {rows.count:,} rows of `{rows.name}` are more than Excel's limit of {EXCEL_ROWS:,}. "
            "Select fewer, or export to .csv or .parquet."
        )
    options = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    names = rows.schema.names
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet(rows.name[:31])
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(names):
            sheet.set_column(at, at, 80 if name == "text" else 14)
            _write_cell(sheet, 0, at, name)
        row = 0
        for batch in rows.batches():
            for values in zip(*(_flat(column).to_pylist() for column in _for_people(batch).columns), strict=True):
                row += 1
                for at, value in enumerate(values):
                    if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * EXCEL_CELL:
                        raise InputError(
                            f"`{names[at]}` in row {row:,} of `{rows.name}` is longer than Excel's limit of "
                            f"{EXCEL_CELL:,} characters in a cell. Export to .csv, .jsonl or .parquet."
                        )
                    _write_cell(sheet, row, at, value)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, date) and value.toordinal() < _EXCEL_FIRST_DAY.toordinal():
        value = value.isoformat()
    if not isinstance(value, str):
        sheet.write(row, column, value)
    elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
    else:
        sheet.write_string(row, column, value)  # never a formula or a link


def _for_people(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Numbers as they are written: 0.1 and not 0.10000000149, and nothing where JSON and Excel have no number."""
    columns = []
    for column in batch.columns:
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_finite(column), column, None).cast(pa.string()).cast(pa.float64())
        columns.append(column)
    return pa.record_batch(columns, names=batch.schema.names)


def _flat(column: pa.Array) -> pa.Array:
    """Lists as JSON, for formats whose cells hold one value."""
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if not pa.types.is_nested(column.type):
        return column
    cells = [None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in column.to_pylist()]
    return pa.array(cells, pa.string())


def _defused(column: pa.Array) -> pa.Array:
    """An apostrophe before any text that a spreadsheet would run as a formula."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    marked = pc.binary_replace_slice(column, 0, 0, "'")
    return pc.if_else(pc.match_substring_regex(column, _FORMULA_START), marked, column)


WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_json_lines, ".xlsx": _write_workbook}
