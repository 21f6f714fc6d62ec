"""The corpus as the driver sees it: a Dask dataframe, and the passes that can be made over it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from mining.corpus.census import Census
from mining.corpus.columns import feature_column
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.frames import frame_of
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.engine.tasks import Engine

if TYPE_CHECKING:
    import dask.dataframe as dd

Result = TypeVar("Result")
Columns = Mapping[str, Any]
"""Arrow or NumPy arrays with a value for each row of a partition."""


@dataclass(frozen=True, eq=False)
class Layer:
    """Columns that one pass has persisted."""

    schema: pa.Schema
    tables: list[Lazy]  # one for each partition


@dataclass(frozen=True)
class Corpus:
    """The rows that this run works on: all of them in a run or refit, and the new ones in an update.

    It never changes: a pass that adds columns returns another corpus, which shares the columns of this one.
    """

    storage: Storage
    workspace: Workspace
    layers: tuple[Layer, ...]
    census: Census

    @property
    def engine(self) -> Engine:
        return self.storage.engine

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema(field for layer in self.layers for field in layer.schema)

    @cached_property
    def frame(self) -> dd.DataFrame:
        by_partition = zip(*(layer.tables for layer in self.layers), strict=True)
        return frame_of([Lazy(_side_by_side, *tables) for tables in by_partition], self.schema)

    def map(self, function: Callable[..., Result], *shared: Any, label: str) -> list[Result]:
        """`function(partition, *shared)` on the workers. Results come to the driver, so keep them small."""
        return self.engine.map(_visit, self.frame, self.workspace, function, *shared, label=label)

    def fold(
        self, function: Callable[..., Result], merge: Callable[[list[Result]], Result], *shared: Any, label: str
    ) -> Result:
        """As `map`, with the results merged on the workers."""
        return self.engine.fold(_visit, merge, self.frame, self.workspace, function, *shared, label=label)

    def derive(self, function: Callable[..., Columns], *shared: Any, label: str) -> Corpus:
        """With the columns that `function(partition, *shared)` gives, which `Partition.feature` reads."""
        return self.annotate(_as_features, function, *shared, label=label)

    def annotate(self, function: Callable[..., Columns], *shared: Any, label: str) -> Corpus:
        """As `derive`, for columns of `documents`."""
        kept = self.storage.keep(_keep_columns, self.frame, self.workspace, function, *shared, label=label)
        return self._with(Layer(kept[0][0], [tables[0] for _, tables in kept]))

    def joined(self, others: Iterable[Corpus]) -> Corpus:
        """With the columns of other corpora that were made from the same rows."""
        return self._with(*(layer for other in others for layer in other.layers))

    def shuffle(
        self,
        send: Callable[[Partition], pa.Table],
        receive: Callable[..., Result],
        *shared: Any,
        label: str,
        at_least: int = 1,
    ) -> list[Result]:
        """`receive(key_range, workspace, *shared)` for each range of the uint64 `key` by which `send` sorts entries."""
        return self.engine.map(receive, self._ranges(send, label, at_least), self.workspace, *shared, label=label)

    def scatter(self, send: Callable[[Partition], pa.Table], starts: list[int], *, label: str) -> list[Lazy]:
        """For keys that are no hashes: the entries from each of `starts` to the next, as items for `engine.map`."""
        return self.storage.shuffle(_send, self.frame, self.workspace, send, by="key", starts=starts, label=label)[1]

    def consult(
        self,
        ask: Callable[[Partition], pa.Table],
        answer: Callable[..., tuple[pa.Table, Result]],
        *shared: Any,
        label: str,
        at_least: int = 1,
    ) -> tuple[Corpus, list[Result]]:
        """As `shuffle`, with answers that go back to the rows and become features, null where there is none.

        Entries and answers have the `position` of their row in the corpus. `answer` also returns a small result.
        """
        ranges, starts = self._ranges(ask, label, at_least), self.census.starts
        context = (answer, self.workspace, *shared)
        results, answers = self.storage.shuffle(_answer, ranges, *context, by="position", starts=starts, label=label)
        items = [Lazy(_in_row_order, *each) for each in zip(answers, starts, self.census.sizes, strict=True)]
        kept = self.storage.keep(_keep_table, items, label=label)
        return self._with(Layer(kept[0][0], [tables[0] for _, tables in kept])), results

    def _ranges(self, send: Callable[[Partition], pa.Table], label: str, at_least: int) -> list[Lazy]:
        return self.storage.shuffle_by_key(_send, self.frame, self.workspace, send, label=label, at_least=at_least)[1]

    def _with(self, *layers: Layer) -> Corpus:
        every = tuple(dict.fromkeys([*self.layers, *layers]))
        return self if every == self.layers else replace(self, layers=every)


def _side_by_side(*tables: pa.Table) -> pa.Table:
    return pa.table(
        {name: column for table in tables for name, column in zip(table.column_names, table.columns, strict=True)}
    )


def _visit(item: tuple[int, pd.DataFrame], workspace: Workspace, function: Callable[..., Any], *shared: Any) -> Any:
    return function(Partition(*item, workspace), *shared)


def _as_features(partition: Partition, function: Callable[..., Columns], *shared: Any) -> Columns:
    return {feature_column(name): column for name, column in function(partition, *shared).items()}


def _keep_columns(item: tuple[int, pd.DataFrame], keep: Keep, *context: Any) -> pa.Schema:
    return _keep_table(pa.table(_visit(item, *context)), keep)


def _keep_table(table: pa.Table, keep: Keep) -> pa.Schema:
    keep(table)
    return table.schema


def _send(item: tuple[int, pd.DataFrame], *context: Any) -> tuple[pa.Table, None]:
    return _visit(item, *context), None


def _answer(keys: Any, answer: Callable[..., tuple[pa.Table, Result]], *shared: Any) -> tuple[pa.Table, Result]:
    answers, result = answer(keys, *shared)
    return answers.sort_by("position"), result


def _in_row_order(pieces: list[pa.Table], start: int, size: int) -> pa.Table:
    answers = pa.concat_tables(pieces)
    answers = answers.take(pc.index_in(np.arange(start, start + size), answers["position"])).drop_columns("position")
    return answers.rename_columns(list(map(feature_column, answers.column_names)))
