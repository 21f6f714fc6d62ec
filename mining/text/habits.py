"""What a corpus shows as a whole that one text cannot: how its outlets sign their headlines, and its languages."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.text.cleaning import clean
from mining.text.hashing import hash_64
from mining.text.language import ALL_ENGLISH, Mix, learn_mix
from mining.text.outlets import Suffixes, cut_outlets
from mining.text.suffixes import learn_suffixes

SAMPLE_SIZE = 20_000
_ENDS = 200  # characters. Of a long text, only the two ends are kept: they show its language and its suffix.
_SAMPLED = ["text", "source", "outlet", "link"]


@dataclass(frozen=True)
class Habits:
    suffixes: Suffixes = field(default_factory=Suffixes)
    mix: Mix | None = None  # None until some text has been seen

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Habits:
        return cls(Suffixes(tuple(stored.get("suffixes", ())), tuple(stored.get("marks", ()))), stored.get("languages"))

    def to_json(self) -> dict[str, Any]:
        return {"suffixes": list(self.suffixes.repeated), "marks": list(self.suffixes.marks), "languages": self.mix}

    @property
    def languages(self) -> Mix:
        return self.mix or ALL_ENGLISH

    def learn(self, sample: pa.Table) -> Habits:
        """These habits and what a sample of new rows adds to them."""
        cleaned = clean(sample["text"].combine_chunks().cast(pa.string()))
        suffixes = learn_suffixes(cleaned, sample, self.suffixes)
        bare, _ = cut_outlets(cleaned, sample, suffixes)
        return Habits(suffixes, learn_mix(pc.coalesce(bare, cleaned), self.mix))

    def unwrap(self, rows: pa.Table, cleaned: pa.StringArray) -> dict[str, pa.Array]:
        """The `bare_text` and `outlet` of rows as they were read. `cleaned` is their `text`, cleaned."""
        bare, outlets = cut_outlets(cleaned, rows, self.suffixes)
        given = rows["outlet"].combine_chunks()
        return {"bare_text": bare, "outlet": pc.coalesce(given, outlets) if outlets.null_count < len(rows) else given}


def draw_sample(rows: pa.Table) -> pa.Table:
    """The distinct texts with the least hashes, in order of hash. The sample of joined samples is that of all rows."""
    keys = np.asarray(rows["key"]) if "key" in rows.column_names else hash_64(rows["text"].combine_chunks())
    ordered = np.sort(keys)
    distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(keys)]][:SAMPLE_SIZE]
    places = np.flatnonzero(keys <= distinct.max(initial=0))
    places = places[np.unique(keys[places], return_index=True)[1]]
    sample = rows.select(_SAMPLED).take(places)
    if (pc.max(pc.binary_length(sample["text"])).as_py() or 0) > 2 * _ENDS:
        sample = sample.set_column(0, "text", pc.utf8_replace_slice(sample["text"], _ENDS, -_ENDS, ""))
    return sample.append_column("key", pa.array(keys[places]))
