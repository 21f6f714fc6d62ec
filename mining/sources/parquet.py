"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records
from mining.sources.cells import as_strings, raw_record
from mining.sources.columns import Columns, choose_columns
from mining.sources.streams import damaged, too_long

_MOST_ROWS = 100_000
_FIRST_ROWS = 100


@dataclass(frozen=True)
class ParquetLayout:
    """What it takes to read any of a file's row groups."""

    metadata: pq.FileMetaData
    columns: Columns
    batch_rows: int
    group_bytes: list[int]  # of the wanted columns, unpacked

    def records(self, file: IO[bytes], groups: Sequence[int], place: str) -> Iterator[Records]:
        with _opened(file, place, self.metadata) as parquet:
            stored = {at: parquet.schema_arrow.names[at] for at in self.columns.wanted}
            whole_rows = _WholeRows(parquet, groups, self.batch_rows)
            done = 0
            for batch in parquet.iter_batches(self.batch_rows, groups, list(stored.values()), use_threads=False):
                batch.validate(full=True)
                values = {at: batch[name] for at, name in stored.items()}
                raw = partial(whole_rows.raw, batch, done)
                yield Records(self.columns, values, np.arange(len(batch)) + done + 1, raw)
                done += len(batch)


def read_parquet(file: IO[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    layout = lay_out_parquet(file, settings, place)
    return layout.records(file, range(len(layout.group_bytes)), place)


def lay_out_parquet(file: IO[bytes], settings: ReadingSettings, place: str) -> ParquetLayout:
    with _opened(file, place) as parquet:
        schema, metadata = parquet.schema_arrow, parquet.metadata

        @cache
        def first_cells(at: int) -> pa.Array:
            _unpacked_bytes(metadata, [schema.names[at]], place)
            batches = parquet.iter_batches(_FIRST_ROWS, columns=[schema.names[at]], use_threads=False)
            return next((batch[0] for batch in batches), pa.nulls(0))

        names = list(map(_name_of, schema))
        columns = choose_columns(names, lambda at: as_strings(first_cells(at)).to_pylist(), settings, place)
        group_bytes = _unpacked_bytes(metadata, [schema.names[at] for at in columns.wanted], place)
        # The stored size hides how often a long text is repeated.
        first = sum(first_cells(at).nbytes / max(len(first_cells(at)), 1) for at in columns.wanted)
        row_bytes = max(sum(group_bytes) / max(metadata.num_rows, 1), first, 1)
        return ParquetLayout(metadata, columns, min(int(limits.BATCH_BYTES / row_bytes) + 1, _MOST_ROWS), group_bytes)


@contextmanager
def _opened(file: IO[bytes], place: str, metadata: pq.FileMetaData | None = None) -> Iterator[pq.ParquetFile]:
    try:
        yield pq.ParquetFile(file, metadata=metadata, buffer_size=limits.MB, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):  # the storage failed, not the file
            raise
        raise damaged(place, "Parquet file", error) from error


def _name_of(field: pa.Field) -> str:
    """pandas saves an unnamed DatetimeIndex under a name of its own."""
    return "time" if field.name == "__index_level_0__" and pa.types.is_temporal(field.type) else str(field.name)


def _unpacked_bytes(metadata: pq.FileMetaData, names: list[str], place: str) -> list[int]:
    """The size of these columns in each row group."""
    paths = [metadata.schema.column(at).path for at in range(metadata.num_columns)]
    leaves = [at for at, path in enumerate(paths) if path in names or path.split(".")[0] in names]
    groups = [[metadata.row_group(group).column(at) for at in leaves] for group in range(metadata.num_row_groups)]
    if any(each.total_uncompressed_size > limits.RECORD_BYTES * max(each.num_values, 1) for each in chain(*groups)):
        raise too_long(place, "value")
    return [sum(chunk.total_uncompressed_size for chunk in group) for group in groups]


class _WholeRows:
    """A second pass, over the columns that were not read, which goes only as far as there are unusable rows to show."""

    def __init__(self, file: pq.ParquetFile, groups: Sequence[int], batch_rows: int) -> None:
        self.names = [name for name in file.schema_arrow.names if not name.startswith("__")]  # not pandas' index
        self.read = partial(file.iter_batches, batch_rows, groups, use_threads=False)
        self.batches: Iterator[pa.RecordBatch] | None = None
        self.batch = pa.record_batch([])
        self.start = 0

    def raw(self, known: pa.RecordBatch, offset: int, positions: Positions) -> list[str]:
        records = known.take(positions).to_pylist()
        others = [name for name in self.names if name not in known.schema.names]
        for record, row in zip(records, (positions + offset).tolist(), strict=True) if others else ():
            self.batches = self.batches or self.read(others)
            while row >= self.start + len(self.batch):
                self.start += len(self.batch)
                self.batch = next(self.batches)
            record |= self.batch.slice(row - self.start, 1).to_pylist()[0]
        return [raw_record({name: record[name] for name in self.names}) for record in records]
