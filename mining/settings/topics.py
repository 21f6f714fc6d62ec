"""How topics are fitted."""

from pydantic import Field

from mining.settings.base import Group

MOST_TOPICS = 200


class TopicSettings(Group):
    """Topics"""

    topics: int | None = Field(
        None, ge=1, le=MOST_TOPICS, description="the number of topics; default: 20, fewer for a small corpus"
    )
