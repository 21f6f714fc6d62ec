"""The words and phrases that set each group apart, and headlines that show them in use."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.algorithms.top import contenders
from mining.queries.contrast import wordings
from mining.queries.contrast.members import NO_GROUP, Members
from mining.queries.contrast.statistics import SIGNIFICANCE, significant_shares
from mining.selection import Segment, StoredTable
from mining.selection.matching import having
from mining.text.strings import as_mask
from mining.text.tokens import Tokens

FEWEST_USES = 5
MOST_WORDED_ROWS = 5_000_000  # beyond this, words are counted in an even sample, so that memory has a bound
_EXAMPLES = 6
_EXAMPLE_COLUMNS = ("date", "text", "outlet", "link", "source", "row")


def distinctive_words(
    table: StoredTable, members: Members, sizes: NDArray[np.int64], numbering: wordings.Numbering, limit: int
) -> pa.Table:
    """For each group, the words and then the phrases that it uses significantly more, the surest first."""
    groups = len(sizes)
    steps = np.ones(groups, np.int64) if sizes.sum() <= MOST_WORDED_ROWS else -(-sizes * groups // MOST_WORDED_ROWS)

    def tally(segment: Segment) -> tuple[wordings.Tally, NDArray[np.intp]]:
        group = members.group_of_row[segment.path].copy()
        for number in np.flatnonzero(steps > 1):
            group[np.delete(np.flatnonzero(group == number), slice(None, None, steps[number]))] = NO_GROUP
        rows = np.bincount(group + 1, minlength=groups + 1)[1:]
        return wordings.tally(segment, group, numbering) if rows.any() else wordings.NOTHING, rows

    tallies, rows = zip(*table.map(tally), strict=True)
    codes, counts = wordings.frequent(tallies, groups, FEWEST_USES)
    tested, shares = significant_shares(counts, np.sum(rows, axis=0))
    codes = codes[tested]
    is_distinctive = (shares.p_adjusted < SIGNIFICANCE) & (shares.share > shares.other_share)
    tables = []
    for group, name in enumerate(members.names):
        for kind in ("word", "phrase"):
            found = np.flatnonzero(is_distinctive[:, group] & (wordings.is_phrase(codes) == (kind == "phrase")))
            found = found[contenders(shares.g2[found, group], limit)]
            texts = {"group": [name] * len(found), "kind": [kind] * len(found), "term": numbering.spell(codes[found])}
            columns = {column: pa.array(cells, pa.string()) for column, cells in texts.items()}
            columns |= {measure: values[found, group] for measure, values in shares._asdict().items()}
            ranked = pa.table(columns).sort_by([("g2", "descending"), ("term", "ascending")])
            tables.append(ranked[: min(limit, len(ranked))])
    return pa.concat_tables(tables)


def examples(table: StoredTable, members: Members, words: pa.Table, numbering: wordings.Numbering) -> pa.Table:
    """For each group, a headline for each of its surest wordings. A group that has none gets some ordinary ones."""
    columns = list(filter(table.has, _EXAMPLE_COLUMNS))
    found: list[dict[str, Any]] = []
    for number, name in enumerate(members.names):
        own = words.filter(pc.equal(words["group"], name)).sort_by([("g2", "descending")])
        wanted = _unrelated(own["term"].to_pylist()[: 10 * _EXAMPLES]) or [None] * _EXAMPLES
        rows_in = {path: np.count_nonzero(groups == number) for path, groups in members.group_of_row.items()}
        shown: dict[str, dict[str, Any]] = {}
        for path in sorted(filter(rows_in.__getitem__, rows_in), key=lambda path: -rows_in[path]):
            segment, is_free = table.segment(path), members.group_of_row[path] == number
            picked, wanted = _pick(numbering.read(segment)[0], is_free, wanted)
            rows = segment.rows(columns, np.isin(np.arange(segment.size), list(picked))).to_pylist()
            by_place = dict(zip(sorted(picked), rows, strict=True))
            shown |= {by_place[place]["text"]: by_place[place] | {"term": term} for place, term in picked.items()}
            if not wanted:
                break
        found += [row | {"group": name} for row in shown.values()]
    fields = [pa.field("group", pa.string()), pa.field("term", pa.string()), *map(table.schema.field, columns)]
    return pa.Table.from_pylist(found, pa.schema(fields))


def _pick(
    words: Tokens, is_free: NDArray[np.bool_], terms: list[str | None]
) -> tuple[dict[int, str | None], list[str | None]]:
    """A different row for each term, by its place; and the terms that no free row has."""
    picked: dict[int, str | None] = {}
    missing = []
    for number, term in enumerate(terms):
        accepted = [as_mask(pc.equal(words.vocabulary, word)) for word in (term or "").split()]
        if len(rows := np.flatnonzero(is_free & having(words, accepted) if accepted else is_free)):
            place = int(rows[(2 * number + 1) * len(rows) // (2 * len(terms))])
            picked[place], is_free[place] = term, False
        else:
            missing.append(term)
    return picked, missing


def _unrelated(terms: list[str]) -> list[str | None]:
    """The first few that share no word, since "lehman" and "lehman brothers" would show the same thing."""
    kept: list[str] = []
    for term in terms:
        if not set(term.split()) & {word for earlier in kept for word in earlier.split()}:
            kept.append(term)
    return list(kept[:_EXAMPLES])
