"""Groups of headlines that are copies of one another, but for a few words."""

from pydantic import Field

from mining.registry import Analysis
from mining.settings import Settings


class SimilaritySettings(Settings):
    """Near-duplicates"""

    near_duplicate_threshold: float = Field(
        0.7, ge=0.5, le=1, description="the least Jaccard similarity between the words of two copies of a headline"
    )


DECLARATION = Analysis(
    name="near-duplicates",
    steps=f"{__name__}.steps:NearDuplicates",
    columns=("near_duplicate_group",),
    tables=("near_duplicates",),
    settings=SimilaritySettings,
    section="mining.report.sections.repeats:build",
    order=90,
)
