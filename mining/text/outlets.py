"""Cutting an outlet's name or tagline from a headline: "Quake hits Chile - BBC News"."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.text import outlet_names as names
from mining.text.strings import Mask, as_mask, bytes_and_offsets, is_among, matches
from mining.text.tails import BARS, DASHES, MARKS, Tails

_MOST_PARTS = 4  # that are cut from one text
_HEADLINE = r"\S \S+ \S|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"
_SEPARATOR = "|".join(mark.replace("|", r"\|") for mark in (*DASHES, *BARS))
_DATELINE = r"(?:[A-ZÀ-Ý][A-ZÀ-Ý.'/ -]+(?:, [^ ,(]+(?: [^ ,(]+)?){0,2} )?"  # "LOWTOWN, New Mexico, May 3 "
_OPENING_TAGS = (
    rf"(?s)^{_DATELINE}\((?P<name>{names.AGENCIES})\)(?:{_SEPARATOR})(?P<rest>.+)",
    rf"(?s)^[(\[](?P<name>{names.AGENCIES}|{names.KNOWN})[)\]]:? (?P<rest>.+)",
    rf"(?s)^(?P<name>{names.KNOWN})(?:{_SEPARATOR})(?P<rest>\S+ \S+ .+)",
)
_MAY_OPEN_WITH_TAG = rf"^[(\[]|^[^a-z][^a-z][^(]*\((?:{names.AGENCIES})\)|^(?:{names.KNOWN})(?:{_SEPARATOR})"


@dataclass(frozen=True)
class Suffixes:
    """What a corpus has shown of how its outlets sign their headlines."""

    repeated: tuple[str, ...] = ()  # last parts that close many different headlines, in lower case
    marks: tuple[str, ...] = ()  # those that an outlet's name follows as a rule
    marks_by_source: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # where a source shows its own rule


def cut_outlets(cleaned: pa.StringArray, rows: pa.Table, suffixes: Suffixes) -> tuple[pa.StringArray, pa.StringArray]:
    """Each text without its outlet's name and tagline, and that name. Both are null where nothing is cut.

    `rows` has each text's `source`, `outlet` and `link`.
    """
    cleaned = cleaned.cast(pa.string())
    parts = Tails.of(cleaned)
    data, offsets = bytes_and_offsets(cleaned)
    may_be_cut = np.diff(offsets) > 0
    may_be_cut[may_be_cut] = np.isin(data[offsets[:-1][may_be_cut]], list(b"(["))
    may_be_cut[parts.rows] = True
    nothing = pa.nulls(len(cleaned), pa.string())
    if not may_be_cut.any():
        return nothing, nothing

    texts = cleaned.filter(may_be_cut)
    bare, outlets = _cut_suffixes(texts, rows.select(["source", "outlet", "link"]).filter(may_be_cut), suffixes)
    may_have_tag = matches(bare, _MAY_OPEN_WITH_TAG)
    for pattern in _OPENING_TAGS if may_have_tag.any() else ():
        has_tag = may_have_tag.copy()
        has_tag[has_tag] = matches(bare.filter(has_tag), pattern)
        if has_tag.any():
            tags = pc.extract_regex(bare.filter(has_tag), pattern)
            bare = pc.replace_with_mask(bare, has_tag, tags.field("rest"))
            outlets = pc.replace_with_mask(outlets, has_tag, pc.coalesce(outlets.filter(has_tag), tags.field("name")))
    bare = pc.if_else(outlets.is_valid(), bare, None)
    return pc.replace_with_mask(nothing, may_be_cut, bare), pc.replace_with_mask(nothing, may_be_cut, outlets)


def is_recognised(parts: Tails, rows: pa.Table, suffixes: Suffixes) -> Mask:
    """Whether each last part is the row's own outlet, one that the corpus repeats, or plainly an outlet's name."""
    is_named = _each(names.is_outlet, parts.tails)
    in_brackets = ~parts.follow(DASHES + BARS)
    is_named[in_brackets] |= matches(parts.tails.filter(in_brackets), f"^(?:{names.AGENCIES})$")
    is_named[is_named] = matches(parts.heads.filter(is_named), _HEADLINE)
    return is_named | _is_repeated(parts, suffixes) | _is_own(parts.tails, rows.take(parts.rows))


def _cut_suffixes(texts: pa.StringArray, rows: pa.Table, suffixes: Suffixes) -> tuple[pa.StringArray, pa.StringArray]:
    """Cut last parts one at a time. The outlet is the last of them, unless that is a tagline and another is a name."""
    outlets, is_open = pa.nulls(len(texts), pa.string()), np.ones(len(texts), np.bool_)
    for _ in range(_MOST_PARTS):
        heads, tails = _cut_once(texts.filter(is_open), rows.filter(is_open), suffixes, outlets.filter(is_open))
        is_open[is_open] = as_mask(heads.is_valid())
        if not is_open.any():
            break
        earlier, tails = outlets.filter(is_open), tails.drop_null()
        is_better = _each(_is_tagline, earlier.fill_null("")) & ~_each(_is_tagline, tails)
        outlets = pc.replace_with_mask(outlets, is_open, pc.if_else(is_better, tails, pc.coalesce(earlier, tails)))
        texts = pc.replace_with_mask(texts, is_open, heads.drop_null())
        suffixes = Suffixes(suffixes.repeated)  # a rule speaks only for the very last part
    return texts, outlets


def _cut_once(
    texts: pa.StringArray, rows: pa.Table, suffixes: Suffixes, cut_before: pa.StringArray
) -> tuple[pa.StringArray, pa.StringArray]:
    """What is left of each text and what is cut from it, or nulls."""
    last = Tails.of(texts)
    is_cut = is_recognised(last, rows, suffixes) | _is_by_rule(last, rows, suffixes)
    is_cut |= as_mask(pc.equal(last.tails, cut_before.take(last.rows)).fill_null(False))

    # A name may hold a mark, as in "The Standard (HK)", or have a tagline after it that is seen nowhere else.
    before = Tails.of(last.heads)
    both = last.widened(before)
    is_known = matches(before.tails, f"^(?:{names.KNOWN})$") & matches(before.heads, _HEADLINE)
    is_first = is_known | _is_own(before.tails, rows.take(both.rows)) | _is_by_rule(both, rows, suffixes)
    is_both = is_first & ~is_cut[before.rows] | _is_repeated(both, suffixes) | _is_own(both.tails, rows.take(both.rows))
    is_both &= both.follow(DASHES + BARS)

    places = np.full(len(texts), -1)
    places[last.rows[is_cut]] = np.flatnonzero(is_cut)
    places[both.rows[is_both]] = len(last) + np.flatnonzero(is_both)
    taken = pa.array(places, mask=places < 0)
    heads = pa.concat_arrays([last.heads, before.heads])
    tails = pa.concat_arrays([last.tails, pc.if_else(_is_tagline(both.tails) & is_first, before.tails, both.tails)])
    return heads.take(taken), tails.take(taken)


def _is_repeated(parts: Tails, suffixes: Suffixes) -> Mask:
    if not suffixes.repeated:
        return np.zeros(len(parts), np.bool_)
    return _each(lambda tails: is_among(pc.utf8_lower(tails), suffixes.repeated), parts.tails)


def _is_own(tails: pa.StringArray, rows: pa.Table) -> Mask:
    """Whether each names its row's outlet, or the site that its row links to."""
    is_own = np.zeros(len(tails), np.bool_)
    for column in ("outlet", "link"):
        if rows[column].null_count < len(rows):
            given = rows[column].combine_chunks().cast(pa.string())
            is_equal = pc.equal(_keys(tails), _keys(names.hosts(given) if column == "link" else given))
            is_own |= as_mask(is_equal.fill_null(False))
    return is_own


