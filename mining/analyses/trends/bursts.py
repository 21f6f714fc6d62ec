"""Keeping the `bursts` table up to date, at a cost that depends on the new rows and not on the history."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.periods import Days, period_of
from mining.analyses.trends.counting import LEDGER, affected_periods, find_candidates, record_phrases
from mining.analyses.trends.history import stored_rows
from mining.analyses.trends.phrases import first_key, period_of_key
from mining.analyses.trends.ranking import rank_bursts
from mining.corpus.corpus import Corpus
from mining.settings.periods import Unit
from mining.steps import Journal

_BURSTS_A_NIGHT = 5


def find_bursts(corpus: Corpus, journal: Journal, unit: Unit, periods: Days, volume: pa.Table) -> pa.Table:
    """From every row that OUT will hold. `periods` are those that have rows, and `volume` counts them by day."""
    corpora = [*stored_rows(corpus, journal, unit, periods), corpus]
    journal.ledgers[LEDGER] = record_phrases(corpora, unit, volume)
    candidates, _ = find_candidates(corpus, journal, first_key(periods), first_key(periods), new={})
    return rank_bursts(corpora, unit, candidates)


def update_bursts(
    corpus: Corpus, journal: Journal, unit: Unit, periods: Days, added: pa.Table, earlier: pa.Table
) -> pa.Table:
    """The earlier table, redone where the new rows, which `added` counts by day, bear on it."""
    new, changed = record_phrases([corpus], unit, added), np.unique(period_of(np.asarray(added["date"]), unit))
    journal.extend_ledger(LEDGER, [new])
    affected = affected_periods(first_key(periods), first_key(changed))
    candidates, among_new = find_candidates(corpus, journal, first_key(periods), affected, new)
    _announce(journal, rank_bursts([corpus], unit, among_new))

    stored = stored_rows(corpus, journal, unit, np.unique(period_of_key(np.asarray(candidates["key"]))))
    redone = rank_bursts([*stored, corpus], unit, candidates)
    unaffected = earlier.filter(pc.invert(pc.is_in(earlier["period"], pa.array(period_of_key(affected)))))
    bursts = pa.concat_tables([unaffected.cast(redone.schema), redone])
    return bursts.sort_by([("period", "ascending"), ("rank", "ascending")])


def _announce(journal: Journal, bursts: pa.Table) -> None:
    top = bursts.sort_by([("score", "descending")]).slice(0, _BURSTS_A_NIGHT).to_pylist()
    journal.findings["bursts"] = [burst | {"period": burst["period"].isoformat()} for burst in top]
    listed = ", ".join(f"{burst['phrase']} ({burst['count']:,})" for burst in top)
    journal.notices.append(f"Top bursts in the new rows: {listed or 'none'}.")
