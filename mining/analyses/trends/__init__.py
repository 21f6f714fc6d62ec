"""Volume, share and sentiment over time, phrases that burst, and sentiment by a kept column."""

from typing import Annotated

from pydantic import Field

from mining.registry import Analysis
from mining.settings import Settings
from mining.settings.base import Names, Scope


class TrendSettings(Settings):
    """Trends"""

    track: Annotated[Names, Scope.ADJUSTABLE] = Field((), description="words or phrases to count in each period")


DECLARATION = Analysis(
    name="trends",
    steps=f"{__name__}.steps:Trends",
    uses=("cluster", "tone", "vader_compound", "polarity"),
    tables=("volume", "trends", "bursts", "tracked", "kept_sentiment"),
    settings=TrendSettings,
    section="mining.report.sections.trends:build",
    is_default=True,
    order=50,
)
