"""Every setting, from keywords, flags, a job file or a stored manifest."""

from __future__ import annotations

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mining.errors import InputError
from mining.settings.base import Scope
from mining.settings.clusters import ClusterSettings
from mining.settings.execution import ExecutionSettings
from mining.settings.job import JobSettings
from mining.settings.reading import ReadingSettings
from mining.settings.similarity import SimilaritySettings
from mining.settings.tagging import TaggingSettings
from mining.settings.text import TextSettings
from mining.settings.topics import TopicSettings
from mining.settings.trends import TrendSettings


class Settings(
    JobSettings,
    ReadingSettings,
    TextSettings,
    ClusterSettings,
    TrendSettings,
    TopicSettings,
    TaggingSettings,
    SimilaritySettings,
    ExecutionSettings,
):
    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Settings:
        """Validate settings, of which later layers override earlier ones."""
        values = {field_name(key): value for layer in layers for key, value in layer.items()}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(_explain(error.errors()[0])) from None

    def stored(self) -> dict[str, Any]:
        """What a manifest records."""
        return self.model_dump(
            mode="json", exclude={name for name in Settings.model_fields if _has(name, Scope.THIS_RUN)}
        )

    def conflicts_with(self, stored: Settings) -> list[str]:
        """The settings in which this differs from those that stored models were fitted with."""
        fixed = [name for name in self.stored() if not _has(name, Scope.ADJUSTABLE) and name not in ("only", "with_")]
        differing = [name for name in fixed if getattr(self, name) != getattr(stored, name)]
        return differing + (["only"] if self.analyses != stored.analyses else [])


def field_name(key: str) -> str:
    return "with_" if key == "with" else key.replace("-", "_")


def flag(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def read_job_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return {field_name(key): value for key, value in tomllib.loads(Path(path).read_text("utf-8-sig")).items()}
    except OSError as error:
        raise InputError(f"{path}: cannot read this job file: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: a job file is TOML in UTF-8, and this is not: {error}.") from None


def _has(name: str, scope: Scope) -> bool:
    return scope in Settings.model_fields[name].metadata


def _explain(error: Mapping[str, Any]) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str) and "[" not in part).rstrip("_")
    if error["type"] == "extra_forbidden":
        known = [name.rstrip("_") for name in Settings.model_fields] if len(error["loc"]) == 1 else []
        close = difflib.get_close_matches(place, known, n=1)
        return f'There is no setting "{place}". ' + (
            f'Did you mean "{close[0]}"?' if close else "See docs/settings.md."
        )
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if not place or isinstance(error["input"], dict):
        return f"{place or 'Settings'}: {cause}."
    return f"{place} = {json.dumps(error['input'], default=str, ensure_ascii=False)}: {cause}."
