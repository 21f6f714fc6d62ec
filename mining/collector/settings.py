"""The `[collect]` table of a job file."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator

from mining.errors import InputError
from mining.settings.base import Group, cause_of

KEY_VARIABLE = "NEWSAPI_KEY"

_SEARCH = {"q", "qInTitle", "searchIn", "sources", "domains", "excludeDomains", "from", "language"}
_TOP_HEADLINES = {"country", "category", "q"}
_SUBJECTS = {"q", "qInTitle", "sources", "domains", "country", "category"}
_LONGEST_QUERY = 500


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _as_list(value: object) -> object:
    return list(map(_path_as_text, value if isinstance(value, list | tuple) else [value]))


def _as_parameter(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


Query = dict[str, Annotated[str, BeforeValidator(_as_parameter)]]


class CollectSettings(Group):
    to: Annotated[str, BeforeValidator(_path_as_text)] = Field(min_length=1)
    feeds: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    newsapi: Annotated[tuple[Query, ...], BeforeValidator(_as_list)] = ()
    articles: bool = False
    timeout: float = Field(30, gt=0, le=3600)
    articles_minutes: float = Field(20, gt=0)
    newsapi_pages: int = Field(20, ge=1)
    newsapi_url: str = Field("https://newsapi.org/v2", pattern=r"^https?://")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        try:
            settings = cls.model_validate(given)
        except ValidationError as error:
            raise InputError(f"[collect] {_explain(error.errors()[0])}. See docs/collecting.md.") from None
        if not (settings.feeds or settings.newsapi):
            raise InputError("[collect] names no sources. Set `feeds` or `newsapi`. See docs/collecting.md.")
        return settings

    @field_validator("newsapi")
    @classmethod
    def _are_queries(cls, queries: tuple[Query, ...]) -> tuple[Query, ...]:
        for query in queries:
            if any(re.search("key|token", name, re.IGNORECASE) for name in query):
                raise ValueError(f"the key does not go in a job file; set the variable {KEY_VARIABLE}")
            allowed = _TOP_HEADLINES if wants_top_headlines(query) else _SEARCH
            if unknown := sorted(query.keys() - allowed):
                raise ValueError(f'this query cannot have "{unknown[0]}"; it can have {", ".join(sorted(allowed))}')
            if not any(map(query.get, _SUBJECTS)):
                raise ValueError(f"a query needs one of {', '.join(sorted(_SUBJECTS))}")
            if len(query.get("q", "")) > _LONGEST_QUERY:
                raise ValueError(f"NewsAPI allows q at most {_LONGEST_QUERY} characters")
        return queries


def wants_top_headlines(query: Query) -> bool:
    return "country" in query or "category" in query


def _explain(error: Mapping[str, Any]) -> str:
    """No value is quoted, since it may hold a secret."""
    name = str(error["loc"][0])
    if error["type"] == "missing":
        return 'needs `to`, the folder or s3:// URL for the articles, as in to = "inbox"'
    if error["type"] != "extra_forbidden":
        return f"{name}: {cause_of(error)}"
    if "key" in name.lower():
        return f"cannot hold a key. Set the variable {KEY_VARIABLE}"
    close = difflib.get_close_matches(name, CollectSettings.model_fields, n=1)
    return f'has no setting "{name}"' + (f'; the nearest is "{close[0]}"' if close else "")
