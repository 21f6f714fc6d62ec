"""The vocabulary that clusters, topics and search share, and each row's counts of its terms."""

from mining.registry import Feature

DECLARATION = Feature(
    name="terms",
    steps=f"{__name__}.steps:TermCounts",
    tables=("terms", "word_index"),
    order=5,
)
