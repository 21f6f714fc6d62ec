"""What stories keep between runs. An update reads only the entries near its own rows, and adds to them."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from mining.analyses.stories.chaining import Chapters
from mining.analyses.stories.windows import Window
from mining.steps import LASTING
from mining.store.commits import Snapshot
from mining.store.folder import Folder
from mining.store.ledger import Ledger, slice_keys

TERMS = "ledgers/story_terms"  # by window: additions to its `WindowTerms`
CHAPTERS = f"{LASTING}/story_chapters"  # by window; a later entry for the same story replaces an earlier one
PLACED = f"{LASTING}/story_texts"  # by window: the `text_key` and `story` of each row that has one
TOTALS = "ledgers/story_totals"  # by story: additions to its totals, for each window, date and outlet


def stored_in(snapshot: Snapshot | None, name: str, out: Folder) -> Ledger:
    return Ledger(out, snapshot.ledger(name) if snapshot else {})


def by_window(ledger: Ledger, windows: Iterable[Window]) -> dict[Window, pa.Table]:
    """The entries of those windows that have any, the oldest first."""
    wanted = sorted(set(windows))
    tables = ledger.lookup(np.array([window.key for window in wanted], np.uint64))
    found = {window: [slice_keys(table, window.key, window.key) for table in tables] for window in wanted}
    return {window: pa.concat_tables(pieces) for window, pieces in found.items() if any(map(len, pieces))}


def read_chapters(ledger: Ledger, windows: Iterable[Window]) -> Chapters:
    return {window: latest(entries) for window, entries in by_window(ledger, windows).items()}


def latest(chapters: pa.Table) -> pa.Table:
    """Each story's last entry."""
    return chapters.take(len(chapters) - 1 - np.unique(np.asarray(chapters["story"])[::-1], return_index=True)[1])


def keyed(window: Window, entries: pa.Table) -> pa.Table:
    return entries.add_column(0, "key", pa.array(np.full(len(entries), window.key, np.uint64)))
