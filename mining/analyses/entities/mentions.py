"""From the model's spans to mentions: named, overruled by aliases, and placed in the original text."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.entities.aliases import find_aliases
from mining.analyses.entities.spans import in_original
from mining.features.tagging.lexicon import WIRE_LABELS

OTHER = "other"

_KINDS = {"PERSON": "person", "PER": "person", "GPE": "place", "LOC": "place", "ORG": "organisation"}
_INITIALS = r"^(?:\p{Lu}\.)+\p{Lu}\.?$"
_LABEL = rf"(?:[A-Z]+ )?(?:{WIRE_LABELS})-|UPDATE \d-"
_AROUND_A_NAME = rf"""^(?:["'( ]+|[Tt]he |{_LABEL})*(.+?)(?:'[sS]|["',:; -])*$"""


def find_mentions(
    texts: pa.StringArray, cleaned: pa.StringArray, found: pa.ListArray, aliases: Mapping[str, str]
) -> pa.Table:
    """The `position` of its text, `start`, `end`, `text`, `entity`, `type` and `kind` of each mention, in order.

    `found` has the model's spans in each cleaned text, and is null for a text to pass over.
    """
    spans = pa.Table.from_struct_array(found.flatten())
    mentions = spans.drop_columns("name").add_column(0, "position", pc.list_parent_indices(found))
    mentions = mentions.append_column("entity", _plain_names(spans["name"]))
    if aliases:
        mentions = _overrule(mentions, find_aliases(pc.if_else(found.is_valid(), cleaned, ""), aliases))

    positions, starts, ends = (np.asarray(mentions[name]).copy() for name in ("position", "start", "end"))
    originals = texts.to_pylist()
    for position in np.intersect1d(positions, np.flatnonzero(pc.not_equal(texts, cleaned))):
        own = slice(*positions.searchsorted([position, position + 1]))
        moved = in_original(originals[position], list(zip(starts[own], ends[own], strict=True)))
        starts[own], ends[own] = np.transpose(moved)
    places = zip(positions.tolist(), starts.tolist(), ends.tolist(), strict=True)
    written = pa.array([originals[position][start:end] for position, start, end in places], pa.string())
    kinds = pa.array(_KINDS.values()).take(pc.index_in(mentions["type"], pa.array(_KINDS.keys()))).fill_null(OTHER)
    named = {"entity": mentions["entity"], "type": mentions["type"], "kind": kinds}
    return pa.table({"position": positions, "start": starts, "end": ends, "text": written, **named})


def _plain_names(names: pa.ChunkedArray) -> pa.StringArray:
    """Without what the model takes in around them: "the BBC's" and "BRIEF-BBC" are "BBC". "U.S." is "US"."""
    distinct = names.combine_chunks().dictionary_encode()
    plain = pc.replace_substring_regex(distinct.dictionary, _AROUND_A_NAME, r"\1")
    plain = pc.if_else(pc.match_substring_regex(plain, _INITIALS), pc.replace_substring(plain, ".", ""), plain)
    return plain.take(distinct.indices)


def _overrule(mentions: pa.Table, own: pa.Table) -> pa.Table:
    def along_all_texts(table: pa.Table, side: str) -> NDArray[np.int64]:
        return np.asarray(np.asarray(table["position"]) << 32 | np.asarray(table[side]))

    begun = along_all_texts(own, "start").searchsorted(along_all_texts(mentions, "end"))
    ended = along_all_texts(own, "end").searchsorted(along_all_texts(mentions, "start"), "right")
    kept = pa.concat_tables([mentions.filter(begun == ended), own])
    return kept.sort_by([("position", "ascending"), ("start", "ascending")])
