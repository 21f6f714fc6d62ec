"""The biggest stories of a selection, and the timeline of one."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from mining.algorithms.developments import developments
from mining.errors import InputError
from mining.queries.limits import most_rows
from mining.selection import Selection, StoredTable
from mining.selection.segments import require_table
from mining.selection.stories import rows_of_stories, selected_stories
from mining.store.commits import Snapshot

_STORIES, _HEADLINES = 20, 12
_TIMELINE = ("date", "text", "outlet", "link", "source", "row")


def biggest(snapshot: Snapshot, selection: Selection, limit: object) -> pa.Table:
    """Rows of `stories`. With a selection, those with the most rows in it, which are counted as `selected_rows`."""
    require_table(snapshot, "stories")
    stories, most = (
        snapshot.table("stories").drop_columns("daily_rows"),
        most_rows(_STORIES if limit is None else limit),
    )
    if selection:
        ids = np.asarray(stories["story"])
        counts = np.zeros(ids.max(initial=0) + 1, np.int64)
        for found in selected_stories(snapshot, selection):
            counts += np.bincount(found, minlength=len(counts))
        stories = stories.append_column("selected_rows", pa.array(counts[ids])).filter(counts[ids] > 0)
        stories = stories.sort_by([("selected_rows", "descending")])
    return stories[:most]


def timeline(snapshot: Snapshot, story: int, selection: Selection, limit: object) -> tuple[pa.Table, pa.Table]:
    """The story's row of `stories`, and those of its selected headlines that each add something new."""
    require_table(snapshot, "stories")
    most = most_rows(_HEADLINES if limit is None else limit)
    own = Selection(stories=(story,)).within(StoredTable(snapshot, "stories")).read()
    if selection.stories not in (None, (story,)):
        raise InputError(f"A timeline is of one story, here {story}. Leave out --story.")
    rows = developments(rows_of_stories(snapshot, [story], selection), StoredTable(snapshot).settings, most)
    absent = pa.nulls(len(rows), pa.string())
    return own, pa.table({name: rows[name] if name in rows.column_names else absent for name in _TIMELINE})
