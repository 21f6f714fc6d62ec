"""How the corpus is followed over time."""

from typing import Annotated, Literal

from pydantic import Field

from mining.settings.base import Group, Scope

Unit = Literal["day", "week", "month", "year"]


class PeriodSettings(Group):
    """Time"""

    period: Annotated[Unit | Literal["auto"], Scope.ADJUSTABLE] = Field(
        "auto", description="the period of trends and bursts; `auto` suits the corpus's span"
    )
