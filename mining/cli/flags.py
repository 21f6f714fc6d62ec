"""Flags, made from the fields of the settings."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from mining import registry
from mining.settings import all_settings, flag, groups, own_fields


def add_settings(parser: argparse.ArgumentParser, wanted: Sequence[type[BaseModel]] = ()) -> None:
    """A flag for each setting; tables of settings are for job files alone."""
    analyses = registry.analyses()
    lists = {
        "analyses": ", ".join(analyses),
        "defaults": ",".join(name for name in analyses if analyses[name].is_default),
    }
    for group in wanted or groups():
        section = parser.add_argument_group(group.__doc__)
        for name in own_fields(group):
            field = group.model_fields[name]
            kind = _bare(field.annotation)
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                continue
            text = (field.description or "").format(**lists) if name == "only" else field.description or ""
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
    return {name: value for name, value in vars(arguments).items() if name in all_settings().model_fields}


def _bare(annotation: Any) -> Any:
    """The type without its validators, and without None."""
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not type(None)]
        return _bare(kinds[0]) if len(kinds) == 1 else str
    return annotation
