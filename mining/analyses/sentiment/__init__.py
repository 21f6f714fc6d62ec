"""How positive or negative each row is."""

from mining.registry import Analysis

DECLARATION = Analysis(
    name="sentiment",
    steps=f"{__name__}.steps:Sentiment",
    uses=("cluster",),
    columns=("vader_neg", "vader_neu", "vader_pos", "vader_compound", "polarity", "subjectivity"),
    tables=("sentiment",),
    section="mining.report.sections.sentiment:build",
    is_default=True,
    order=30,
)
