"""Writing a stored table to one file for other programs, a part at a time."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from mining.errors import InputError
from mining.store.commits import Snapshot
from mining.store.conditions import wanted_clusters, wanted_days
from mining.store.filesystems import connect, explaining, redact
from mining.store.folder import Folder

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_CELL = 32_767  # UTF-16 code units
_EXCEL_FIRST_DAY = date(1900, 3, 1)
_BATCH_ROWS = 16_384
_DATE_COLUMNS = ("date", "period")
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"

_Condition = tuple[str, Callable[..., pa.Array], Any]  # a column, a test, and the value to test against


@dataclass(frozen=True)
class Selection:
    """The wanted rows of a stored table. `since` and `until` are each a day, month or year, and are included."""

    snapshot: Snapshot
    name: str
    clusters: Sequence[int] | None = None
    since: date | str | None = None
    until: date | str | None = None

    def schema(self) -> pa.Schema:
        return self.snapshot.schema(self.name).remove_metadata()

    def batches(self, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
        conditions = self._conditions()
        for name in self.snapshot.files(self.name):
            with self.snapshot.out.open(name, whole=columns is None) as file:
                read = columns and list({*columns, *(column for column, _, _ in conditions)})
                for batch in pq.ParquetFile(file).iter_batches(_BATCH_ROWS, columns=read):
                    for column, holds, value in conditions:
                        batch = batch.filter(holds(batch[column], value))
                    yield batch

    def count(self) -> int:
        return sum(map(len, self.batches(self.schema().names[:1])))

    def _conditions(self) -> list[_Condition]:
        schema = self.schema()
        conditions: list[_Condition] = []
        if self.clusters:
            if "cluster" not in schema.names:
                raise InputError(f"The table `{self.name}` has no clusters. Leave out --cluster.")
            conditions.append(
                ("cluster", pc.is_in, pa.array(wanted_clusters(self.snapshot, self.clusters), pa.int64()))
            )
        if days := wanted_days(self.snapshot, self.since, self.until):
            dated = [
                name for name in _DATE_COLUMNS if name in schema.names and pa.types.is_date(schema.field(name).type)
            ]
            if not dated:
                raise InputError(f"The table `{self.name}` has no dates. Leave out --since and --until.")
            conditions += [(dated[0], pc.greater_equal, days[0]), (dated[0], pc.less_equal, days[1])]
        return conditions


def export(selection: Selection, to: str) -> int:
    """Write the rows in the format that the name's ending asks for, whole or not at all. Returns how many."""
    write = _WRITERS.get(PurePosixPath(to).suffix.lower())
    if write is None:
        raise InputError(f"{redact(to)}: the name must end in one of {', '.join(_WRITERS)}.")
    if to.startswith(("http://", "https://")):
        raise InputError(f"{redact(to)}: a web address cannot be written to. Give --to a path or an s3:// URL.")
    target, snapshot = str(Folder.at(to)), selection.snapshot
    if target.startswith(f"{snapshot.out}/runs/") or any(read.source == target for read in snapshot.manifest.inputs):
        raise InputError(f"{target}: that would write over the run's input or its stored files. Choose another name.")
    count = selection.count()
    if write is _write_workbook and count > EXCEL_ROWS:
        raise InputError(
            f"{redact(to)}: {count:,} rows are more than Excel's limit of {EXCEL_ROWS:,}. "
            "Choose fewer with --cluster, --since or --until, or export to .csv or .parquet."
        )
    with explaining(to), _drafted(to) as draft:
        write(selection, draft)
    return count


@contextmanager
def _drafted(to: str) -> Iterator[Path]:
    filesystem, path = connect(to)
    is_local = Folder.at(to).is_local
    with _scratch_beside(Path(path)) if is_local else tempfile.TemporaryDirectory() as scratch:
        yield (draft := Path(scratch, "draft"))
        if is_local:
            os.replace(draft, path)
        else:
            filesystem.put_file(str(draft), path)


def _scratch_beside(target: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        if target.is_dir():
            raise InputError(f"{target}: this is a folder. Give --to the name of a file.")
        if not target.parent.exists():
            target.parent.mkdir(parents=True)
        return tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent)
    except OSError as error:
        raise InputError(f"{target}: it cannot be written ({error.strerror}). Give --to another place.") from None


def _write_parquet(selection: Selection, path: Path) -> None:
    with pq.ParquetWriter(path, selection.schema()) as writer:
        for batch in filter(len, selection.batches()):
            writer.write_batch(batch)


def _write_json_lines(selection: Selection, path: Path) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in selection.batches():
            file.writelines(encode(row) + "\n" for row in _for_people(batch).to_pylist())


def _write_csv(selection: Selection, path: Path) -> None:
    def safe(batch: pa.RecordBatch) -> pa.RecordBatch:
        names = _defused(pa.array(batch.schema.names)).to_pylist()
        return pa.record_batch([_defused(_flat(column)) for column in batch.columns], names=names)

    with path.open("wb") as file:
        file.write("\ufeff".encode())  # without it, Excel takes UTF-8 for Windows-1252
        with pyarrow.csv.CSVWriter(file, safe(pa.RecordBatch.from_pylist([], selection.schema())).schema) as writer:
            for batch in selection.batches():
                writer.write_batch(safe(batch))


def _write_workbook(selection: Selection, path: Path) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    names = selection.schema().names
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet(selection.name[:31])
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(names):
            sheet.set_column(at, at, 80 if name == "text" else 14)
            _write_cell(sheet, 0, at, name)
        row = 0
        for batch in selection.batches():
            for values in zip(*(_flat(column).to_pylist() for column in _for_people(batch).columns), strict=True):
                row += 1
                for at, value in enumerate(values):
                    if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * EXCEL_CELL:
                        raise InputError(
                            f"`{names[at]}` in row {row:,} of `{selection.name}` is longer than Excel's limit of "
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


_WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_json_lines, ".xlsx": _write_workbook}
