"""From the groups of each window to stories, which run across windows.

A chapter is what one window holds of a story. Linking works on groups and chapters alone, which are few and small.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.analyses.stories.grouping import FEWEST_WORDINGS, breaks_out
from mining.analyses.stories.profiles import TERMS_KEPT, Profiles, best_of_each, heaviest, similar_pairs, sum_rows, unit
from mining.analyses.stories.windows import Calendar, Window

_LEAST_LINK = 0.25  # the cosine of a group with the story that it continues
_FADE_A_WEEK = 0.5  # of a chapter's weight in its story's profile
_FADE_IN_A_GAP = 0.85  # of a match, for each week in which the story had no chapter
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

    @classmethod
    def near(cls, window: Window, calendar: Calendar, chapters: Chapters) -> Running:
        distances = {other: weeks for other, weeks in calendar.near(window).items() if other in chapters}
        table = pa.concat_tables([CHAPTERS.empty_table(), *(chapters[other] for other in distances)])
        sizes = [len(chapters[other]) for other in distances]
        gaps = np.repeat(np.array(list(distances.values()), np.int64), sizes)
        mondays = np.repeat(np.array([other.monday - window.monday for other in distances], np.int64), sizes)
        ids, stories = np.unique(np.asarray(table["story"]), return_inverse=True)
        parts, days = Profiles.from_table(table), days_in(table)
        nearness = np.exp(-abs(mondays[:, None, None] + np.arange(7)[:, None] - np.arange(7)) / _PACE_DAYS) / (
            2 * _PACE_DAYS
        )
        return cls(
            ids,
            Profiles(sum_rows(parts.weights, stories, len(ids), _FADE_A_WEEK**gaps), parts.terms),
            _reduce(np.minimum, np.asarray(table["began"]), stories),
            _reduce(np.maximum, np.asarray(table["busiest"]), stories),
            _reduce(np.minimum, gaps, stories),
            _reduce(np.add, days.sum(axis=1), stories),
            sum_rows(np.einsum("cd,cde->ce", days, nearness), stories, len(ids)),
        )


def link(window: Window, groups: pa.Table, running: Running, last_id: int) -> tuple[NDArray[np.int32], pa.Table]:
    """Each group's story, or -1, and the window's chapters. New stories are numbered after `last_id`.

    `groups` has the `days`, `terms` and `weights` of each, and how many of its wordings are `free` of any story.
    """
    days, profiles = days_in(groups), Profiles.from_table(groups)
    starts = (days > 0).argmax(axis=1)
    openings = np.take_along_axis(days, np.minimum(starts[:, None] + [0, 1], 6), axis=1).max(axis=1, initial=0)
    starts += window.monday

    pairs = similar_pairs(*profiles.alongside(running.profiles), _LEAST_LINK)
    group, story = pairs.row, pairs.col
    scores = pairs.data * _FADE_IN_A_GAP ** np.maximum(running.gaps[story] - 1, 0)
    # A story that breaks at a weekend is loud only on Monday.
    is_new_event = breaks_out(openings[group], running.busiest[story]) & (
        running.began[story] < starts[group] - 1 - (starts[group] == window.monday)
    )
    # A late file can bring what came before a story that broke out.
    ends = window.monday + 6 - (days[:, ::-1] > 0).argmax(axis=1)
    is_prelude = (ends[group] < running.began[story] - 1) & breaks_out(
        running.busiest[story], days.max(axis=1, initial=0)[group]
    )
    is_close = (scores > _LEAST_LINK) & ~is_new_event & ~is_prelude
    best = best_of_each(group[is_close], story[is_close], scores[is_close], len(groups))

    ids = np.append(running.ids, -1)[best].astype(np.int32)
    new = np.flatnonzero((best < 0) & (np.asarray(groups["free"]) >= FEWEST_WORDINGS))
    ids[new[np.argsort(starts[new], kind="stable")]] = last_id + 1 + np.arange(len(new))

    began = np.minimum(starts, np.append(running.began, np.iinfo(np.int64).max)[best])
    linked = ids >= 0
    stories, places = np.unique(ids[linked], return_inverse=True)
    chapter_of = np.where(linked, stories.searchsorted(ids), -1)
    totals = sum_rows(days, chapter_of, len(stories)).astype(np.int64)
    busiest = _reduce(np.maximum, np.append(running.busiest, 0)[best][linked], places)
    chapters = {
        "key": np.full(len(stories), window.key, np.uint64),
        "story": stories,
        "began": _reduce(np.minimum, began[linked], places),
        "busiest": np.maximum(busiest, totals.max(axis=1, initial=0)),
        "days": as_days(totals),
        **Profiles(sum_rows(profiles.weights, chapter_of, len(stories)), profiles.terms).as_columns(),
    }
    return ids, pa.table(chapters, CHAPTERS)


def attach(wordings: Profiles, days: NDArray[np.int64], window: Window, running: Running) -> NDArray[np.int32]:
    """The story that each of these lone wordings belongs to, or -1. A busy story needs less of a match.

    They do not change its profile, so a loose match cannot lead a story astray.
    """
    large = np.flatnonzero(running.wordings >= _FEWEST_TO_ATTRACT)
    profiles = Profiles(unit(heaviest(running.profiles.weights[large], 2 * TERMS_KEPT)), running.profiles.terms)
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
