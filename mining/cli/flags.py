"""Flags, made from the fields of the settings."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from mining.settings import Settings, flag


def add_settings(parser: argparse.ArgumentParser, groups: Sequence[type[BaseModel]] = Settings.__bases__) -> None:
    """A flag for each setting; tables of settings are for job files alone."""
    for group in groups:
        section = parser.add_argument_group(group.__doc__)
        for name, field in group.model_fields.items():
            kind = _bare(field.annotation)
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                continue
            text = field.description or ""
            if field.default not in (None, (), {}, False, True) and not field.default_factory and "default" not in text:
                text += f" (default: {','.join(field.default) if isinstance(field.default, tuple) else field.default})"
            options: dict[str, Any] = {"dest": name, "default": argparse.SUPPRESS, "help": text.replace("%", "%%")}
            if kind is bool:
                options["action"] = argparse.BooleanOptionalAction
            elif get_origin(kind) is Literal:
                options["metavar"] = "|".join(map(str, get_args(kind)))
            else:
                options["metavar"] = "N" if kind in (int, float) else name.rstrip("_").split("_")[-1].upper()
                options["action"] = "append" if kind == tuple[str, ...] or get_origin(kind) is dict else "store"
            section.add_argument(flag(name), **options)


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in Settings.model_fields}


def _bare(annotation: Any) -> Any:
    """The type without its validators, and without None."""
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not type(None)]
        return _bare(kinds[0]) if len(kinds) == 1 else str
    return annotation
