"""How input files are read."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from mining.settings.base import Group, Scope, Strings

_OWN_COLUMNS = (
    "source",
    "row",
    "date",
    "text",
    "bare_text",
    "is_duplicate",
    "date_if_day_first",
    "tone",
    "cluster_fit",
)


class ReadingSettings(Group):
    """Reading the input"""

    text_column: Annotated[Strings | None, Scope.ADJUSTABLE] = Field(
        None, description="a name or a position from 1; several as `A,B` or `Top*`; default: found by name"
    )
    date_column: Annotated[str | None, Scope.ADJUSTABLE] = Field(
        None, description="a name, a position from 1, or `none` to go without dates; default: found by name"
    )
    keep: Strings = Field(
        (), description="an input column to carry into `documents` (`source` becomes `source_`); repeatable"
    )
    date_order: Annotated[Literal["day-first", "month-first"] | None, Scope.ADJUSTABLE] = Field(
        None, description="how to read 01/02/2024 in a file whose own dates do not settle it"
    )
    encoding: Annotated[str | None, Scope.ADJUSTABLE] = Field(
        None, description="such as cp1252; default: detected for each file"
    )
    text_files: Annotated[Literal["lines", "documents"] | None, Scope.ADJUSTABLE] = Field(
        None, description="whether a text file has a headline on each line or is one document; default: judged from it"
    )
    max_rejected: Annotated[float, Scope.ADJUSTABLE] = Field(
        0.05, ge=0, le=1, description="the share of rows that may be rejected before the run fails"
    )

    @field_validator("text_column", mode="before")
    @classmethod
    def _position_as_text(cls, column: object) -> object:
        return str(column) if isinstance(column, int) else column

    @field_validator("keep")
    @classmethod
    def _as_free_names(cls, keep: tuple[str, ...]) -> tuple[str, ...]:
        """An input's own "source" is kept as "source_". Columns are found whatever their punctuation."""
        return tuple(dict.fromkeys(f"{name}_" if name.lower() in _OWN_COLUMNS else name for name in keep))

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            "text".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("not a known encoding; try utf-8, utf-16 or cp1252") from None
        return encoding
