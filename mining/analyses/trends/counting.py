"""The ledger of phrase counts, which is ordered by period so that an update reads only the last few."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from mining.algorithms.periods import period_of
from mining.analyses.trends.phrases import PHRASE_MASK, Mentions, first_key
from mining.analyses.trends.significance import BASELINE_PERIODS, CANDIDATES, PhraseCounts, candidates
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.lazy import together
from mining.settings.periods import Unit
from mining.steps import Journal, all_parts
from mining.store.ledger import FileRows, Ledger, slice_keys
from mining.text.hashing import Hashes
from mining.text.ngrams import add_counts, count_keys

LEDGER = "ledgers/bursts"
_ENTRIES_A_FILE = 1_500_000
_PERIODS_A_TASK = (3, 2 * BASELINE_PERIODS)  # each task reads its own baseline, so few pay only where cores are idle


def record_phrases(corpora: list[Corpus], unit: Unit, volume: pa.Table) -> FileRows:
    """Count the phrases of these rows, and write them as files of the ledger. `volume` has their `rows` by `date`."""
    if not len(volume):
        return {}
    # A file starts with each period in which another partition's worth of rows is reached.
    corpus, earlier_rows = corpora[-1], np.cumsum(np.asarray(volume["rows"])) - np.asarray(volume["rows"])
    firsts = np.unique(earlier_rows // corpus.workspace.partition_rows, return_index=True)[1]
    starts = np.unique(first_key(period_of(np.asarray(volume["date"])[firsts], unit))).tolist()
    sent = [each.scatter(partial(_count, unit), starts, label="count phrases") for each in corpora]
    files = [together(number, *pieces) for number, pieces in enumerate(zip(*sent, strict=True))]
    return all_parts(corpus.engine.map(_write, files, corpus.workspace, label="store phrases"))


def affected_periods(periods: Hashes, changed: Hashes) -> Hashes:
    """The changed periods, and those that have one in their baseline."""
    places = periods.searchsorted(changed)[:, None] + np.arange(BASELINE_PERIODS + 1)
    return periods.take(np.unique(places[places < len(periods)]))


def find_candidates(
    corpus: Corpus, journal: Journal, periods: Hashes, wanted: Hashes, new: FileRows
) -> tuple[pa.Table, pa.Table]:
    """Candidates for bursts in the wanted periods: among all their rows, and among those counted in `new` alone."""
    places = periods.searchsorted(wanted)
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    step = int(np.clip(len(wanted) // corpus.engine.cores, *_PERIODS_A_TASK))
    spans = [run[start : start + step] for run in runs for start in range(0, len(run), step)]
    items = [(periods[max(span[0] - BASELINE_PERIODS, 0) : span[0]], periods[span]) for span in spans]
    ledgers = journal.ledger(LEDGER), Ledger(corpus.workspace.out, new)
    found = [pair for pairs in corpus.engine.map(_test, items, *ledgers, label="test phrases") for pair in pairs]
    nothing = CANDIDATES.empty_table()
    overall, among_new = zip((nothing, nothing), *found, strict=True)
    return pa.concat_tables(overall), pa.concat_tables(among_new)


def _count(unit: Unit, partition: Partition) -> pa.Table:
    return count_keys(Mentions.find(partition, unit).keys)


def _write(file: tuple[Any, ...], workspace: Workspace) -> FileRows:
    number, *by_corpus = file
    counts = _add([piece for pieces in by_corpus for piece in pieces if len(piece)])
    return workspace.write_part(LEDGER, number, counts) if len(counts) else {}


def _test(item: tuple[Hashes, Hashes], ledger: Ledger, new: Ledger) -> list[tuple[pa.Table, pa.Table]]:
    earlier, periods = item
    baseline = deque(_read(ledger, earlier), BASELINE_PERIODS)
    found = []
    for counts, new_counts in zip(_read(ledger, periods), _read(new, periods), strict=True):
        found.append((candidates(counts, baseline), candidates(new_counts, baseline)))
        baseline.append(counts)
    return found


def _read(ledger: Ledger, periods: Hashes) -> Iterator[PhraseCounts]:
    """Each period's counts. Many small periods are fetched at once, since they share files and row groups."""
    at_once = max(1, 4 * _ENTRIES_A_FILE * len(periods) // max(ledger.rows, 1))
    for start in range(0, len(periods), at_once):
        batch = periods[start : start + at_once]
        tables = ledger.between(int(batch[0]), int(batch[-1] | PHRASE_MASK))
        for period in batch:
            own = [slice_keys(table, int(period), int(period | PHRASE_MASK)) for table in tables]
            yield PhraseCounts.of_period(_add([table for table in own if len(table)]))


def _add(counts: list[pa.Table]) -> pa.Table:
    return counts[0] if len(counts) == 1 else add_counts(counts)
