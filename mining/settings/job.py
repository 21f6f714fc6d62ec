"""What a job does, and where."""

import re
from typing import Annotated, Literal

from pydantic import AliasChoices, Field, field_validator

from mining.registry import analyses
from mining.settings.base import Group, Names, Scope

TEXT_BYTES_A_ROW = 128
_MOST_PARTITION_ROWS = 4_000_000  # keeps a partition's text well below Arrow's 2 GB for one array


class JobSettings(Group):
    """The job"""

    only: Names = Field(
        default_factory=lambda: tuple(name for name, analysis in analyses().items() if analysis.is_default),
        description="the analyses to run, of {analyses} (default: {defaults})",
    )
    with_: Names = Field(
        (), validation_alias=AliasChoices("with_", "with"), description="analyses to add to the default ones"
    )
    duplicates: Literal["skip", "count"] = Field(
        "skip", description="whether repeats of a text count in models and statistics"
    )
    seed: int = Field(0, ge=0, lt=2**31, description="the same input and seed give the same tables")
    partition_size: Annotated[int, Scope.ADJUSTABLE] = Field(
        196_608,
        ge=1,
        le=_MOST_PARTITION_ROWS,
        description="the most rows in a partition, or a size of text such as 16MB",
    )
    report: Annotated[bool, Scope.THIS_RUN] = Field(True, description="write report.html")
    replace: Annotated[bool, Scope.THIS_RUN] = Field(False, description="allow a run that drops sources held in OUT")

    @field_validator("only", "with_")
    @classmethod
    def _are_analyses(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(name.lower().replace("_", "-") for name in names)
        if unknown := [name for name in names if name not in analyses()]:
            raise ValueError(f'there is no analysis "{unknown[0]}"; choose from {", ".join(analyses())}')
        return tuple(name for name in analyses() if name in names)

    @field_validator("partition_size", mode="before")
    @classmethod
    def _size_as_rows(cls, size: object) -> object:
        if isinstance(size, str) and re.search(r"[bB]\s*$", size):
            from dask.utils import parse_bytes

            return max(1, parse_bytes(size) // TEXT_BYTES_A_ROW)
        return size

    @property
    def analyses(self) -> tuple[str, ...]:
        return tuple(name for name in analyses() if name in self.only + self.with_)
