"""From the model's spans to mentions: named, overruled by aliases, and placed in the original text.

A mention depends on its own text alone. Which entity it means is settled later, by the whole corpus.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.analyses.entities.aliases import find_aliases
from mining.analyses.entities.spans import in_originals
from mining.features.tagging.casing import has_natural_case
from mining.features.tagging.known import known_names, name_of
from mining.features.tagging.lexicon import WIRE_LABELS, natural_form
from mining.text.companies import SURE_FORMS
from mining.text.strings import as_mask, holds, is_among, matches, substrings
from mining.text.tokens import Tokens

OTHER = "other"
KINDS = ("person", "place", "organisation", OTHER)


class Case(IntEnum):
    """How far a spelling can be trusted."""

    NONE = 0  # the text is all in lower case or capitals, so the spelling is a guess
    TITLE = 1
    NATURAL = 2
    ALIAS = 3


class Cue(IntEnum):
    """What a mention's surroundings say of its kind."""

    NONE = 0
    AFTER_IN = 1
    AFTER_TITLE = 2
    LABEL = 3  # before a colon, or in capitals at the start, as in "DIARY - Events"
    COMPANY = 4  # with "Inc" or the like
    ORDINARY = 5  # an ordinary word, with no capital or one that only opens the text


_KIND_OF_TYPE = {"PERSON": "person", "PER": "person", "GPE": "place", "LOC": "place", "ORG": "organisation"}
_AMOUNTS = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])
_TITLES = "mr mrs ms dr president senator sen governor gov mayor premier minister pm judge coach chancellor"
_LONGEST_CUE = max(map(len, _TITLES.split())) + 3
_LABEL = rf"(?:[A-Z]+ )?(?:{WIRE_LABELS})-|UPDATE \d-|[A-Z]{{5,}}-(?=[A-Z][a-z])"
_AROUND_A_NAME = re.compile(
    rf"""(?:["'( ]|[Tt]he |(?:Mrs?|Ms|President|Senator)\.? |{_LABEL})*(.+?)(?:'[sS]|["',:; -])*""", re.DOTALL
)
_COMPANY = rf"(?i) (?:{SURE_FORMS}|llc)\b"
_LONGEST_NAME = 200
_LONGEST_HEADLINE = 300  # characters
_TRIMMED = pa.struct({"first": pa.int32(), "last": pa.int32(), "name": pa.string(), "is_ordinary": pa.bool_()})
_FOUND = pa.schema(
    {"name": pa.string(), "spelling": pa.string(), "case": pa.int8(), "cue": pa.int8(), "own_kind": pa.string()}
)


def kinds_of(types: pa.Array) -> pa.Array:
    places = pc.index_in(types, pa.array(_KIND_OF_TYPE.keys()))
    return pa.array(_KIND_OF_TYPE.values()).take(places).fill_null(OTHER)


def find_mentions(
    texts: pa.StringArray, cleaned: pa.StringArray, found: pa.ListArray, aliases: Mapping[str, str]
) -> pa.Table:
    """In order, each mention's `position` (of its text), `start`, `end`, `text` and `type`, and what `_describe` says.

    `found` has the model's spans in each cleaned text, and is null for a text to pass over.
    """
    spans = pa.Table.from_struct_array(found.flatten()).add_column(0, "position", pc.list_parent_indices(found))
    mentions = spans.select(["position", "start", "end", "type"])
    described = _describe(spans, cleaned)
    mentions = pa.table([*mentions.columns, *described.columns], names=mentions.column_names + _FOUND.names)
    if aliases:
        mentions = _overrule(mentions, find_aliases(pc.if_else(found.is_valid(), cleaned, ""), aliases))

    positions, starts, ends = (np.asarray(mentions[name]) for name in ("position", "start", "end"))
    starts, ends = in_originals(texts, cleaned, positions, starts, ends)
    placed = {"position": positions, "start": starts, "end": ends, "text": substrings(texts, positions, starts, ends)}
    return pa.table(placed | {name: mentions[name] for name in ("type", *_FOUND.names)})


