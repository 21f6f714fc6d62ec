"""Keeping ids through `--refit` and `forget`, which find every story afresh."""

from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.analyses.stories.chaining import Chapters, days_in
from mining.analyses.stories.profiles import Profiles, best_of_each, similar_pairs
from mining.analyses.stories.windows import WeekCalendar

_SAME_CHAPTER = 0.5  # cosine


def inherited_ids(
    found: Chapters, count: int, old: Chapters, calendar: WeekCalendar, last_id: int
) -> NDArray[np.int32]:
    """The id to publish for each of the stories found, which are numbered from 1 to `count`; index 0 is unused.

    An old id goes to the story that has most of its chapters again. Other stories get ids that were never used.
    `calendar` is that of the old chapters.
    """
    shared: Counter[tuple[int, int]] = Counter()
    matched: Counter[tuple[int, int]] = Counter()
    for window, chapters in found.items():
        same_week = [old[other] for other in calendar.near(window) if other.week == window.week and other in old]
        if same_week:
            before = pa.concat_tables(same_week)
            pairs = similar_pairs(*Profiles.from_table(before).alongside(Profiles.from_table(chapters)), _SAME_CHAPTER)
            heirs = best_of_each(pairs.row, pairs.col, pairs.data, len(before))
            (old_ids, old_sizes), (new_ids, new_sizes) = _sizes(before), _sizes(chapters)
            for chapter in np.flatnonzero(heirs >= 0):
                pair = old_ids[chapter], new_ids[heirs[chapter]]
                matched[pair] += old_sizes[chapter]
                shared[pair] += min(old_sizes[chapter], new_sizes[heirs[chapter]])

    in_all: Counter[int] = Counter()
    for (story, _), size in matched.items():
        in_all[story] += size
    ids, taken = np.zeros(count + 1, np.int32), set()
    for (story, heir), _ in shared.most_common():
        if not ids[heir] and story not in taken and 2 * matched[story, heir] >= in_all[story]:
            ids[heir] = story
            taken.add(story)
    new = np.flatnonzero(ids[1:] == 0) + 1
    ids[new] = last_id + 1 + np.arange(len(new))
    return ids


def _sizes(chapters: pa.Table) -> tuple[list[int], list[int]]:
    return chapters["story"].to_pylist(), days_in(chapters).sum(axis=1).tolist()
