"""Some headlines that belong together, as a brief tells them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from mining.algorithms.kmeans.centres import unit_rows
from mining.brief.page import web_link
from mining.settings.text import TextSettings
from mining.text.cleaning import analysed
from mining.text.headlines import aptness
from mining.text.language_codes import ENGLISH
from mining.text.routine import CALENDAR_WORDS
from mining.text.strings import matches
from mining.text.terms import Terms
from mining.text.words import Words, split_words

READ_OF_EACH = 2_000  # the newest rows of an item; every pair of them is compared

_SAYS_THE_SAME = 0.6  # a cosine
_ONE_WORD_IN_COMMON = 0.25  # which may be chance, as with "Dish" and "dishes"
_WORTH_A_LINE = 0.3  # of the best headline's merit


@dataclass(frozen=True)
class Headline:
    text: str
    date: date | None
    outlet: str | None
    link: str | None


@dataclass(frozen=True)
class Item:
    rows: int
    headlines: list[Headline]  # the most typical first
    outlets: list[str]  # the one with the most rows first
    last_date: date | None
    earlier_rows: int = 0
    story: int | None = None
    name: str | None = None  # of a theme or a tracked phrase
    usual_rows: float | None = None  # of a tracked phrase, among as many earlier headlines

    @classmethod
    def of(cls, rows: pa.Table, settings: TextSettings, /, most_headlines: int = 2, **more: Any) -> Item:
        newest = rows[-READ_OF_EACH:]
        headlines = [
            Headline(row.get("bare_text") or row["text"], row["date"], row.get("outlet"), web_link(row.get("link")))
            for row in (newest.take(_typical(newest, settings, most_headlines)).to_pylist() if len(rows) else ())
        ]
        last_date = max(filter(None, _column(rows, "date")), default=None)
        found: dict[str, Any] = {"rows": len(rows), "outlets": outlets_of(rows)}
        return cls(headlines=headlines, last_date=last_date, **found | more)


def outlets_of(rows: pa.Table) -> list[str]:
    return [name for name, _ in Counter(filter(None, _column(rows, "outlet"))).most_common()]


def reach(rows: pa.Table) -> int:
    """How widely something was reported. An outlet that repeats its own headline adds nothing."""
    return len(set(zip(analysed(rows).to_pylist(), _column(rows, "outlet"), strict=True)))


def terms_of(rows: pa.Table, settings: TextSettings) -> csr_array:
    """1 where a row has a term. Dates are none, since all of a day's headlines may share them."""
    languages = rows["language"].combine_chunks() if "language" in rows.column_names else pa.repeat(ENGLISH, len(rows))
    words = Words.of(split_words(analysed(rows)), languages.cast(pa.string()), settings)
    terms = Terms.of(words, settings.model_copy(update={"word_pairs": False}))
    is_date = matches(terms.spellings.vocabulary, f"(?i)^(?:{CALENDAR_WORDS})$")
    counts = Terms(terms.spellings.where(~is_date[terms.spellings.ids]), terms.hashes).count()
    return (counts > 0).astype(np.float32)


def _typical(rows: pa.Table, settings: TextSettings, most: int) -> list[int]:
    """Full statements whose words the other rows share. A second one must say something else."""
    terms = terms_of(rows, settings)
    units, lengths = unit_rows(terms), np.diff(terms.indptr)
    merits = (units @ (terms.sum(axis=0) - 1) + 0.1) * aptness(analysed(rows), lengths)
    merits *= np.where([web_link(link) is None for link in _column(rows, "link")], 0.7, 1)
    merits *= np.where(((terms @ terms.T) > 1).sum(axis=1) > 1, 1, _ONE_WORD_IN_COMMON)
    chosen = [int(np.argmax(merits))]
    least = merits.max() * _WORTH_A_LINE
    while len(chosen) < most:
        likeness = units @ units[[chosen[-1]]].toarray()[0]
        merits *= likeness < _SAYS_THE_SAME
        if merits.max() <= least:
            break
        chosen.append(int(np.argmax(merits)))
    return chosen


def _column(rows: pa.Table, name: str) -> list[Any]:
    return rows[name].to_pylist() if name in rows.column_names else [None] * len(rows)
