"""One partition of the corpus, as a task sees it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.corpus.columns import CLEANED, feature_column, is_feature, to_cleaned, to_tokens, to_words
from mining.corpus.workspace import Workspace
from mining.engine.frames import column_of
from mining.text.hashing import Hashes
from mining.text.language_codes import ENGLISH
from mining.text.strings import as_mask
from mining.text.tokens import Tokens
from mining.text.words import Words


@dataclass(frozen=True)
class Partition:
    """A view of one block of the dataframe. Its arrays may be read-only."""

    index: int
    block: pd.DataFrame
    workspace: Workspace

    def __len__(self) -> int:
        return len(self.block)

    def has(self, column: str) -> bool:
        """Whether `documents` has a column that the analysis `uses`."""
        return column in self.block.columns

    def column(self, name: str) -> pa.Array:
        """A column of `documents`."""
        return column_of(self.block, name)

    def feature(self, name: str) -> pa.Array:
        """A column that `Corpus.derive` has added."""
        return column_of(self.block, feature_column(name))

    def earlier(self, name: str) -> pa.Array | None:
        """In a refit, a column that the analysis `recalls`: null for new rows, and None if it was not stored."""
        return self.feature(f"earlier {name}") if self.has(feature_column(f"earlier {name}")) else None

    @cached_property
    def rows(self) -> pa.Table:
        """The columns of `documents` that the corpus has so far."""
        return pa.table({name: self.column(name) for name in self.block.columns if not is_feature(name)})

    @cached_property
    def is_stored(self) -> NDArray[np.bool_]:
        """The rows that come from stored results, as in a refit."""
        return as_mask(self.feature("is stored"))

    @cached_property
    def cleaned(self) -> pa.StringArray:
        return to_cleaned(self.column(CLEANED), self.column("text"))

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The rows that count in models and statistics."""
        return ~as_mask(self.column("is_duplicate")) | (self.workspace.settings.duplicates == "count")

    @cached_property
    def keys(self) -> Hashes:
        """A hash of each cleaned text."""
        return np.asarray(self.feature("key"))

    @cached_property
    def tokens(self) -> Tokens:
        """The cleaned texts split at white space, with their case and punctuation."""
        return to_tokens(self.feature("tokens"))

    @cached_property
    def words(self) -> Words:
        return to_words(self.feature, self.workspace.settings)

    @property
    def follows_gap(self) -> NDArray[np.bool_]:
        """Along the ids of `words`: whether a dropped word, such as "6" or "a", came just before."""
        return as_mask(self.feature("gaps").flatten())

    @cached_property
    def is_english(self) -> NDArray[np.bool_]:
        """The rows to which English word lists and models apply."""
        return as_mask(pc.equal(self.column("language"), ENGLISH))
