"""The stories that began or grew among the covered rows, and other groups of headlines when those are few."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

import numpy as np

from mining.algorithms.linkage import average_linkage
from mining.brief.covered import Covered, Positions
from mining.brief.items import READ_OF_EACH, Item, outlets_of, reach
from mining.brief.likeness import Likeness
from mining.selection.conditions import InStories
from mining.text.strings import Mask

_MOST_OF_A_KIND = 5
_FULL = 6  # with fewer stories than this, other groups are added
_CANDIDATES = 40
_ROWS_OF_A_STORY = 3  # the stories analysis needs so many
_COMPARED = 10_000  # the newest covered rows
_ALIKE = 0.25  # a mean cosine
_KNOWS_THE_USUAL = 1 / 3  # covered rows for each earlier one; with more, common words seem to surge
_STALE = timedelta(days=7)


@dataclass(frozen=True)
class StoryNews:
    lead: list[Item]  # a running story that outweighs every new one
    new: list[Item]
    growing: list[Item]
    alike: list[Item]  # groups that are no stored story
    untold: Positions  # the newest other rows, less the routine ones


class _Gain(NamedTuple):
    story: int
    positions: Positions  # of its covered rows
    earlier_rows: int

    @property
    def is_new(self) -> bool:
        return self.earlier_rows < _ROWS_OF_A_STORY


def stories_in(covered: Covered, last_date: date | None) -> StoryNews:
    gains, newest = _largest_gains(covered), np.flatnonzero(covered.is_covered)[-_COMPARED:]
    likeness = Likeness.of(covered, np.concatenate([newest, *(gain.positions[-READ_OF_EACH:] for gain in gains)]))
    weighed = [(weight, gain) for gain in gains if (weight := _weight(gain, likeness, last_date))]
    ranked = [gain for _, gain in sorted(weighed, key=lambda each: each[0], reverse=True)]
    leads = int(any(gain.is_new for gain in ranked) and not ranked[0].is_new)
    new, growing = ([gain for gain in ranked[leads:] if gain.is_new == kind] for kind in (True, False))
    chosen = ranked[:leads], new[:_MOST_OF_A_KIND], growing[:_MOST_OF_A_KIND]

    told = [gain.positions for kind in chosen for gain in kind]
    others = likeness.news_among(np.setdiff1d(newest, np.concatenate([newest[:0], *(g.positions for g in ranked)])))
    groups = _groups(others, likeness, _FULL - len(told))
    lead, new_items, growing_items = ([_item(gain, likeness, covered) for gain in kind] for kind in chosen)
    alike = [Item.of(likeness.rows.take(group), covered.table.settings) for group in groups]
    untold = np.asarray(likeness.rows["position"])[np.setdiff1d(others, np.concatenate([others[:0], *groups]))]
    return StoryNews(lead, new_items, growing_items, alike, untold)


def _largest_gains(covered: Covered) -> list[_Gain]:
    if "stories" not in covered.snapshot.manifest.tables:
        return []
    members = InStories.of(covered.snapshot)
    is_covered, size = covered.is_covered[members.positions], members.stories.max(initial=0) + 1
    positions, stories = members.positions[is_covered], members.stories[is_covered]
    gained = np.bincount(stories, minlength=size)
    earlier = np.bincount(members.stories[covered.is_earlier[members.positions]], minlength=size)
    largest = np.argsort(-gained, kind="stable")[: np.count_nonzero(gained > 1)]
    is_new = earlier[largest] < _ROWS_OF_A_STORY
    chosen = np.concatenate([largest[is_new][:_CANDIDATES], largest[~is_new][:_CANDIDATES]])
    return [_Gain(story, positions[stories == story], int(earlier[story])) for story in chosen.tolist()]


def _weight(gain: _Gain, likeness: Likeness, last_date: date | None) -> tuple[bool, float] | None:
    """None if most of its headlines do not belong together. A new feed's old articles come after today's."""
    read = gain.positions[-READ_OF_EACH:]
    news = likeness.news_among(read)
    if 2 * len(core := likeness.core(news)) < len(read) or reach(likeness.rows.take(core)) < 2:
        return None
    rows = likeness.rows.take(news)
    latest = max(filter(None, rows["date"].to_pylist()), default=None)
    return not (latest and last_date and last_date - latest > _STALE), reach(rows) * len(gain.positions) / len(read)


def _item(gain: _Gain, likeness: Likeness, covered: Covered) -> Item:
    core = likeness.rows.take(likeness.core(likeness.news_among(gain.positions[-READ_OF_EACH:])))
    outlets = outlets_of(covered.read(gain.positions, ("outlet",)))
    counts = {"rows": len(gain.positions), "earlier_rows": gain.earlier_rows}
    return Item.of(core, covered.table.settings, 2, story=gain.story, outlets=outlets, **counts)


def _groups(places: Positions, likeness: Likeness, most: int) -> list[Positions]:
    if most < 1 or not len(places):
        return []
    numbers = average_linkage(likeness.vectors[places], np.empty((len(places), 0), np.float32), _ALIKE)
    sizes = np.bincount(numbers)
    groups = (places[numbers == each] for each in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)])
    events = _joined(islice(filter(likeness.is_unusual, groups), _CANDIDATES), places, likeness)

    def weight(group: Positions) -> tuple[int, float]:
        return reach(likeness.rows.take(group)), float(np.linalg.norm(likeness.vectors[group].mean(axis=0)))

    return [group for group in sorted(events, key=weight, reverse=True) if weight(group)[0] > 1][:most]


def _joined(groups: Iterable[Positions], places: Positions, likeness: Likeness) -> list[Positions]:
    """A big event is told in many wordings. A group joins the first whose surging terms are a quarter of its own."""
    surges = likeness.surges(places) & (likeness.volume <= _KNOWS_THE_USUAL)
    events: list[tuple[Mask, list[Positions]]] = []
    for group in groups:
        shared = likeness.shared(group)
        if parts := next((parts for marks, parts in events if 4 * (marks & shared).sum() >= shared.sum()), None):
            parts.append(group)
        else:
            events.append((shared & surges, [group]))
    return [np.concatenate(parts) for _, parts in events]
