"""Each row's length and reading ease, and how those and its sentiment are spread."""

from mining.registry import Analysis

DECLARATION = Analysis(
    name="stats",
    steps=f"{__name__}.steps:Stats",
    uses=("tone", "vader_compound", "polarity"),
    columns=("characters", "words", "mean_word_length", "stop_words", "reading_ease"),
    tables=("stats", "histograms", "stop_words", "extremes"),
    section="mining.report.sections.words:build",
    is_default=True,
    order=40,
)
