"""The three passes over the windows. A task takes a batch of them, and needs no other task of its pass."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.stories import ledgers
from mining.analyses.stories.chaining import Running, as_days, attach
from mining.analyses.stories.grouping import by_day, evidence_of, find_groups
from mining.analyses.stories.lexicon import read_words
from mining.analyses.stories.profiles import Profiles, leading_names, sum_rows
from mining.analyses.stories.titles import describe
from mining.analyses.stories.totals import totals_of
from mining.analyses.stories.weighing import WindowTerms, count_new, weigh, weighted
from mining.analyses.stories.windows import WeekCalendar, Window
from mining.analyses.stories.wordings import Wordings
from mining.corpus.workspace import Workspace
from mining.engine.storage import Keep
from mining.store.ledger import FileRows, Ledger, slice_keys

_OF_A_MEMBER = ["key", "text_key", "source", "row", "position", "date", "outlet", "is_duplicate", "tone"]


@dataclass(frozen=True)
class WindowBatch:
    number: int
    windows: list[Window]

    def wordings(self, rows: pa.Table, lexicon: pa.Table) -> Iterator[tuple[Window, Wordings]]:
        return ((window, Wordings.of(slice_keys(rows, window.key, window.key), lexicon)) for window in self.windows)


@dataclass(frozen=True)
class Placed:
    """What the last pass made of a batch."""

    members: FileRows
    placed: FileRows
    totals: FileRows
    descriptions: pa.Table  # a title and terms for each story in each window that gave it rows


def count_terms(
    item: tuple[WindowBatch, tuple[list[pa.Table], ...]],
    keep: Keep,
    workspace: Workspace,
    earlier: WeekCalendar,
    placed: Ledger,
) -> FileRows:
    """Keep the rows, each with its words and the `story` that its text is already in, and their lexicon."""
    batch, pieces = item
    rows = pa.concat_tables(piece for piece in chain.from_iterable(pieces) if len(piece))
    rows = rows.sort_by("key").combine_chunks()
    words, lexicon = read_words(rows["cleaned"].chunk(0), rows["language"].chunk(0), workspace.settings)
    stories = np.full(len(rows), -1, np.int32)
    for window, entries in ledgers.by_window(placed, batch.windows).items():
        own = np.flatnonzero(np.asarray(rows["key"]) == window.key)
        stories[own] = entries["story"].take(pc.index_in(rows["text_key"].take(own), entries["text_key"])).fill_null(-1)
    rows = pa.table({name: table[name] for table in (rows, words) for name in table.column_names} | {"story": stories})
    keep(rows.drop_columns(["cleaned", "language"]))
    keep(lexicon)
    counts = [
        ledgers.keyed(window, count_new(wordings, earlier.size(window)))
        for window, wordings in batch.wordings(rows, lexicon)
    ]
    return workspace.write_part(ledgers.TERMS, batch.number, pa.concat_tables(counts))


def group(item: tuple[WindowBatch, pa.Table, pa.Table, Ledger], keep: Keep, calendar: WeekCalendar) -> list[pa.Table]:
    """Each window's groups, as `link` takes them. Keep each wording's `group`, and each term's `weight` and `surge`."""
    batch, rows, lexicon, terms = item
    entries = ledgers.by_window(terms, chain.from_iterable(map(calendar.usual_for, batch.windows)))
    counts = {window: WindowTerms.from_entries(each) for window, each in entries.items()}
    found, of_wordings, of_terms = [], [], []
    for window, wordings in batch.wordings(rows, lexicon):
        weights = weigh(wordings, [counts[other] for other in calendar.usual_for(window)])
        groups = find_groups(wordings, weights)
        days = by_day(groups, wordings.days)
        news = weights.news_in(weights.of(wordings.uses))
        profiles = Profiles(sum_rows(news, groups, len(days)), wordings.terms)
        free = np.bincount(groups[(groups >= 0) & (wordings.stories < 0)], minlength=len(days))
        is_named = leading_names(profiles.weights, wordings.may_be_name).sum(axis=1) > 0
        evidence = evidence_of(groups, news, weights)
        columns = {"days": as_days(days), "free": free, "is_named": is_named, "evidence": evidence}
        found.append(pa.table(columns | profiles.as_columns()))
        of_wordings.append(ledgers.keyed(window, pa.table({"group": groups})))
        of_terms.append(ledgers.keyed(window, pa.table({"weight": weights.weights, "surge": weights.surges})))
    keep(pa.concat_tables(of_wordings))
    keep(pa.concat_tables(of_terms))
    return found


def place(
    item: tuple[WindowBatch, pa.Table, pa.Table, pa.Table, pa.Table, list[NDArray[np.int32]]],
    workspace: Workspace,
    calendar: WeekCalendar,
    earlier: WeekCalendar,
    all_chapters: Ledger,
) -> Placed:
    """Give rows their stories: that of their group, or else one that they match. A row never leaves its story."""
    batch, rows, lexicon, groups, weights, stories_of_groups = item
    chapters = ledgers.read_chapters(all_chapters, chain.from_iterable(map(calendar.near, batch.windows)))
    added, descriptions = [], []
    for (window, wordings), story_of_group in zip(batch.wordings(rows, lexicon), stories_of_groups, strict=True):
        own_groups, own_weights = (slice_keys(each, window.key, window.key) for each in (groups, weights))
        words, held = weighted(wordings.uses, np.asarray(own_weights["weight"])), wordings.stories
        stories = np.where(held >= 0, held, np.append(story_of_group, -1)[np.asarray(own_groups["group"])])
        lone, running = np.flatnonzero((stories < 0) & ~wordings.is_daily), Running.near(window, calendar, chapters)
        stories[lone] = attach(Profiles(words[lone], wordings.terms), wordings.days[lone], window, running)

        is_listed = (np.arange(len(wordings.rows)) < earlier.size(window)) & (np.asarray(wordings.rows["story"]) >= 0)
        places = np.flatnonzero((stories[wordings.of_row] >= 0) & ~is_listed)
        joining = stories[wordings.of_row[places]].astype(np.int32)
        added.append(wordings.rows.select(_OF_A_MEMBER).take(places).append_column("story", pa.array(joining)))
        described = describe(wordings, words, np.asarray(own_weights["surge"]), stories, np.unique(joining))
        descriptions.append(ledgers.keyed(window, described))
    members = pa.concat_tables(added)

    def write(name: str, table: pa.Table) -> FileRows:
        return workspace.write_part(name, batch.number, table) if len(table) else {}

    return Placed(
        write("story_members", members.select(["source", "row", "story", "position"])),
        write(ledgers.PLACED, members.select(["key", "text_key", "story"])),
        write(ledgers.TOTALS, totals_of(members, workspace.settings)),
        pa.concat_tables(descriptions),
    )
