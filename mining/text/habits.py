"""What a corpus shows as a whole that one text cannot: how its outlets sign their headlines, and its languages."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.text.cleaning import clean
from mining.text.hashing import hash_64
from mining.text.language import ALL_ENGLISH, Mix, judge_languages, learn_mix, rounded
from mining.text.outlets import Suffixes, cut_outlets
from mining.text.suffixes import learn_suffixes
from mining.text.words import split_words

SAMPLE_SIZE = 20_000
_ENDS = 200  # characters. Of a long text, only the two ends are kept: they show its language and its suffix.
_KEY = "sample:key"  # a kept column may have any plain name
_SAMPLED = ["text", "source", "outlet", "link"]


@dataclass(frozen=True)
class Habits:
    suffixes: Suffixes = field(default_factory=Suffixes)
    mix: Mix = field(default_factory=dict)  # empty until some text has been seen

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Habits:
        return cls(
            Suffixes(tuple(stored.get("suffixes", ())), tuple(stored.get("marks", ()))), stored.get("languages", {})
        )

    def to_json(self) -> dict[str, Any]:
        return {"suffixes": list(self.suffixes.repeated), "marks": list(self.suffixes.marks), "languages": self.mix}

    @property
    def languages(self) -> Mix:
        return self.mix or ALL_ENGLISH

    def learn(self, sample: pa.Table) -> Habits:
        """The habits of a sample of new rows. Its suffixes include those that are known; its mix is its own."""
        cleaned = clean(sample["text"].combine_chunks())
        suffixes = learn_suffixes(cleaned, sample, self.suffixes)
        bare, _ = cut_outlets(cleaned, sample, suffixes)
        return Habits(suffixes, learn_mix(pc.coalesce(bare, cleaned)))

    def then(self, later: Habits) -> Habits:
        """What to store. The later rows count for as much of the mix as all the earlier ones."""
        repeated = tuple(sorted({*self.suffixes.repeated, *later.suffixes.repeated}))
        mixes = [mix for mix in (self.mix, later.mix) if mix]
        shares = {code: sum(mix.get(code, 0) for mix in mixes) / len(mixes) for mix in mixes for code in mix}
        return Habits(Suffixes(repeated, later.suffixes.marks), rounded(shares))

    def as_rows(self, texts: pa.StringArray) -> pa.Table:
        """Texts from elsewhere, with the `bare_text` and `language` that they would be stored with."""
        cleaned, nothing = clean(texts), pa.nulls(len(texts), pa.string())
        rows = pa.table({"source": pa.repeat("", len(texts)), "outlet": nothing, "link": nothing})
        bare, _ = cut_outlets(cleaned, rows, self.suffixes)
        cleaned = pc.coalesce(bare, cleaned)
        languages = judge_languages(cleaned, split_words(cleaned), self.languages)
        return pa.table({"text": texts, "bare_text": bare, "language": languages})

    def unwrap(self, rows: pa.Table, cleaned: pa.StringArray) -> dict[str, pa.Array]:
        """The `bare_text` and `outlet` of rows as they were read. `cleaned` is their `text`, cleaned."""
        bare, outlets = cut_outlets(cleaned, rows, self.suffixes)
        given = rows["outlet"].combine_chunks()
        return {"bare_text": bare, "outlet": pc.coalesce(given, outlets) if outlets.null_count < len(rows) else given}


def draw_sample(rows: pa.Table, corpus_rows: int) -> pa.Table:
    """Distinct texts, chosen by hash and in its order. The sample of joined samples is that of all their rows."""
    keys = np.asarray(rows[_KEY]) if _KEY in rows.column_names else hash_64(rows["text"].combine_chunks())
    places = np.flatnonzero(keys <= np.uint64(min(2**64 * SAMPLE_SIZE // max(corpus_rows, 1), 2**64 - 1)))
    places = places[np.unique(keys[places], return_index=True)[1]]
    sample = rows.select(_SAMPLED).take(places)
    if (pc.max(pc.binary_length(sample["text"])).as_py() or 0) > 2 * _ENDS:
        sample = sample.set_column(0, "text", pc.utf8_replace_slice(sample["text"], _ENDS, -_ENDS, ""))
    return sample.append_column(_KEY, pa.array(keys[places]))
