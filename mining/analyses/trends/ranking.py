"""From significant phrases to a ranked list of bursts."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any

import numpy as np
import pyarrow as pa
from propcache.api import cached_property

from mining.analyses.trends.phrases import period_of_key
from mining.analyses.trends.samples import GAP, draw_samples
from mining.corpus.corpus import Corpus
from mining.engine.lazy import together
from mining.settings.periods import Unit

BURSTS = pa.schema(
    {
        "period": pa.date32(),
        "rank": pa.int32(),
        "phrase": pa.string(),
        "score": pa.float64(),
        "count": pa.int64(),
        "expected": pa.float64(),
        "repetition": pa.float64(),
        "related": pa.list_(pa.string()),
        "examples": pa.list_(pa.string()),
    }
)

_BURSTS_A_PERIOD = 20
_EXAMPLES = 3
_NEWS_REPETITION = 0.05  # headlines written one by one about the same event share about this much
_HEAVIEST_DISCOUNT = 20
_SAME_BURST_SHARE = 0.5  # of one phrase's documents that hold the other
_PAIR_SHARE = 0.7  # of a word's documents that a pair must have, to be shown in its place


@dataclass
class _Candidate:
    count: int
    expected: float
    evidence: float
    phrase: str
    contexts: list[str]
    texts: list[str]

    @cached_property
    def _holders(self) -> Counter[str]:
        """How many of the sample's documents hold each word."""
        return Counter(chain.from_iterable(map(set, map(str.split, self.contexts))))

    @cached_property
    def repetition(self) -> float:
        """The chance that another word of one document is in a second one too: high for filled-in templates."""
        own = {GAP, *self.phrase.split()}
        holders = [n for word, n in self._holders.items() if word not in own]
        return sum(n * (n - 1) for n in holders) / max(sum(holders) * (len(self.contexts) - 1), 1)

    @property
    def score(self) -> float:
        return self.evidence / min(max((self.repetition / _NEWS_REPETITION) ** 2, 1), _HEAVIEST_DISCOUNT)

    def mostly_holds(self, other: _Candidate) -> bool:
        enough, first_word = _SAME_BURST_SHARE * len(self.contexts), other.phrase.partition(" ")[0]
        if self._holders.get(first_word, 0) < enough:
            return False
        return sum(f" {other.phrase} " in f" {context} " for context in self.contexts) >= enough

    def overlaps(self, other: _Candidate) -> bool:
        return self.mostly_holds(other) or other.mostly_holds(self)

    def examples(self) -> list[str]:
        """Texts with different words, so not several updates of one wire report."""
        return list(dict(zip(self.contexts, self.texts, strict=True)).values())[:_EXAMPLES]


def rank_bursts(corpora: list[Corpus], unit: Unit, candidates: pa.Table) -> pa.Table:
    """The `bursts` table for these candidates, judged by samples of their rows. Each core takes some periods."""
    engine, tables = corpora[-1].engine, (candidates.sort_by("key"), draw_samples(corpora, unit, candidates["key"]))
    periods = [period_of_key(np.asarray(table["key"])) for table in tables]
    shares = [
        together(*(table.filter(np.isin(own, some)) for table, own in zip(tables, periods, strict=True)))
        for some in np.array_split(np.unique(periods[0]), engine.cores)
        if len(some)
    ]
    return pa.concat_tables([BURSTS.empty_table(), *engine.map(_rank, shares, label="rank bursts")])


def _rank(share: tuple[pa.Table, pa.Table]) -> pa.Table:
    candidates, samples = share
    keys, sampled = np.asarray(candidates["key"]), np.asarray(samples["key"])
    starts, stops = sampled.searchsorted(keys), sampled.searchsorted(keys, "right")
    rows = zip(period_of_key(keys).tolist(), candidates.drop_columns("key").to_pylist(), starts, stops, strict=True)
    bursts: list[dict[str, Any]] = []
    for period, group in groupby(rows, key=lambda row: row[0]):
        found = [_candidate(numbers, samples.slice(start, stop - start)) for _, numbers, start, stop in group]
        bursts += [{"period": period, "rank": rank, **burst} for rank, burst in enumerate(_collapse(found), 1)]
    return pa.Table.from_pylist(bursts, BURSTS)


def _candidate(numbers: dict[str, Any], sample: pa.Table) -> _Candidate:
    contexts, texts = sample["context"].to_pylist(), sample["text"].to_pylist()
    return _Candidate(**numbers, phrase=sample["phrase"][0].as_py(), contexts=contexts, texts=texts)


def _collapse(candidates: list[_Candidate]) -> list[dict[str, Any]]:
    """Best first, each burst takes in the phrases that overlap its own."""
    waiting = sorted(candidates, key=lambda each: (-each.score, -each.count, each.phrase))
    bursts: list[dict[str, Any]] = []
    while waiting and len(bursts) < _BURSTS_A_PERIOD:
        best = waiting[0]
        pairs = [each for each in waiting[1:] if best.phrase in each.phrase.split()]
        shown = max((pair for pair in pairs if pair.count >= _PAIR_SHARE * best.count), key=_count, default=best)
        taken = [each.phrase for each in waiting if each.overlaps(best) or (shown is not best and each.overlaps(shown))]
        waiting = [each for each in waiting[1:] if each.phrase not in taken]
        bursts.append(
            {
                "phrase": shown.phrase,
                "score": best.score,
                "count": shown.count,
                "expected": shown.expected,
                "repetition": best.repetition,
                "related": [phrase for phrase in taken if phrase != shown.phrase],
                "examples": shown.examples(),
            }
        )
    return bursts


def _count(candidate: _Candidate) -> int:
    return candidate.count
