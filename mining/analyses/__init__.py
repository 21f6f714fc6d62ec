"""The analyses. Each module or package is named for its analysis, and exposes it as `ANALYSIS`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from mining.settings import Settings

if TYPE_CHECKING:
    from mining.analyses.base import Analysis


def chosen(settings: Settings) -> list[Analysis]:
    """The analyses that the settings ask for and those that they need, each after its needs."""
    ordered: dict[str, Analysis] = {}

    def add(name: str) -> None:
        kind: type[Analysis] = import_module(f"{__name__}.{name.replace('-', '_')}").ANALYSIS
        for needed in kind.needs:
            add(needed)
        ordered.setdefault(name, kind(settings))

    for name in settings.analyses:
        add(name)
    return list(ordered.values())
