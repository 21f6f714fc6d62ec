"""Topics, by latent Dirichlet allocation."""

from pydantic import Field

from mining.registry import Analysis
from mining.settings import Settings

MOST_TOPICS = 200


class TopicSettings(Settings):
    """Topics"""

    topics: int | None = Field(
        None, ge=1, le=MOST_TOPICS, description="the number of topics; default: 20, fewer for a small corpus"
    )


DECLARATION = Analysis(
    name="topics",
    steps=f"{__name__}.steps:Topics",
    needs=("terms",),
    columns=("topic", "topic_weight", "topic_mixture"),
    tables=("topics", "topic_terms", "term_topics", "topic_trends", "topic_map"),
    settings=TopicSettings,
    section="mining.report.sections.topics:build",
    order=60,
)