def _is_by_rule(parts: Tails, rows: pa.Table, suffixes: Suffixes) -> Mask:
    """Whether each is a name that stands where its source nearly always names an outlet."""
    if not suffixes.marks and not any(suffixes.marks_by_source.values()):
        return np.zeros(len(parts), np.bool_)
    sources = pc.dictionary_encode(rows["source"].take(parts.rows).combine_chunks().cast(pa.string()))
    rules = [suffixes.marks_by_source.get(source, suffixes.marks) for source in sources.dictionary.to_pylist()]
    is_rule = np.array([[mark in rule for mark in MARKS] for rule in rules], np.bool_).reshape(-1, len(MARKS))
    is_placed: Mask = is_rule[sources.indices.to_numpy(), parts.marks]
    return is_placed & _each(names.is_like_a_name, parts.tails)


def _is_tagline(tails: pa.StringArray) -> Mask:
    return matches(tails, r", |(?:\S+ ){5}")


def _keys(values: pa.StringArray) -> pa.StringArray:
    distinct = pc.dictionary_encode(values)
    keys = names.name_keys(distinct.dictionary)
    return pc.if_else(pc.equal(keys, ""), None, keys).take(distinct.indices)


def _each(test: Callable[[pa.StringArray], Mask], values: pa.StringArray) -> Mask:
    """Ask once about each distinct value."""
    distinct = pc.dictionary_encode(values)
    answers: Mask = test(distinct.dictionary)[distinct.indices.to_numpy()]
    return answers
