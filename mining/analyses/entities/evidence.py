"""What the whole corpus says of each name: how it is spelt, what the model took it for, and what comes before it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.top import first_of_each
from mining.algorithms.totals import sum_by
from mining.analyses.entities.mentions import KINDS, Cue, kinds_of
from mining.text.strings import Mask

MOST_NAMES = 100_000
"""The commonest names, which the driver holds. A rarer one stays as it was found, and is not ranked."""

_SAY_OF_CASE = np.array([1e-12, 1, 4, 1e12])  # a guess counts only if there is nothing else, and an alias overrules
_SPELT = ("name", "case", "spelling", "own_kind")


def count_evidence(mentions: pa.Table, is_first: Mask, is_counted: Mask) -> pa.Table:
    """Sums for each spelling of each name. A repeated text is no new evidence, so it adds to `count` at most."""
    kinds, cues = kinds_of(mentions["type"]), np.asarray(mentions["cue"])
    columns = {name: mentions[name] for name in _SPELT} | {"count": is_counted, "uses": is_first}
    columns |= {kind: np.asarray(pc.equal(kinds, kind)) & is_first for kind in KINDS}
    columns |= {name.lower(): (cues == cue) & is_first for name, cue in Cue.__members__.items() if cue}
    return sum_by([pa.table(columns).filter(mentions["name"].is_valid())], _SPELT)


def profiles_of(evidence: Sequence[pa.Table]) -> pa.Table:
    """A row for each of the commonest names, with the spelling that has the most say."""
    spellings = sum_by(evidence, _SPELT)
    says = _SAY_OF_CASE[np.asarray(spellings["case"])] * (np.asarray(spellings["uses"]) + 1)
    ranked = spellings.append_column("say", pa.array(says)).sort_by([("name", "ascending"), ("say", "descending")])
    chosen = first_of_each(ranked, "name", 1)
    profiles = sum_by([spellings.drop_columns(list(_SPELT[1:]))], ["name"])
    for column in _SPELT[1:]:
        profiles = profiles.append_column(column, chosen[column])
    return commonest([profiles])


def commonest(profiles: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(profiles).sort_by([("count", "descending"), ("name", "ascending")]).slice(0, MOST_NAMES)
