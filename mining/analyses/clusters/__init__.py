"""Clusters of headlines about the same theme."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from mining.registry import Analysis
from mining.settings import Settings
from mining.settings.base import Scope

MOST_CLUSTERS = 500
MOST_CLUSTERS_IN_A_RANGE = 1_500
DEFAULT_SEEDS, DEFAULT_COMPARED_ROWS = 5, 20_000  # for `compare`


def _count_range_or_auto(value: object) -> int | str | None:
    if value is None or value == "auto":
        return value
    if isinstance(value, range) and value.step == 1:
        value = f"{value.start}..{value.stop - 1}"
    bounds = re.fullmatch(r"(\d+)(?:\.\.(\d+))?", str(value).strip())
    if not bounds:
        raise ValueError("give a number such as 20, a range such as 2..12, or auto")
    low, high = int(bounds[1]), int(bounds[2] or bounds[1])
    if low < 1 or max(low, high) > MOST_CLUSTERS:
        raise ValueError(f"the number of clusters must be from 1 to {MOST_CLUSTERS}")
    if not 0 < sum(range(low, high + 1)) <= MOST_CLUSTERS_IN_A_RANGE:
        raise ValueError(f"a range must rise, and its values may add up to {MOST_CLUSTERS_IN_A_RANGE:,} at most")
    return f"{low}..{high}" if bounds[2] else low


def _names_by_id(value: object) -> object:
    """Flags give a list of "3=Markets". One flag may hold several, with commas or semicolons between them."""
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list | tuple):
        return value
    pairs = [pair.partition("=") for entry in entries for pair in re.split(r"[,;]\s*(?=\d+\s*=)", str(entry))]
    if not all(cluster.strip().isdecimal() and name.strip() for cluster, _, name in pairs):
        raise ValueError('give a cluster\'s id and its name, such as "3=Markets"')
    return {int(cluster): name.strip() for cluster, _, name in pairs}


ClusterNames = dict[Annotated[int, Field(ge=0)], Annotated[str, Field(min_length=1)]]


class ClusterSettings(Settings):
    """Clusters"""

    clusters: Annotated[int | str | None, BeforeValidator(_count_range_or_auto)] = Field(
        None, description="a number, a range such as 2..12, or auto; default: 20, fewer for a small corpus"
    )
    restarts: int | None = Field(
        None, ge=1, le=100, description="k-means starts, of which the best is kept; default: 3, or 1 for a large corpus"
    )
    cluster_names: Annotated[ClusterNames, BeforeValidator(_names_by_id), Scope.ADJUSTABLE] = Field(
        default_factory=dict, description='your own label for a cluster, such as "3=Markets"; repeatable'
    )
    projection: Annotated[Literal["islands", "pca", "tsne"], Scope.ADJUSTABLE] = Field(
        "islands", description="how the map of clusters is laid out"
    )


DECLARATION = Analysis(
    name="clusters",
    steps=f"{__name__}.steps:Clusters",
    needs=("terms", "meaning"),
    recalls=("cluster",),
    columns=("cluster", "cluster_fit"),
    tables=(
        "clusters",
        "cluster_terms",
        "cluster_similarity",
        "cluster_map",
        "cluster_tree",
        "term_tree",
        "cluster_sweep",
        "drift",
        "lineage",
    ),
    settings=ClusterSettings,
    section="mining.report.sections.clusters:build",
    is_default=True,
    order=10,
)
