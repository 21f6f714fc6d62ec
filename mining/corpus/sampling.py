"""Random samples of distinct texts, drawn by text hash so that no partitioning changes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.text.hashing import Hashes, chain_each

_MOST_SAMPLED_WORDS = 10_000_000


def sample(corpus: Corpus, size: int, take: Callable[[Partition, NDArray[np.intp]], dict[str, Any]]) -> pa.Table:
    """The columns that `take(partition, rows)` gives, for at most `size` texts in random order.

    There are fewer if their text would fill several partitions.
    """
    share = min(1.0, (size + 6 * size**0.5) / max(corpus.census.distinct, 1))
    share = min(share, _MOST_SAMPLED_WORDS / max(corpus.census.words, 1))
    drawn = pa.concat_tables(corpus.map(_draw, highest_ticket(share), take, label="sample"))
    return drawn.take(np.argsort(np.asarray(drawn["ticket"]), kind="stable")[:size]).drop_columns("ticket")


def tickets_of(partition: Partition) -> Hashes:
    """A uniform draw for each row's text: the texts with the lowest tickets are a random sample."""
    return chain_each(np.full(len(partition), partition.workspace.settings.seed + 1, np.uint64), partition.keys.copy())


def highest_ticket(share: float) -> np.uint64:
    return np.uint64(min(int(share * 2**64), 2**64 - 1))


def _draw(partition: Partition, highest: np.uint64, take: Callable[..., dict[str, Any]]) -> pa.Table:
    tickets = tickets_of(partition)
    rows = np.flatnonzero((tickets <= highest) & ~np.asarray(partition.column("is_duplicate")))
    return pa.table({"ticket": tickets[rows], **take(partition, rows)})
