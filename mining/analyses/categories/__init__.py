"""The user's own categories, from their names alone or with a few examples each."""

import os
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from mining.registry import Analysis, analyses
from mining.settings import Settings
from mining.settings.base import Strings

MOST_CATEGORIES = 200
MOST_EXAMPLES = 20_000

Examples = dict[str, Strings]


def _by_name(given: object) -> object:
    """A file's contents are stored, so that updates and workers need no file."""
    if isinstance(given, str | os.PathLike):
        from mining.analyses.categories.reading import read_categories

        return read_categories(os.fspath(given))
    if isinstance(given, list | tuple):
        return dict.fromkeys(map(str, given), ())
    return dict(given) if isinstance(given, Mapping) else given


def _within_limits(categories: Examples | None) -> Examples | None:
    if not categories:
        return None
    if not all(name.strip() for name in categories):
        raise ValueError("every category needs a name")
    if len(categories) > MOST_CATEGORIES or sum(map(len, categories.values())) > MOST_EXAMPLES:
        raise ValueError(f"give at most {MOST_CATEGORIES} categories, with {MOST_EXAMPLES:,} examples in all")
    return categories


class CategorySettings(Settings):
    """Categories"""

    categories: Annotated[Examples | str | None, BeforeValidator(_by_name), AfterValidator(_within_limits)] = Field(
        None, description="a table with a column `category` and, optionally, examples in a column `text`"
    )
    min_category_fit: float | None = Field(
        None,
        ge=0,
        le=1,
        description="below this a row has no category; 0 gives every row one (default: 0.25, or 0.05 by words alone)",
    )

    @property
    def analyses(self) -> tuple[str, ...]:
        """Giving categories is enough to ask for them."""
        chosen = {*super().analyses, *(["categories"] if self.categories else [])}
        return tuple(name for name in analyses() if name in chosen)


DECLARATION = Analysis(
    name="categories",
    steps=f"{__name__}.steps:Categories",
    needs=("terms", "meaning"),
    uses=("tone", "vader_compound", "polarity"),
    columns=("category", "category_fit"),
    tables=("categories", "category_trends"),
    settings=CategorySettings,
    section="mining.report.sections.categories:build",
    order=12,
)
