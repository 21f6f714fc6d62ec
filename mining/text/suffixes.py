"""Learning from a sample of a corpus how its outlets sign their headlines."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.text import outlet_names as names
from mining.text.outlets import Suffixes, cut_outlets, is_recognised
from mining.text.strings import matches
from mining.text.tails import BARS, DASHES, MARKS, Tails

_FEWEST_HEADLINES = 3
_LEAST_SHARE = 0.005  # of the sample, for a few words after a dash: those may as well be whoever spoke
_LEAST_SHARE_OF_TAGLINE = 0.001  # for what follows a bar, or is long
_LEAST_SHARE_OF_OUTLET = 0.3  # of one outlet's or one source's rows, however few those are in the whole
_SHORTEST_HEADLINE = 25  # bytes, in the median. "Acme Fund II - Net Asset Value" has a label where a headline would be.
_FEWEST_FOR_A_RULE = 6  # rows


def learn_suffixes(cleaned: pa.StringArray, rows: pa.Table, earlier: Suffixes) -> Suffixes:
    """Add what a sample of distinct texts shows to what was known. `rows` has their `source`, `outlet` and `link`."""
    parts = Tails.of(cleaned)
    if not len(parts):
        return Suffixes(earlier.repeated, earlier.marks)
    suffixes = _with_repeated(earlier, parts, cleaned, rows)
    suffixes = _with_rules(suffixes, parts, rows)
    # A tagline may stand before the name, and so show only once that is cut.
    bare, _ = cut_outlets(cleaned, rows, suffixes)
    bare = pc.coalesce(bare, cleaned)
    parts = Tails.of(bare)
    suffixes = _with_repeated(suffixes, parts, bare, rows)
    # And a name may end in brackets, or in what is no name by itself.
    return _with_repeated(suffixes, parts.widened(Tails.of(parts.heads)), bare, rows)


def _with_repeated(suffixes: Suffixes, parts: Tails, texts: pa.StringArray, rows: pa.Table) -> Suffixes:
    # "Talks to resume - minister": small letters after a headline that has capitals go on with its sentence.
    goes_on = matches(parts.tails, r"^[\p{Ll} '-]+$") & matches(parts.heads, r"\p{Lu}")
    candidates = np.flatnonzero(names.may_be_outlet(parts.tails) & ~goes_on)
    places_of = defaultdict(list)
    for place, tail in zip(candidates, pc.utf8_lower(parts.tails.take(candidates)).to_pylist(), strict=True):
        places_of[tail].append(place)

    groups = pc.coalesce(rows["outlet"], names.hosts(rows["link"]), rows["source"].cast(pa.string()))
    group_of_row = pc.dictionary_encode(groups.combine_chunks()).indices.to_numpy()
    group_sizes, after_bar, heads = np.bincount(group_of_row), parts.follow(BARS), parts.heads.to_pylist()

    def is_suffix(tail: str, places: list[np.intp]) -> bool:
        headlines = {heads[place] for place in places}
        if len(headlines) < _FEWEST_HEADLINES or median(len(head.encode()) for head in headlines) < _SHORTEST_HEADLINE:
            return False
        is_tagline = after_bar[places].all() or tail.count(" ") >= 4
        group, in_group = Counter(group_of_row[parts.rows[places]]).most_common(1)[0]
        is_common = len(headlines) >= (_LEAST_SHARE_OF_TAGLINE if is_tagline else _LEAST_SHARE) * len(texts)
        if not is_common and in_group < max(_LEAST_SHARE_OF_OUTLET * group_sizes[group], _FEWEST_HEADLINES):
            return False
        # Whoever is in the news is named within headlines more often than after them.
        mentions = pc.match_substring(texts, parts.tails[places[0]].as_py()).true_count
        return bool(mentions < 2 * len(places))

    found = {tail for tail, places in places_of.items() if tail not in suffixes.repeated and is_suffix(tail, places)}
    return replace(suffixes, repeated=tuple(sorted({*suffixes.repeated, *found})))


def _with_rules(suffixes: Suffixes, parts: Tails, rows: pa.Table) -> Suffixes:
    """An aggregator names an outlet after nearly every headline, and many of those outlets only once."""
    is_known = is_recognised(parts, rows, suffixes) & parts.follow(DASHES + BARS)

    def marks_among(is_chosen: np.ndarray, size: int) -> tuple[str, ...]:
        if is_chosen.sum() < 2 / 3 * size:
            return ()
        known = np.bincount(parts.marks[is_chosen & is_known], minlength=len(MARKS))
        return tuple(mark for mark, count in zip(MARKS, known, strict=True) if count >= max(size / 5, 2))

    sources = pc.dictionary_encode(rows["source"].combine_chunks().cast(pa.string()))
    numbers = sources.indices.to_numpy()
    sizes, of_parts = np.bincount(numbers), numbers[parts.rows]
    by_source = {
        sources.dictionary[number].as_py(): marks_among(of_parts == number, sizes[number])
        for number in np.flatnonzero(sizes >= _FEWEST_FOR_A_RULE)
    }
    if len(rows) < _FEWEST_FOR_A_RULE:
        return replace(suffixes, marks_by_source={})
    return replace(suffixes, marks=marks_among(np.ones(len(parts), np.bool_), len(rows)), marks_by_source=by_source)
