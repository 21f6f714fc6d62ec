"""What a brief has besides stories: tracked phrases and, on a thin day, themes."""

from __future__ import annotations

from collections import Counter

import numpy as np

from mining.brief.covered import Covered, Positions
from mining.brief.items import READ_OF_EACH, Item
from mining.brief.likeness import BACKGROUND
from mining.selection import Selection
from mining.selection.language import Term


def tracked(covered: Covered) -> list[Item]:
    background = np.flatnonzero(covered.is_earlier)[-max(BACKGROUND, covered.rows) :]
    is_searched, items = covered.is_covered.copy(), []
    is_searched[background] = True
    for phrase in covered.snapshot.manifest.settings.get("track") or ():
        holds = covered.matching(Selection(match=Term(phrase, is_quoted=True)), is_searched)
        found = np.flatnonzero(holds & covered.is_covered)
        usual = float(holds[background].mean() * covered.rows) if len(background) >= covered.rows else None
        rows = covered.read(found[-READ_OF_EACH:])
        items.append(Item.of(rows, covered.table.settings, 1, rows=len(found), name=phrase, usual_rows=usual))
    return sorted(items, key=lambda item: -item.rows)


def themes(covered: Covered, untold: Positions, most: int) -> list[Item]:
    """The clusters that gained most, each with one of the `untold` headlines."""
    if most < 1 or "clusters" not in covered.snapshot.manifest.tables:
        return []
    clusters = np.asarray(covered.read(np.flatnonzero(covered.is_covered), ("cluster",))["cluster"])
    labels = dict(zip(*covered.snapshot.table("clusters", ["cluster", "label"]).to_pydict().values(), strict=True))
    rows, items = covered.read(untold), []
    for cluster, size in Counter(clusters[clusters >= 0].tolist()).most_common(most):
        own = rows.filter(np.asarray(rows["cluster"]) == cluster)
        items.append(Item.of(own, covered.table.settings, 1, rows=size, name=labels[cluster], outlets=[]))
    return items