def _describe(spans: pa.Table, cleaned: pa.StringArray) -> pa.Table:
    """Each span's `name`, which is null for an amount, its `spelling` and that's `case`, and its `cue`."""
    is_mixed = ~np.asarray(pc.or_(pc.utf8_is_lower(cleaned), pc.utf8_is_upper(cleaned)))
    rows, starts, ends = (np.asarray(spans[name]) for name in ("position", "start", "end"))
    cases = np.where(has_natural_case(Tokens.split(cleaned)), Case.NATURAL, is_mixed * Case.TITLE)[rows]
    tagged = spans["name"].combine_chunks()
    trimmed = _trim_each(tagged, starts == 0)
    firsts, lasts = np.asarray(trimmed["first"]), np.asarray(trimmed["last"])
    written = pc.replace_substring(substrings(cleaned, rows, starts + firsts, starts + lasts), "\n", " ")
    spellings = pc.if_else(cases > 0, written, substrings(tagged, np.arange(len(rows)), firsts, lasts))
    is_named = ~is_among(spans["type"], _AMOUNTS) & as_mask(pc.not_equal(trimmed["name"], ""))
    names = pc.if_else(is_named, trimmed["name"], None)
    meant = _introductions(names, spans["type"], rows, np.asarray(pc.utf8_length(cleaned))[rows] > _LONGEST_HEADLINE)
    names, spellings = names.take(meant), spellings.take(meant)

    is_label = (starts == 0) & as_mask(pc.utf8_is_upper(spellings))
    is_label &= (cases == Case.NONE) | holds(substrings(cleaned, rows, ends - 1, ends + 2), "-")
    starts, ends = starts + firsts, starts + lasts
    before = substrings(cleaned, rows, starts - _LONGEST_CUE, starts)
    cues = {
        Cue.NONE: ~is_named,
        Cue.ORDINARY: as_mask(trimmed["is_ordinary"]),
        Cue.LABEL: is_label | holds(substrings(cleaned, rows, ends, ends + 1), ":"),
        Cue.COMPANY: matches(substrings(cleaned, rows, starts, ends + _LONGEST_CUE), _COMPANY),
        Cue.AFTER_IN: _ends_in(before, "in near"),
        Cue.AFTER_TITLE: _ends_in(before, _TITLES),
    }
    cue = np.select(list(cues.values()), list(cues), Cue.NONE)
    return pa.table([names, spellings, cases, cue, pa.repeat("", len(rows))], schema=_FOUND)


def _ends_in(texts: pa.StringArray, words: str) -> NDArray[np.bool_]:
    return matches(texts, rf"(?i)(?:^|\s)(?:{'|'.join(words.split())})\.*\s*$")


def _introductions(
    names: pa.Array, types: pa.Array, rows: NDArray[np.int64], is_in_article: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """The span whose name each one takes: mostly itself.

    An article gives a person's name in full, and the surname from then on. In a headline those are two people.
    """
    meant, introduced = np.arange(len(rows)), dict[tuple[int, str], int]()
    spans = np.flatnonzero(is_in_article & as_mask(names.is_valid()))
    for span, name, label in zip(
        spans.tolist(), names.take(spans).to_pylist(), types.take(spans).to_pylist(), strict=True
    ):
        if (rows[span], name) in introduced:
            meant[span] = introduced[rows[span], name]
        elif " " in name and label == "PERSON":
            introduced[rows[span], name.rpartition(" ")[2]] = span
    return meant


def _trim_each(spans: pa.StringArray, opens_text: NDArray[np.bool_]) -> pa.Table:
    distinct = spans.dictionary_encode()
    codes, places = np.unique(np.asarray(distinct.indices) * 2 + opens_text, return_inverse=True)
    trimmed = list(map(_trim, distinct.dictionary.take(codes // 2).to_pylist(), (codes % 2 == 1).tolist()))
    return pa.Table.from_struct_array(pa.array(trimmed, _TRIMMED).take(places))


@lru_cache(maxsize=2**18)
def _trim(span: str, opens_text: bool) -> tuple[int, int, str, bool]:
    """Where the name is in a span such as "the BBC's" or "BRIEF-BBC", the name, and whether it is ordinary words."""
    inner = _AROUND_A_NAME.fullmatch(span) if len(span) <= _LONGEST_NAME else None
    first, last = inner.span(1) if inner else (0, len(span))
    if span[last : last + 2] == "'s" and name_of(span[first : last + 2]) in _possessive_names():
        last += 2
    head, _, rest = span[first:last].partition(" ")
    is_only_first = opens_text and head.isalpha() and head.istitle() and natural_form(head.lower()).islower()
    if is_only_first and name_of(rest) in known_names() and name_of(span[first:last]) not in known_names():
        return last - len(rest), last, name_of(rest), False  # "Rural Queensland"
    return first, last, name_of(span[first:last]), (head.islower() or is_only_first) and rest == rest.lower()


@cache
def _possessive_names() -> frozenset[str]:
    return frozenset(name for name, known in known_names().items() if known.spelling.endswith("'s"))


def _overrule(mentions: pa.Table, found: pa.Table) -> pa.Table:
    def along_all_texts(table: pa.Table, side: str) -> NDArray[np.int64]:
        return np.asarray(np.asarray(table["position"]) << 32 | np.asarray(table[side]))

    names = pa.array(map(name_of, found["entity"].to_pylist()), pa.string())
    described = [names, found["entity"], *(np.full(len(found), code, np.int8) for code in (Case.ALIAS, Cue.NONE))]
    own = pa.table([*found.drop_columns("entity").columns, *described, kinds_of(found["type"])], schema=mentions.schema)
    begun = along_all_texts(own, "start").searchsorted(along_all_texts(mentions, "end"))
    ended = along_all_texts(own, "end").searchsorted(along_all_texts(mentions, "start"), "right")
    kept = pa.concat_tables([mentions.filter(begun == ended), own])
    return kept.sort_by([("position", "ascending"), ("start", "ascending")])
