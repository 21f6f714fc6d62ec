"""The ledger of phrase counts, which is ordered by period so that an update reads only the last few."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mining.analyses.ledgers import all_parts
from mining.analyses.trends.phrases import PHRASE_MASK, Mentions
from mining.analyses.trends.significance import BASELINE_PERIODS, CANDIDATES, PhraseCounts, candidates
from mining.engine.corpus import Corpus
from mining.engine.partition import Partition
from mining.engine.scratch import Scratch
from mining.engine.workspace import Workspace
from mining.settings.trends import Unit
from mining.store.ledger import Ledger, Parts, slice_keys
from mining.text.hashing import Hashes
from mining.text.ngrams import add_counts, count_keys

LEDGER = "ledgers/bursts"
_ENTRIES_A_FILE = 1_500_000
_PERIODS_A_TASK = 2 * BASELINE_PERIODS  # each task reads its own baseline, so fewer would mostly repeat work


@dataclass(frozen=True)
class _Slice:
    """One partition's counts for one period, waiting in scratch."""

    period: int  # as its first key
    size: int
    scratch: Scratch
    name: str
    index: int


def record_phrases(corpora: list[Corpus], unit: Unit) -> Parts:
    """Count the phrases of these rows, and write them as files of the ledger."""
    counted = [slices for corpus in corpora for slices in corpus.map(_count, unit, label="count phrases")]
    files: list[list[_Slice]] = []
    size = _ENTRIES_A_FILE
    for piece in sorted((piece for slices in counted for piece in slices), key=lambda piece: piece.period):
        if size >= _ENTRIES_A_FILE and (not files or files[-1][-1].period != piece.period):
            files.append([])
            size = 0
        files[-1].append(piece)
        size += piece.size
    engine, workspace = corpora[-1].engine, corpora[-1].workspace
    written = engine.map(_write, list(enumerate(files)), workspace, label="store phrases")
    return all_parts(written)


def affected_periods(periods: Hashes, changed: Hashes) -> Hashes:
    """The changed periods, and those that have one in their baseline."""
    places = periods.searchsorted(changed)[:, None] + np.arange(BASELINE_PERIODS + 1)
    return periods.take(np.unique(places[places < len(periods)]))


def find_candidates(corpus: Corpus, periods: Hashes, wanted: Hashes, new: Parts) -> tuple[pa.Table, pa.Table]:
    """Candidates for bursts in the wanted periods: among all their rows, and among those counted in `new` alone."""
    places = periods.searchsorted(wanted)
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    spans = [run[start : start + _PERIODS_A_TASK] for run in runs for start in range(0, len(run), _PERIODS_A_TASK)]
    items = [(periods[max(span[0] - BASELINE_PERIODS, 0) : span[0]], periods[span]) for span in spans]
    ledgers = corpus.ledger(LEDGER), Ledger(corpus.workspace.out, new)
    found = [pair for pairs in corpus.engine.map(_test, items, *ledgers, label="test phrases") for pair in pairs]
    nothing = CANDIDATES.empty_table()
    overall, among_new = zip((nothing, nothing), *found, strict=True)
    return pa.concat_tables(overall), pa.concat_tables(among_new)


def _count(partition: Partition, unit: Unit) -> list[_Slice]:
    counts = count_keys(Mentions.find(partition, unit).keys)
    periods = np.asarray(counts["key"]) & ~PHRASE_MASK
    starts = np.flatnonzero(np.concatenate([periods[:1] > 0, periods[1:] != periods[:-1]]))
    scratch, name = partition.workspace.scratch, f"bursts/{partition.index}"
    scratch.put(name, counts, starts[1:].tolist())
    sizes = np.diff(starts, append=len(counts)).tolist()
    return [_Slice(period, sizes[i], scratch, name, i) for i, period in enumerate(periods[starts].tolist())]


def _write(file: tuple[int, list[_Slice]], workspace: Workspace) -> Parts:
    number, slices = file
    by_period: dict[int, list[pa.Table]] = {}
    for piece in slices:
        by_period.setdefault(piece.period, []).append(piece.scratch.get(piece.name, [piece.index]))
    return workspace.write_part(LEDGER, number, pa.concat_tables(map(_add, by_period.values())))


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
