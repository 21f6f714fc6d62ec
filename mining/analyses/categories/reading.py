"""A table of categories, read as any input is."""

from __future__ import annotations

import os

from mining.analyses.categories import MOST_CATEGORIES, MOST_EXAMPLES
from mining.errors import InputError
from mining.settings import Settings
from mining.sources import find_sources, read


def read_categories(path: str) -> dict[str, list[str]]:
    """Each name, as it is first spelt, with its examples."""
    try:
        rows = _rows(path, keep=("text",))
    except InputError:  # it may have no examples
        try:
            rows = _rows(path, keep=())
        except InputError as error:
            raise InputError(f"--categories needs a table with a column `category`. {error}") from None
    spellings: dict[str, str] = {}
    categories: dict[str, list[str]] = {}
    for name, example in rows:
        name = " ".join(name.split())
        examples = categories.setdefault(spellings.setdefault(name.casefold(), name), [])
        examples += [example] if example and example.strip() else []
    if not categories:
        raise InputError(f"{path}: has no category in it. Give each one a row.")
    return categories


def _rows(path: str, keep: tuple[str, ...]) -> list[tuple[str, str | None]]:
    settings = Settings.of({"text_column": "category", "date_column": "none", "text_files": "lines", "keep": keep})
    rows: list[tuple[str, str | None]] = []
    for source in find_sources([path], settings, out=os.devnull):  # nothing is published
        for batch in read(source, settings):
            examples = batch.rows[settings.keep[0]].to_pylist() if keep else [None] * len(batch.rows)
            rows += zip(batch.rows["text"].to_pylist(), examples, strict=True)
            if len(rows) > MOST_EXAMPLES + MOST_CATEGORIES:  # enough to be refused
                return rows
    return rows
