"""From the groups of each window to stories, which run across windows.

A chapter is what one window holds of a story. Linking works on groups and chapters alone, which are few and small.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.kmeans.centres import unit_rows
from mining.analyses.stories.grouping import FEWEST_WORDINGS, TO_BEGIN, TO_GO_ON, breaks_out
from mining.analyses.stories.profiles import TERMS_KEPT, Profiles, best_of_each, heaviest, similar_pairs, sum_rows
from mining.analyses.stories.weighing import between, crowding_of
from mining.analyses.stories.windows import WeekCalendar, Window

_LEAST_LINK = 0.25  # the cosine of a group with the story that it continues
_FADE_A_WEEK = 0.5  # of a chapter's weight in its story's profile
# What is left of a match after a week with no chapter. In a thin corpus a story can go on unseen; not in a crowded one.
_FADE_IN_A_GAP = (0.85, 0.7)
_LEAST_ATTACHMENT = 0.2
_FEWEST_TO_ATTRACT = 5
_PACE_DAYS = 3

CHAPTERS = pa.schema(
    {
        "key": pa.uint64(),  # of the window
        "story": pa.int32(),
        "began": pa.int64(),  # the story's first day, as far as was known
        "busiest": pa.int64(),  # the most wordings that it had had in a day
        "days": pa.list_(pa.int64()),  # its wordings on each day of the week
        "terms": pa.list_(pa.uint64()),
        "weights": pa.list_(pa.float32()),
    }
)
Chapters = dict[Window, pa.Table]


@dataclass(frozen=True)
class Running:
    """The stories that have chapters near a window."""

    ids: NDArray[np.int32]  # ascending
    profiles: Profiles
    began: NDArray[np.int64]
    busiest: NDArray[np.int64]
    gaps: NDArray[np.int64]  # weeks to the nearest chapter
    wordings: NDArray[np.int64]
    pace: NDArray[np.float32]  # wordings a day, around each day of the window's week
    crowding: float  # of the largest of those windows

    @classmethod
    def near(cls, window: Window, calendar: WeekCalendar, chapters: Chapters) -> Running:
        distances = {other: weeks for other, weeks in calendar.near(window).items() if other in chapters}
        table = pa.concat_tables([CHAPTERS.empty_table(), *(chapters[other] for other in distances)])
        sizes = [len(chapters[other]) for other in distances]
        gaps = np.repeat(np.array(list(distances.values()), np.int64), sizes)
        mondays = np.repeat(np.array([other.monday - window.monday for other in distances], np.int64), sizes)
        ids, stories = np.unique(np.asarray(table["story"]), return_inverse=True)
        parts, days = Profiles.from_table(table), days_in(table)
        days_apart = abs(mondays[:, None, None] + np.arange(7)[:, None] - np.arange(7))
        nearness = np.exp(-days_apart / _PACE_DAYS) / (2 * _PACE_DAYS)
        return cls(
            ids,
            Profiles(sum_rows(parts.weights, stories, len(ids), _FADE_A_WEEK**gaps), parts.terms),
            _reduce(np.minimum, np.asarray(table["began"]), stories),
            _reduce(np.maximum, np.asarray(table["busiest"]), stories),
            _reduce(np.minimum, gaps, stories),
            _reduce(np.add, days.sum(axis=1), stories),
            sum_rows(np.einsum("cd,cde->ce", days, nearness), stories, len(ids)),
            crowding_of(max(map(calendar.size, distances), default=0)),
        )


def link(
    window: Window, groups: pa.Table, running: Running, last_id: int, is_open: bool
) -> tuple[NDArray[np.int32], pa.Table]:
    """Each group's story, or -1, and the window's chapters. New stories are numbered after `last_id`.

    `groups` has the `days`, `terms`, `weights` and `evidence` of each, whether it `is_named`, and how many
    wordings are `free` of any story.
    """
    days, profiles, evidence = days_in(groups), Profiles.from_table(groups), np.asarray(groups["evidence"])
    best, starts = _continued(window, groups, profiles, running), window.monday + (days > 0).argmax(axis=1)

    def of_story(values: NDArray[Any], if_new: Any) -> NDArray[Any]:
        return np.append(values, if_new)[best]

    ids = of_story(running.ids, -1).astype(np.int32)
    # A story cannot be taken back, so a doubtful one waits until its week is over.
    needed = TO_GO_ON if is_open else TO_BEGIN
    new = np.flatnonzero((best < 0) & (evidence >= needed) & (np.asarray(groups["free"]) >= FEWEST_WORDINGS))
    ids[new[np.argsort(starts[new], kind="stable")]] = last_id + 1 + np.arange(len(new))

    counts = (ids >= 0) & ((of_story(running.gaps, 0) == 0) | (evidence >= TO_GO_ON))
    stories, places = np.unique(ids[counts], return_inverse=True)
    chapter_of = np.where(counts, stories.searchsorted(ids), -1)
    totals = sum_rows(days, chapter_of, len(stories)).astype(np.int64)
    began = np.minimum(starts, of_story(running.began, np.iinfo(np.int64).max))
    busiest = _reduce(np.maximum, of_story(running.busiest, 0)[counts], places)
    chapters = {
        "key": np.full(len(stories), window.key, np.uint64),
        "story": stories,
        "began": _reduce(np.minimum, began[counts], places),
        "busiest": np.maximum(busiest, totals.max(axis=1)),
        "days": as_days(totals),
        **Profiles(sum_rows(profiles.weights, chapter_of, len(stories)), profiles.terms).as_columns(),
    }
    return ids, pa.table(chapters, CHAPTERS)


def _continued(window: Window, groups: pa.Table, profiles: Profiles, running: Running) -> NDArray[np.intp]:
    """For each group, the place among the running stories of the one that it continues, or -1."""
    pairs = similar_pairs(*profiles.alongside(running.profiles), _LEAST_LINK)
    group, story = pairs.row, pairs.col
    scores = pairs.data * between(_FADE_IN_A_GAP, running.crowding) ** np.maximum(running.gaps[story] - 1, 0)

    counts, began, busiest = days_in(groups)[group], running.began[story] - window.monday, running.busiest[story]
    first, last = (counts > 0).argmax(axis=1), 6 - (counts[:, ::-1] > 0).argmax(axis=1)
    opening = np.take_along_axis(counts, np.minimum(first[:, None] + [0, 1], 6), axis=1).max(axis=1)
    # A story that breaks at a weekend is loud only on Monday.
    is_new_event = breaks_out(opening, busiest) & (began < first - np.where(first == 0, 2, 1))
    # A late file can bring what came before a story that broke out.
    is_prelude = breaks_out(busiest, counts.max(axis=1)) & (last < began - 1)
    # After a quiet week, an ordinary word such as "stimulus" is as likely to be back for another reason.
    has_lapsed = (running.gaps[story] > 1) & ~np.asarray(groups["is_named"])[group]
    is_close = (scores > _LEAST_LINK) & ~is_new_event & ~is_prelude & ~has_lapsed
    return best_of_each(group[is_close], story[is_close], scores[is_close], len(groups))


def attach(wordings: Profiles, days: NDArray[np.int64], window: Window, running: Running) -> NDArray[np.int32]:
    """The story that each of these lone wordings belongs to, or -1. A busy story needs less of a match.

    They do not change its profile, so a loose match cannot lead a story astray.
    """
    large = np.flatnonzero(running.wordings >= _FEWEST_TO_ATTRACT)
    profiles = Profiles(unit_rows(heaviest(running.profiles.weights[large], 2 * TERMS_KEPT)), running.profiles.terms)
    cosines = (wordings.weights @ profiles.over(wordings.terms).T).tocoo()
    wording, story, cosine = (
        each[cosines.data > _LEAST_ATTACHMENT / 2] for each in (cosines.row, large[cosines.col], cosines.data)
    )
    scores = cosine * np.minimum(running.pace[story, days[wording]], 10) ** 0.2
    is_close = (scores > _LEAST_ATTACHMENT) & (window.monday + days[wording] >= running.began[story])
    best = best_of_each(wording[is_close], story[is_close], scores[is_close], len(days))
    return np.append(running.ids, -1)[best].astype(np.int32)


def as_days(counts: NDArray[np.int64]) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(0, counts.size + 1, 7, dtype=np.int32), counts.ravel())


def days_in(table: pa.Table) -> NDArray[np.int64]:
    return np.asarray(table["days"].combine_chunks().flatten()).reshape(-1, 7)


def _reduce(function: np.ufunc, values: NDArray[np.int64], groups: NDArray[np.intp]) -> NDArray[np.int64]:
    order = np.argsort(groups, kind="stable")
    return function.reduceat(values[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))
