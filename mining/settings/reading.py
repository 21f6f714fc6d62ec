"""How input files are read."""

from typing import Annotated

from pydantic import Field

from mining.settings.base import Group, Scope, Strings


class ReadingSettings(Group):
    """Reading the input"""

    text_column: Annotated[str | None, Scope.ADJUSTABLE] = Field(None, description="default: found by name")
    date_column: Annotated[str | None, Scope.ADJUSTABLE] = Field(None, description="default: found by name")
    keep: Strings = Field((), description="an input column to carry into `documents`; repeatable")
    max_rejected: Annotated[float, Scope.ADJUSTABLE] = Field(
        0.05, ge=0, le=1, description="the share of rows that may be rejected before the run fails"
    )
