"""Group the headlines of each week, link the groups into stories, and give each row its story."""

from __future__ import annotations

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.totals import sum_by
from mining.analyses.stories import ledgers, tasks
from mining.analyses.stories.chaining import CHAPTERS, Chapters, Running, link
from mining.analyses.stories.gathering import count_weeks, gather
from mining.analyses.stories.numbering import inherited_ids
from mining.analyses.stories.totals import STORIES, renewed, summarise
from mining.analyses.stories.windows import WeekCalendar, Window
from mining.engine.lazy import together
from mining.steps import Corpus, Journal, Partition, Steps, Tables, all_parts
from mining.store.commits import Snapshot
from mining.store.ledger import Ledger

_MEMBERS = pa.schema({"source": pa.string(), "row": pa.int64(), "story": pa.int32(), "position": pa.int64()})
_STORIES_A_TASK = 5_000

StoriesOfGroups = dict[Window, NDArray[np.int32]]


class Stories(Steps):
    """The tally counts the rows of each week. An update works on the windows that have grown, and on no others."""

    task_imports = ("nltk",)

    def tally(self, partition: Partition) -> Tables:
        counts = count_weeks(partition)
        return {"weeks": pa.table([pa.array(each, pa.int64()) for each in (counts, counts.values())], ["week", "rows"])}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {"weeks": sum_by((tally["weeks"] for tally in tallies), ["week"])}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        history, workspace = journal.history, corpus.workspace
        placed = _place_rows(corpus, journal, WeekCalendar.of(tally["weeks"]), _calendar_of(history))
        members = (history.parts("story_members") if history else {}) | all_parts(each.members for each in placed)
        journal.tables["story_members"] = members or workspace.write_part("story_members", 0, _MEMBERS.empty_table())
        stories = history.table("stories").cast(STORIES) if history else STORIES.empty_table()
        changed = _summarise(corpus, journal, placed)
        journal.extend_ledger(ledgers.PLACED, (each.placed for each in placed))
        journal.extend_ledger(ledgers.TOTALS, (each.totals for each in placed))
        if history:
            new = pc.is_in(changed["story"], stories["story"]).combine_chunks().false_count
            journal.notices.append(f"Stories: {new:,} new, and {len(changed) - new:,} that grew.")
        return {"stories": renewed(stories, changed)}


def _place_rows(corpus: Corpus, journal: Journal, calendar: WeekCalendar, earlier: WeekCalendar) -> list[tasks.Placed]:
    workspace, runs = corpus.workspace, calendar.in_batches(calendar.grown_since(earlier))
    batches = [tasks.WindowBatch(number, windows) for number, windows in enumerate(runs)]
    items = list(map(together, batches, gather(corpus, journal, earlier, runs) if runs else []))
    # Whatever an update does, even a refit that it starts itself, the published stories stand.
    standing = journal.previous if workspace.command == "update" else None
    stored_terms, placed = journal.ledger(ledgers.TERMS), ledgers.stored_in(standing, ledgers.PLACED, journal.out)
    read = corpus.storage.keep(tasks.count_terms, items, workspace, earlier, placed, label="count terms by week")
    journal.extend_ledger(ledgers.TERMS, (parts for parts, _ in read))

    # A task opens only the files that it needs, or requests to the store would grow with the square of the corpus.
    files = {window: parts for batch, (parts, _) in zip(batches, read, strict=True) for window in batch.windows}
    items = []
    for batch, (_, tables) in zip(batches, read, strict=True):
        usual = all_parts(files.get(other, {}) for window in batch.windows for other in calendar.usual_for(window))
        items.append(together(batch, *tables, Ledger(journal.out, stored_terms.parts | usual)))
    grouped = corpus.storage.keep(tasks.group, items, calendar, label="group headlines")

    groups = zip(chain.from_iterable(runs), chain.from_iterable(found for found, _ in grouped), strict=True)
    stories = _link_all(dict(groups), calendar, standing, corpus, journal)
    items = [
        together(batch, *rows, *kept, [stories[window] for window in batch.windows])
        for batch, (_, rows), (_, kept) in zip(batches, read, grouped, strict=True)
    ]
    chapters = journal.ledger(ledgers.CHAPTERS)
    return corpus.engine.map(tasks.place, items, workspace, calendar, earlier, chapters, label="place headlines")


def _link_all(
    groups: dict[Window, pa.Table], calendar: WeekCalendar, standing: Snapshot | None, corpus: Corpus, journal: Journal
) -> StoriesOfGroups:
    """Go through the windows in order of time, and add their chapters to the ledger."""
    ledger = ledgers.stored_in(standing, ledgers.CHAPTERS, journal.out)
    known = ledgers.read_chapters(ledger, chain.from_iterable(map(calendar.near, groups)))
    last_id, stories = _last_id(standing), {}
    for window, found in groups.items():
        running, is_open = Running.near(window, calendar, known), window == calendar.open_window
        stories[window], new = link(window, found, running, last_id, is_open)
        known[window] = ledgers.latest(pa.concat_tables([known.get(window, CHAPTERS.empty_table()), new]))
        last_id = int(stories[window].max(initial=last_id))

    written = {window: known[window] for window in groups}
    if not standing and journal.previous and (last_old_id := _last_id(journal.previous)):
        ids = _inherit(written, last_id, journal.previous)
        stories = {window: np.where(each > 0, ids[each], each) for window, each in stories.items()}
        for window, each in written.items():
            written[window] = each.set_column(1, "story", pa.array(ids[np.asarray(each["story"])]))
        last_id = int(ids.max(initial=last_old_id))
    journal.findings["stories"] = {"last_id": last_id}
    if chapters := pa.concat_tables([CHAPTERS.empty_table(), *written.values()]):
        journal.extend_ledger(ledgers.CHAPTERS, [corpus.workspace.write_part(ledgers.CHAPTERS, 0, chapters)])
    return stories


def _inherit(found: Chapters, count: int, previous: Snapshot) -> NDArray[np.int32]:
    calendar, ledger = _calendar_of(previous), ledgers.stored_in(previous, ledgers.CHAPTERS, previous.out)
    old = ledgers.read_chapters(ledger, calendar.grown_since(WeekCalendar.of(None)))
    return inherited_ids(found, count, old, calendar, _last_id(previous))


def _summarise(corpus: Corpus, journal: Journal, placed: list[tasks.Placed]) -> pa.Table:
    """Rows of `stories` for those that have gained rows."""
    shares: dict[int, list[tuple[pa.Table, dict[str, int]]]] = {}
    for each in placed:
        numbers = np.asarray(each.descriptions["story"]) // _STORIES_A_TASK
        for number in np.unique(numbers).tolist():
            shares.setdefault(number, []).append((each.descriptions.filter(numbers == number), each.totals))
    stored = journal.ledger(ledgers.TOTALS).parts
    items = [
        together(pa.concat_tables(tables), Ledger(journal.out, stored | all_parts(files)))
        for tables, files in (zip(*share, strict=True) for share in shares.values())
    ]
    return pa.concat_tables([STORIES.empty_table(), *corpus.engine.map(summarise, items, label="sum up stories")])


def _calendar_of(snapshot: Snapshot | None) -> WeekCalendar:
    return WeekCalendar.of(snapshot.tally("stories").get("weeks") if snapshot else None)


def _last_id(snapshot: Snapshot | None) -> int:
    """The highest id that was ever given. It is not used again, even if its story has gone."""
    return int(snapshot.manifest.findings.get("stories", {}).get("last_id", 0)) if snapshot else 0
