"""Daily counts of the words and phrases that the user lists."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.totals import sum_by
from mining.analyses.trends.phrases import first_key
from mining.corpus.corpus import Corpus
from mining.corpus.partition import Partition
from mining.errors import InputError
from mining.steps import Journal
from mining.text.cleaning import clean
from mining.text.tokens import Tokens
from mining.text.words import split_words_and_gaps

_LEDGER = "ledgers/tracked"
_DAILY = pa.schema({"date": pa.date32(), "phrase": pa.string(), "rows": pa.int64(), "distinct": pa.int64()})

Phrase = list[tuple[str, bool]]
"""Each word, and whether a dropped word comes before it, as in "vitamin D deficiency"."""


def words_of(phrase: str) -> Phrase:
    cleaned = clean(pa.array([phrase.lower()]))
    words, follows_gap = split_words_and_gaps(cleaned, Tokens.split(cleaned))
    if not len(words.ids):
        raise InputError(f'--track "{phrase}": this holds no word. A word has two or more letters or digits.')
    return list(zip(words.vocabulary.take(words.ids).to_pylist(), follows_gap.tolist(), strict=True))


def track(corpus: Corpus, journal: Journal, phrases: list[str], stored: list[Corpus] | None) -> pa.Table:
    """`date`, `phrase`, `rows` and `distinct` over all history: from the ledger, or counted again in `stored` rows."""
    wanted = {phrase: words_of(phrase) for phrase in phrases}
    corpora = [*(stored or ()), corpus] if phrases else []
    counts = [each.fold(_count, _merge, wanted, label="track phrases") for each in corpora]
    if stored is None:
        counts += [table.drop_columns("key") for table in journal.ledger(_LEDGER).between(0, 2**64 - 1)]
    daily = _merge(counts)
    daily = daily.filter(pc.is_in(daily["phrase"], pa.array(phrases, pa.string())))
    entries = daily.append_column("key", pa.array(first_key(np.asarray(daily["date"]))))
    journal.ledgers[_LEDGER] = corpus.workspace.write_part(_LEDGER, 0, entries) if len(entries) else {}
    return daily


def _count(partition: Partition, phrases: dict[str, Phrase]) -> pa.Table:
    """The dated rows that hold each phrase, which is given with its words."""
    tokens, dates = partition.words.tokens, partition.column("date")
    lower, is_distinct = pc.utf8_lower(tokens.vocabulary), pc.invert(partition.column("is_duplicate"))
    found = []
    for phrase, words in phrases.items():
        rows = _holders(replace(tokens, vocabulary=lower), partition.follows_gap, words)
        columns = [dates.take(rows), pa.repeat(phrase, len(rows)), np.ones(len(rows), np.int64), is_distinct.take(rows)]
        found.append(pa.table(columns, schema=_DAILY).drop_null())
    return _merge(found)


def _merge(counts: list[pa.Table]) -> pa.Table:
    return sum_by([_DAILY.empty_table(), *counts], ["date", "phrase"])


def _holders(tokens: Tokens, follows_gap: NDArray[np.bool_], phrase: Phrase) -> NDArray[np.int32]:
    """The documents that hold the words in a row, with gaps where the phrase has them."""
    is_word = [np.array(pc.equal(tokens.vocabulary, word)) for word, _ in phrase]
    starts = np.flatnonzero(is_word[0][tokens.ids])
    starts = starts[starts + len(is_word) <= tokens.offsets[tokens.documents[starts] + 1]]
    for step in range(1, len(is_word)):
        starts = starts[is_word[step][tokens.ids[starts + step]] & (follows_gap[starts + step] == phrase[step][1])]
    return np.unique(tokens.documents[starts])
