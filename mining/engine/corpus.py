"""The partitioned corpus, as the driver sees it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar

import dask
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dask.delayed import delayed
from propcache.api import cached_property
from scipy.sparse import csr_array, vstack

from mining.engine.exchange import Exchange
from mining.engine.partition import Part, Partition
from mining.engine.tasks import Engine
from mining.engine.workspace import Workspace
from mining.store.commits import Snapshot
from mining.store.ledger import Ledger, Parts
from mining.text.hashing import Hashes, chain_each
from mining.text.language import LanguageSigns

if TYPE_CHECKING:
    import dask.dataframe as dd

Result = TypeVar("Result")


@dataclass(frozen=True)
class Census:
    """What tokenising finds out about some rows."""

    counted: int = 0
    distinct: int = 0
    language: LanguageSigns = field(default_factory=LanguageSigns)
    dates: tuple[date, ...] = ()  # the first and the last, if any row is dated

    @property
    def words(self) -> int:
        """In the counted rows."""
        return self.language.words

    def __add__(self, other: Census) -> Census:
        dates = self.dates + other.dates
        return Census(
            self.counted + other.counted,
            self.distinct + other.distinct,
            self.language + other.language,
            (min(dates), max(dates)) if dates else (),
        )


@dataclass(frozen=True)
class Sample:
    """Distinct texts in the order of their seeded text hash, which no partitioning changes."""

    rows: pa.Table
    counts: csr_array


@dataclass
class Corpus:
    """The rows that this run works on: all of them in a run or refit, and the new ones in an update."""

    engine: Engine
    workspace: Workspace
    parts: list[Part]
    schema: pa.Schema
    previous: Snapshot | None = None  # what an update or refit builds on
    is_update: bool = False  # whether `previous` holds rows, tallies and ledgers that these rows add to
    census: Census = field(default_factory=Census)
    ledgers: dict[str, Parts] = field(default_factory=dict)  # assign to it to change what a ledger holds
    notices: list[str] = field(default_factory=list)  # sentences for the closing summary
    findings: dict[str, Any] = field(default_factory=dict)  # JSON for the manifest

    @property
    def exchange(self) -> Exchange:
        return Exchange(self.workspace.scratch, len(self.parts))

    @cached_property
    def frame(self) -> dd.DataFrame:
        return frame_of([part.load for part in self.parts], self.schema)

    def tokenise(self) -> None:
        """Split and hash every text, once for all analyses, and take the `census`."""
        self.census = self.fold_frame(_tokenise, _add_all, label="tokenise")

    def map(self, function: Callable[..., Result], *shared: Any, label: str) -> list[Result]:
        """`function(partition, *shared)` on the workers. Results come to the driver, so keep them small."""
        return self.engine.map(_visit, list(enumerate(self.parts)), *self._context(function, shared), label=label)

    def fold(
        self, function: Callable[..., Result], merge: Callable[[list[Result]], Result], *shared: Any, label: str
    ) -> Result:
        """As `map`, with the results merged on the workers."""
        items = list(enumerate(self.parts))
        return self.engine.fold(_visit, merge, items, *self._context(function, shared), label=label)

    def fold_frame(
        self, function: Callable[..., Result], merge: Callable[[list[Result]], Result], *shared: Any, label: str
    ) -> Result:
        """As `fold`, over the dataframe: for passes that read the text, where `fold` would fetch only what is used."""
        blocks = self.frame.to_delayed(optimize_graph=False)
        items = [
            delayed((index, part.stored_at, block))
            for index, (part, block) in enumerate(zip(self.parts, blocks, strict=True))
        ]
        return self.engine.fold(_visit_block, merge, items, *self._context(function, shared), label=label)

    def map_ranges(self, function: Callable[..., Result], *shared: Any, label: str, at_least: int = 1) -> list[Result]:
        """`function(key_range, workspace, *shared)` for each range of the keys that partitions have sent."""
        return self.engine.map(function, self.exchange.ranges(at_least), self.workspace, *shared, label=label)

    def ledger(self, name: str) -> Ledger:
        """Empty until something is put in `ledgers[name]`; an update finds what the last commit left there."""
        return Ledger(self.workspace.out, self.ledgers.get(name, {}))

    def sample(self, size: int) -> Sample:
        """At most `size` texts, and fewer if their text would fill several partitions. Needs "terms"."""
        share = min(1.0, (size + 6 * size**0.5) / max(self.census.distinct, 1))
        share = min(share, _MOST_SAMPLED_WORDS / max(self.census.words, 1))
        drawn = self.map(_draw, np.uint64(min(int(share * 2**64), 2**64 - 1)), label="sample")
        order = np.argsort(np.concatenate([tickets for tickets, _ in drawn]), kind="stable")[:size]
        rows = pa.concat_tables(sample.rows for _, sample in drawn).take(order)
        return Sample(rows, vstack([sample.counts for _, sample in drawn], format="csr")[order])

    def _context(self, function: Callable[..., Any], shared: tuple[Any, ...]) -> tuple[Any, ...]:
        return (self.workspace, self.exchange, function, *shared)


_MOST_SAMPLED_WORDS = 10_000_000


def frame_of(loaders: list[Callable[[], pa.Table]], schema: pa.Schema) -> dd.DataFrame:
    """A Dask dataframe with an Arrow-backed partition for each loader."""
    import dask.dataframe as dd

    # Left on, this setting turns list columns into strings.
    with dask.config.set({"dataframe.convert-string": False}):
        frame: dd.DataFrame = dd.from_map(
            _load_block, loaders, meta=_to_block(schema.empty_table()), enforce_metadata=False, label="documents"
        )
    return frame


def tickets_of(keys: Hashes, seed: int) -> Hashes:
    """A uniform draw for each text key: the texts with the lowest tickets are a random sample."""
    return chain_each(np.full(len(keys), seed + 1, np.uint64), keys.copy())


def _load_block(load: Callable[[], pa.Table]) -> pd.DataFrame:
    return _to_block(load())


def _to_block(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)


def _visit(
    item: tuple[int, Part], workspace: Workspace, exchange: Exchange, function: Callable[..., Result], *shared: Any
) -> Result:
    return function(Partition(*item, workspace, exchange), *shared)


def _visit_block(item: tuple[int, str | None, pd.DataFrame], *context: Any) -> Any:
    index, stored_at, block = item
    rows = pa.Table.from_pandas(block, preserve_index=False, nthreads=1).replace_schema_metadata()
    return _visit((index, Part(lambda: rows, stored_at)), *context)


def _tokenise(partition: Partition) -> Census:
    words = partition.words.tokens
    span = pc.min_max(partition.rows["date"]).as_py()
    return Census(
        counted=int(partition.counted.sum()),
        distinct=partition.column("is_duplicate").false_count,
        language=LanguageSigns.of(words.where(np.repeat(partition.counted, words.lengths))),
        dates=(span["min"], span["max"]) if span["min"] else (),
    )


def _add_all(censuses: list[Census]) -> Census:
    return reduce(operator.add, censuses)


def _draw(partition: Partition, highest_ticket: np.uint64) -> tuple[Hashes, Sample]:
    tickets = tickets_of(partition.keys, partition.workspace.settings.seed)
    is_duplicate = np.asarray(partition.column("is_duplicate"))
    drawn = np.flatnonzero((tickets <= highest_ticket) & ~is_duplicate)
    return tickets[drawn], Sample(partition.rows.take(drawn), partition.counts[drawn])
