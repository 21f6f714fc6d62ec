"""Parquet files, with the columns that a partitioned folder keeps in its path."""

from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records, raw_record, repeated
from mining.sources.columns import choose_columns
from mining.sources.file_names import partition_values
from mining.sources.streams import damaged

_MOST_ROWS = 100_000


def read_parquet(file: IO[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    try:
        yield from _read(pq.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False), settings, place)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # the storage failed, not the file
            raise
        raise damaged(place, "Parquet file", error) from error


def _read(file: pq.ParquetFile, settings: ReadingSettings, place: str) -> Iterator[Records]:
    schema = file.schema_arrow
    in_path = {name: value for name, value in partition_values(place).items() if name not in schema.names}
    columns = choose_columns([*map(_name_of, schema), *in_path], settings, place)
    if columns.text < len(schema) and pa.types.is_nested((text := schema.field(columns.text)).type):
        raise InputError(f'{place}: column "{text.name}" holds {text.type}, not text. Name another with --text-column.')
    stored = [schema.names[at] for at in columns.wanted if at < len(schema)]
    batch_rows = _rows_in_a_batch(file, stored, place)
    whole_rows = _WholeRows(file, batch_rows)

    done = 0
    for batch in file.iter_batches(batch_rows, columns=stored, use_threads=False):
        batch.validate(full=True)
        values = {
            at: batch[schema.names[at]] if at < len(schema) else repeated(in_path[columns.names[at]], len(batch))
            for at in columns.wanted
        }
        yield Records(columns, values, np.arange(len(batch)) + done + 1, partial(whole_rows.raw, done))
        done += len(batch)


def _name_of(field: pa.Field) -> str:
    """pandas saves an unnamed DatetimeIndex under a name of its own."""
    return "time" if field.name == "__index_level_0__" and pa.types.is_temporal(field.type) else str(field.name)


def _rows_in_a_batch(file: pq.ParquetFile, names: list[str], place: str) -> int:
    """Judged from the first rows too, as the stored size hides how often a long text is repeated."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    chunks = [chunk for chunk in chunks if chunk.path_in_schema.split(".")[0] in names]
    if any(chunk.total_uncompressed_size > limits.RECORD_BYTES * max(chunk.num_values, 1) for chunk in chunks):
        raise InputError(
            f"{place}: a value is longer than the limit of {limits.RECORD_BYTES // limits.MB} MB. "
            "Remove it, or split it into shorter documents."
        )
    stored = sum(chunk.total_uncompressed_size for chunk in chunks)
    first = next(file.iter_batches(16, columns=names, use_threads=False), None)
    row_bytes = max(stored / max(file.metadata.num_rows, 1), first.nbytes / len(first) if first else 0, 1)
    return min(int(limits.BATCH_BYTES / row_bytes) + 1, _MOST_ROWS)


class _WholeRows:
    """A second pass, over every column, which goes only as far as there are unusable rows to show."""

    def __init__(self, file: pq.ParquetFile, batch_rows: int) -> None:
        names = [name for name in file.schema_arrow.names if not name.startswith("__")]  # not pandas' index
        self.batches = file.iter_batches(batch_rows, columns=names, use_threads=False)
        self.batch = pa.record_batch([])
        self.start = 0

    def raw(self, offset: int, positions: Positions) -> list[str]:
        found = []
        for row in (positions + offset).tolist():
            while row >= self.start + len(self.batch):
                self.start += len(self.batch)
                self.batch = next(self.batches)
            found.append(raw_record(self.batch.slice(row - self.start, 1).to_pylist()[0]))
        return found
