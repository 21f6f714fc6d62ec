"""How alike texts must be to count as copies."""

from pydantic import Field

from mining.settings.base import Group


class SimilaritySettings(Group):
    """Near-duplicates"""

    near_duplicate_threshold: float = Field(
        0.7, ge=0.5, le=1, description="the least Jaccard similarity between the words of two copies of a story"
    )
