"""Exact counts of the most frequent n-grams, and each cluster's top phrases."""

from mining.registry import Analysis

DECLARATION = Analysis(
    name="ngrams",
    steps=f"{__name__}.steps:NgramCounts",
    uses=("cluster",),
    tables=("ngrams", "cluster_phrases"),
    section="mining.report.sections.words:build",
    is_default=True,
    order=20,
)
