"""A stored table, read a file at a time."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.errors import InputError
from mining.selection.lexicon import Lexicon, entries_of
from mining.settings import Settings
from mining.store.commits import Snapshot
from mining.store.folder import Folder
from mining.store.positions import starts_of
from mining.text.cleaning import analysed
from mining.text.strings import Mask
from mining.text.tokens import Tokens
from mining.text.words import split_words

Result = TypeVar("Result")

_THREADS = min(8, os.cpu_count() or 1)


@dataclass
class Segment:
    """One file of a table. It keeps the columns and words that it has read."""

    out: Folder
    path: str
    start: int  # the position of its first row in the table
    size: int
    words_path: str | None = None
    text_columns: tuple[str, ...] = ("text",)  # what `analysed` needs
    _columns: dict[str, pa.Array] = field(default_factory=dict)
    _words: Tokens | None = None
    _terms: NDArray[np.int32] | None = None

    def unread(self) -> Segment:
        return Segment(self.out, self.path, self.start, self.size, self.words_path, self.text_columns)

    def read(self, columns: Sequence[str]) -> pa.Table:
        if missing := [name for name in dict.fromkeys(columns) if name not in self._columns]:
            table = self.out.read_table(self.path, missing)
            self._columns |= {name: table[name].combine_chunks() for name in missing}
        return pa.table({name: self._columns[name] for name in columns})

    def column(self, name: str) -> pa.Array:
        self.read([name])
        return self._columns[name]

    def rows(self, columns: Sequence[str], is_wanted: Mask) -> pa.Table:
        """Row groups that hold no wanted row are not read."""
        if is_wanted.all():
            return self.read(columns)
        if self._columns.keys() >= set(columns):
            return self.read(columns).filter(is_wanted)
        with self.out.parquet(self.path) as file:
            sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
            is_needed = [part.any() for part in np.split(is_wanted, np.cumsum(sizes)[:-1])]
            table = file.read_row_groups(np.flatnonzero(is_needed).tolist(), list(columns), use_threads=False)
        return table.replace_schema_metadata().filter(is_wanted[np.repeat(is_needed, sizes)])

    @property
    def words(self) -> Tokens:
        """A run without a vocabulary (`--only sentiment`) stores no words, and then they are worked out here."""
        if self._words is None and self.words_path:
            lists = self.out.read_table(self.words_path)["words"].combine_chunks()
            self._words = Tokens(lists.values.dictionary, lists.values.indices.to_numpy(), lists.offsets.to_numpy())
        elif self._words is None:
            self._words = split_words(analysed(self.read(self.text_columns)))
        return self._words

    def terms(self, lexicon: Lexicon) -> NDArray[np.int32]:
        """The term of each entry of `words.vocabulary`."""
        if self._terms is None:
            self._terms = lexicon.terms_of_words(self.words.vocabulary)
        return self._terms


class StoredTable:
    def __init__(self, snapshot: Snapshot, name: str = "documents") -> None:
        self.snapshot, self.name = snapshot, name
        out, known = snapshot.out, snapshot.manifest.file_rows
        self.sizes = {
            path: known[path] if path in known else len(out.read_table(path)) for path in snapshot.files(name)
        }
        self._starts = starts_of(self.sizes)
        self.text_columns = ("text", "bare_text") if snapshot.manifest.format_version > 1 else ("text",)
        # The index has a row for each document, so runs and compaction cut the two into files at the same places.
        words = snapshot.parts("word_index")
        is_indexed = name == "documents" and list(words.values()) == list(self.sizes.values())
        self._word_files = dict(zip(self.sizes, words, strict=True)) if is_indexed else {}

    def segment(self, path: str) -> Segment:
        start, words = self._starts[path], self._word_files.get(path)
        return Segment(self.snapshot.out, path, start, self.sizes[path], words, self.text_columns)

    def map(self, function: Callable[[Segment], Result]) -> Iterator[Result]:
        """`function` of each segment, in order."""
        with ThreadPoolExecutor(_THREADS) as pool:
            yield from pool.map(lambda path: function(self.segment(path)), self.sizes)

    @cached_property
    def schema(self) -> pa.Schema:
        return self.snapshot.schema(self.name).remove_metadata()

    @cached_property
    def settings(self) -> Settings:
        return Settings.for_reading(self.snapshot.manifest.settings)

    @cached_property
    def lexicon(self) -> Lexicon:
        if self._word_files:
            entries = map(self.snapshot.out.read_table, self.snapshot.ledger("ledgers/lexicon"))
            return Lexicon.of(entries, self.snapshot)
        settings, columns = self.settings, ["is_duplicate", *self.language_column]
        counted = self.map(lambda segment: entries_of(segment.words, segment.read(columns), settings))
        return Lexicon.of(counted, self.snapshot)

    @property
    def language_column(self) -> list[str]:
        """None in format 1, where a column of that name is one that the user kept."""
        return ["language"] * (self.snapshot.manifest.format_version > 1)

    @property
    def tone(self) -> str | None:
        """The column that says whether news is good or bad. Results of format 1 have only VADER's score."""
        return next((name for name in ("tone", "vader_compound") if self.has(name, pa.types.is_floating)), None)

    def has(self, column: str, is_kind: Callable[[pa.DataType], bool] = lambda _: True) -> bool:
        return column in self.schema.names and is_kind(self.schema.field(column).type)

    def require_dates(self) -> None:
        if self.snapshot.manifest.first_date is None:
            raise InputError(f"{self.snapshot.out}: its rows have no dates. Run again with --date-column.")

    def column(self, typed: str) -> str:
        """The stored name of a column. One that was kept as `source` is stored as `source_`, and is the one meant."""
        names = self.schema.names
        wanted = [f"{typed}_", typed]
        found = [name for name in wanted if name in names]
        found += [name for each in wanted for name in names if name.lower() == each.lower()]
        if not found:
            raise InputError(self.lacks(typed))
        return found[0]

    def lacks(self, column: str) -> str:
        """What to tell a user who needs a column that is not there."""
        out, listed = self.snapshot.out, ", ".join(dict.fromkeys(name.rstrip("_") for name in self.schema.names))
        if self.name != "documents":
            return f'{out}: the table "{self.name}" has no column "{column}". It has {listed}.'
        if column == "story":
            return f"{out}: a row's story is not a column. Select with --story, or see `headlines stories`."
        options = {"cluster": "--with clusters", "tone": "--with sentiment", "category": "--categories FILE"}
        if column in options:
            return f"{out}: its rows have no {column}. Add it with {refit_command(self.snapshot, options[column])}."
        return (
            f'{out}: its rows have no column "{column}". They have {listed}. To store another, run again with --keep.'
        )


def require_table(snapshot: Snapshot, name: str) -> None:
    """For a table that is named after its analysis."""
    if name not in snapshot.manifest.tables:
        raise InputError(f"{snapshot.out}: has no {name}. Add them with {refit_command(snapshot, f'--with {name}')}.")


def refit_command(snapshot: Snapshot, options: str) -> str:
    return f"`headlines update --out {shlex.quote(str(snapshot.out))} --refit {options}`"
