"""Every setting, from keywords, flags, a job file or a stored manifest."""

from __future__ import annotations

import difflib
import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Self, cast

from pydantic import BaseModel, ValidationError

from mining import registry
from mining.errors import InputError
from mining.settings.base import Scope, cause_of
from mining.settings.execution import ExecutionSettings
from mining.settings.job import JobSettings
from mining.settings.periods import PeriodSettings
from mining.settings.reading import ReadingSettings
from mining.settings.text import TextSettings


class Settings(JobSettings, ReadingSettings, TextSettings, PeriodSettings, ExecutionSettings):
    """An analysis with settings of its own subclasses this. `of` gives an instance of every such subclass at once."""

    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Self:
        """Validate settings, of which later layers override earlier ones."""
        values = {field_name(key): value for layer in layers for key, value in layer.items()}
        try:
            return cast(Self, all_settings().model_validate(values))
        except ValidationError as error:
            raise InputError(_explain(error.errors()[0])) from None

    @classmethod
    def for_reading(cls, stored: Mapping[str, Any]) -> Self:
        """From a manifest, less what belongs to plug-ins that are not installed here."""
        known = {name: value for name, value in stored.items() if name in all_settings().model_fields}
        chosen = {
            key: [name for name in known.get(key, ()) if name in registry.analyses()] for key in ("only", "with_")
        }
        return cls.of(known, chosen)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.model_fields_set, dict(self))

    def stored(self) -> dict[str, Any]:
        """What a manifest records. A plug-in that is only installed leaves no trace."""
        fields, chosen = type(self).model_fields, registry.with_needs(self.analyses)
        idle = (each.settings for each in registry.declared().values() if each.settings and each not in chosen)
        unused = {name for group in idle for name in own_fields(group)} - self.model_fields_set
        return self.model_dump(mode="json", exclude=unused | {name for name in fields if _has(name, Scope.THIS_RUN)})

    def conflicts_with(self, stored: Settings) -> list[str]:
        """The settings in which this differs from those that stored models were fitted with."""
        fixed = [name for name in self.stored() if not _has(name, Scope.ADJUSTABLE) and name not in ("only", "with_")]
        differing = [name for name in fixed if getattr(self, name) != getattr(stored, name)]
        return differing + (["only"] if self.analyses != stored.analyses else [])


def groups() -> list[type[BaseModel]]:
    """In the order in which help lists them."""
    *first, last = Settings.__bases__
    return [*first, *(each.settings for each in registry.declared().values() if each.settings), last]


def own_fields(group: type[BaseModel]) -> list[str]:
    inherited = Settings.model_fields if issubclass(group, Settings) else {}
    return [name for name in group.model_fields if name not in inherited]


@cache
def all_settings() -> type[Settings]:
    names = [name for group in groups() for name in own_fields(group)]
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f'Two analyses have a setting "{min(twice)}". Rename it in the plug-in.')
    return type("AllSettings", tuple(group for group in groups() if issubclass(group, Settings)), {})


def field_name(key: str) -> str:
    return "with_" if key == "with" else key.replace("-", "_")


def flag(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def _restore(given: set[str], values: dict[str, Any]) -> Settings:
    return all_settings().model_construct(given, **values)


def _has(name: str, scope: Scope) -> bool:
    return scope in all_settings().model_fields[name].metadata


def _explain(error: Mapping[str, Any]) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str) and "[" not in part).rstrip("_")
    if error["type"] == "extra_forbidden":
        known = [name.rstrip("_") for name in all_settings().model_fields] if len(error["loc"]) == 1 else []
        close = difflib.get_close_matches(place, known, n=1)
        return f'There is no setting "{place}". ' + (
            f'Did you mean "{close[0]}"?' if close else "See docs/settings.md."
        )
    cause = cause_of(error)
    if not place or isinstance(error["input"], dict):
        return f"{place or 'Settings'}: {cause}."
    return f"{place} = {json.dumps(error['input'], default=str, ensure_ascii=False)}: {cause}."
