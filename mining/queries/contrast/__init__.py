"""How groups of rows differ: in their themes, their words and their tone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.queries.contrast.distinctive import MOST_WORDED_ROWS, distinctive_words, examples
from mining.queries.contrast.members import NO_GROUP, Members
from mining.queries.contrast.statistics import SIGNIFICANCE, Means, Shares, compare_means, compare_shares
from mining.queries.contrast.wordings import Numbering
from mining.queries.groups import Grouping, names_of_clusters
from mining.queries.limits import most_rows
from mining.selection import Segment, Selection, StoredTable
from mining.store.commits import Snapshot
from mining.text.words import stop_list

if TYPE_CHECKING:
    import pandas as pd

Rows = list[dict[str, Any]]


class Findings(NamedTuple):
    """What is significant about one group, the strongest first."""

    themes: Rows
    words: Rows
    phrases: Rows
    tones: Rows
    examples: Rows

    @property
    def has_differences(self) -> bool:
        return bool(self.themes or self.words or self.phrases or self.tones)


@dataclass(frozen=True, repr=False)
class Contrast:
    """Five tables. In each, a group is compared with the other groups together."""

    snapshot: Snapshot
    tables: dict[str, pa.Table]
    by: str
    selection: Selection
    tone_column: str | None
    notices: list[str]

    @property
    def groups(self) -> pd.DataFrame:
        """Each group's size and overall tone."""
        return self.tables["groups"].to_pandas()

    @property
    def themes(self) -> pd.DataFrame:
        """Each theme's share of each group."""
        return self.tables["themes"].to_pandas()

    @property
    def words(self) -> pd.DataFrame:
        """The words and phrases that a group uses significantly more."""
        return self.tables["words"].to_pandas()

    @property
    def tone(self) -> pd.DataFrame:
        """Each group's tone within each theme."""
        return self.tables["tone"].to_pandas()

    @property
    def examples(self) -> pd.DataFrame:
        return self.tables["examples"].to_pandas()

    @property
    def names(self) -> list[str]:
        return list(self.tables["groups"]["group"].to_pylist())

    def about(self, group: str) -> Findings:
        own = {name: table.filter(pc.equal(table["group"], group)).to_pylist() for name, table in self.tables.items()}
        tones = [row for row in own["tone"] if row["is_significant"]]
        return Findings(
            [row for row in own["themes"] if row["is_significant"] and row["share"] > row["other_share"]],
            [row for row in own["words"] if row["kind"] == "word"],
            [row for row in own["words"] if row["kind"] == "phrase"],
            sorted(tones, key=lambda row: -abs(row["difference"])),
            own["examples"],
        )

    def write(self, to: str) -> None:
        """As a page, or as one table whose first column says which of the five a row belongs to."""
        from mining.queries.pages.contrast import contrast_page
        from mining.store.export import export_answer

        parts = [table.add_column(0, "table", pa.repeat(name, len(table))) for name, table in self.tables.items()]
        joined = pa.concat_tables(parts, promote_options="default")
        export_answer("contrast", joined, lambda: contrast_page(self), to, self.snapshot)

    def __repr__(self) -> str:
        return f"<Contrast of {', '.join(self.names)}: .{', .'.join(self.tables)}>"


