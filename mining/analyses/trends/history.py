"""The rows that earlier runs stored, for the rare parts of an update that must read them again."""

import pyarrow as pa

from mining.algorithms.periods import Days, last_days
from mining.analyses.trends.phrases import classify_words
from mining.corpus.building import build_corpus
from mining.corpus.corpus import Corpus
from mining.engine.lazy import Lazy
from mining.selection import Selection
from mining.settings.periods import Unit
from mining.steps import Journal

_COLUMNS = ["date", "text", "bare_text", "outlet", "language", "is_duplicate"]


def stored_rows(corpus: Corpus, journal: Journal, unit: Unit, periods: Days) -> list[Corpus]:
    """A corpus of the stored rows of these periods, which are in order, if this is an update and there are any."""
    if not (journal.history and journal.history.manifest.first_date and len(periods)):
        return []
    selection = Selection(days=tuple(zip(periods.tolist(), last_days(periods, unit).tolist(), strict=True)))
    tables = [Lazy(load) for load in selection.within(journal.history).loaders(_COLUMNS)]
    if not tables:
        return []
    stored = build_corpus(
        corpus.storage, corpus.workspace, pa.schema(map(corpus.schema.field, _COLUMNS)), stored=tables
    )
    return [stored.derive(classify_words, label="classify words")]
