"""Reading one source."""

from collections.abc import Iterator

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from mining.settings.reading import ReadingSettings
from mining.sources.batches import Batch, Records, raw_record, sort_out
from mining.sources.columns import choose_columns
from mining.sources.source import Source


def read(source: Source, settings: ReadingSettings) -> Iterator[Batch]:
    with fsspec.open(source.url, compression="infer") as file:
        if source.url.endswith(".parquet"):
            batches = pyarrow.parquet.ParquetFile(file).iter_batches()
        else:
            batches = pyarrow.csv.open_csv(file, pyarrow.csv.ReadOptions(block_size=2**22, use_threads=False))
        done = 0
        for batch in batches:
            columns = choose_columns(batch.schema.names, settings, source.name)
            numbers = np.arange(len(batch)) + done + 1
            raw = lambda at: [raw_record(record) for record in batch.take(at).to_pylist()]
            yield sort_out(Records(columns, dict(enumerate(batch.columns)), numbers, raw), settings)
            done += len(batch)