def contrast(snapshot: Snapshot, by: str, values: Sequence[Any], selection: Selection, limit: int) -> Contrast:
    limit, table = most_rows(limit), StoredTable(snapshot)
    grouping, numbering = Grouping.of(table, by), Numbering(stop_list(table.settings))
    members = Members.of(selection.within(table), grouping, values, numbering)
    names = members.names

    themes, sums = _sums_by_theme(table, grouping, members)
    counts, tones = sums[0].astype(np.int64), (sums[1].astype(np.int64), sums[2], sums[3])
    sizes, is_theme = counts.sum(axis=0), np.asarray(themes["theme"].is_valid())
    themes = themes.filter(is_theme)
    overall = compare_means(*(each.sum(axis=0, keepdims=True) for each in tones))._replace(rows=members.rows[None])
    words = distinctive_words(table, members, sizes, numbering, limit)
    tables = {
        "groups": _long(names, pa.table({}), overall).add_column(2, "counted", pa.array(sizes)),
        "themes": _ordered(_long(names, themes, compare_shares(counts[is_theme], sizes)), names, "ratio"),
        "words": words,
        "tone": _ordered(_long(names, themes, compare_means(*(each[is_theme] for each in tones))), names, "rows"),
        "examples": examples(table, members, words, numbering),
    }
    groups = len(names) + members.left_out
    notices = {
        f"These are the {len(names)} largest of {groups:,} groups. Name others to compare them.": members.left_out,
        "A text counts once in each group that has it, however often it ran.": (sizes < members.rows).any(),
        f"Words were counted in an even sample of {MOST_WORDED_ROWS:,} rows at most.": sizes.sum() > MOST_WORDED_ROWS,
        "Tone is VADER's compound score.": table.tone == "vader_compound",
    }
    return Contrast(snapshot, tables, grouping.name, selection, table.tone, [text for text in notices if notices[text]])


def _sums_by_theme(table: StoredTable, grouping: Grouping, members: Members) -> tuple[pa.Table, NDArray[np.float64]]:
    """The themes; and by theme and group, the rows, those with a tone, and the sums of their tones and squares."""
    # The user's own categories are the themes that they care about.
    kinds = [name for name, mark in (("category", "category_fit"), ("cluster", "cluster")) if table.has(mark)]
    column = next((name for name in kinds if name != grouping.column), None)
    tone, groups = table.tone, len(members.names)

    def tally(segment: Segment) -> dict[Any, NDArray[np.float64]]:
        is_member = (group := members.group_of_row[segment.path]) != NO_GROUP
        if not is_member.any():
            return {}
        segment.read([name for name in (column, tone) if name])
        cells = segment.column(column) if column else pa.nulls(segment.size, pa.int8())
        themes = pc.dictionary_encode(cells.filter(is_member), null_encoding="encode")
        places = np.asarray(themes.indices, np.int64) * groups + group[is_member]
        tones = np.asarray(segment.column(tone), np.float64)[is_member] if tone else np.full(len(places), np.nan)
        amounts = None, ~np.isnan(tones), np.nan_to_num(tones), np.nan_to_num(tones) ** 2
        sums = np.array([np.bincount(places, each, len(themes.dictionary) * groups) for each in amounts])
        return dict(zip(themes.dictionary.to_pylist(), sums.reshape(4, -1, groups).swapaxes(0, 1), strict=True))

    totals: dict[Any, Any] = {}
    for found in table.map(tally):
        totals |= {theme: totals.get(theme, 0) + sums for theme, sums in found.items()}
    if column == "cluster" and table.has(column, pa.types.is_integer):
        labels = names_of_clusters(table.snapshot) | {-1: None}
        themes = {"cluster": list(totals), "theme": pa.array(map(labels.get, totals), pa.string())}
    else:
        themes = {"theme": pa.array(totals, pa.string())}
    return pa.table(themes), np.stack(list(totals.values()), axis=1)


def _long(names: list[str], labels: pa.Table, measures: Shares | Means) -> pa.Table:
    """One row for each group and each row of the labels."""
    places, groups = np.indices(measures.p.shape).reshape(2, -1)
    described = {name: labels[name].take(places) for name in labels.column_names}
    numbers = {name: pa.array(values.ravel(), from_pandas=True) for name, values in measures._asdict().items()}
    is_significant = measures.p_adjusted.ravel() < SIGNIFICANCE
    return pa.table({"group": pa.array(names).take(groups)} | described | numbers | {"is_significant": is_significant})


def _ordered(table: pa.Table, names: list[str], column: str) -> pa.Table:
    table = table.sort_by([(column, "descending"), ("theme", "ascending")])
    return table.take(pc.sort_indices(pc.index_in(table["group"], pa.array(names))))
