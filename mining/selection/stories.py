"""Stored rows, with the story that each is in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.selection import Segment, Selection
from mining.selection.conditions import InStories
from mining.store.commits import Snapshot

_READ = ("source", "row", "date", "text", "bare_text", "language", "outlet", "link")


def rows_of_stories(snapshot: Snapshot, stories: Sequence[int], selection: Selection) -> pa.Table:
    """The selected rows of these stories. Only the files that hold one are read."""
    selected, members = selection.within(snapshot), InStories.of(snapshot, stories)
    columns = [name for name in _READ if selected.table.has(name)]

    def read(segment: Segment) -> pa.Table | None:
        own = members.story_of_each(segment)
        if not (is_wanted := own >= 0).any() or not (is_wanted := is_wanted & selected.mask(segment)).any():
            return None
        return segment.rows(columns, is_wanted).append_column("story", pa.array(own[is_wanted]))

    none = selected.table.schema.empty_table().select(columns).append_column("story", pa.nulls(0, pa.int32()))
    return pa.concat_tables([none, *filter(None, selected.table.map(read))])


def selected_stories(snapshot: Snapshot, selection: Selection) -> Iterator[NDArray[np.int32]]:
    """The story of each selected row that has one, a file at a time."""
    selected, members = selection.within(snapshot), InStories.of(snapshot)
    for stories in selected.table.map(lambda segment: members.story_of_each(segment)[selected.mask(segment)]):
        yield stories[stories >= 0]
