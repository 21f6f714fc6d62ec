"""How an analysis declares itself, and how the declarations are found."""

from __future__ import annotations

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from mining.errors import InputError

ENTRY_POINTS = "headline_mining.analyses"


@dataclass(frozen=True)
class Analysis:
    """All that the job knows of an analysis. Code is named as "module:attribute", and loaded only when it runs."""

    name: str
    steps: str  # its subclass of `mining.steps.Steps`
    needs: tuple[str, ...] = ()  # features that it builds on; "tagging.pos" asks for one part of a feature
    uses: tuple[str, ...] = ()  # columns of other analyses, which it gets in `tally` and `finish` if those run
    recalls: tuple[str, ...] = ()  # its columns as they were stored, which it gets in a refit
    columns: tuple[str, ...] = ()  # that it adds to `documents`
    tables: tuple[str, ...] = ()  # that it may publish
    approximates: tuple[str, ...] = ()  # those of its tables that updates may leave a little unlike one full run's
    settings: type[Any] | None = None  # a subclass of `mining.settings.Settings` with its own fields
    section: str | None = None  # the function that builds its section of the report
    lends_model: bool = False  # whether its model serves any selection of the rows, so that a focus need not fit one
    is_default: bool = False
    order: int = 1_000  # of its columns and its section among the others


class Feature(Analysis):
    """Work that analyses share. Users do not choose it: it runs if an analysis needs it."""


@cache
def declared() -> dict[str, Analysis]:
    """Every feature and analysis by name, in order: this package's, and those of installed plug-ins."""
    found: list[Analysis] = []
    for home in map(import_module, ("mining.features", "mining.analyses")):
        packages = [module.name for module in pkgutil.iter_modules(home.__path__) if module.ispkg]
        found += [import_module(f"{home.__name__}.{name}").DECLARATION for name in packages]
    for point in entry_points(group=ENTRY_POINTS):
        try:
            analysis = point.load()
        except Exception as error:
            raise InputError(f"The plug-in {point.value} cannot be loaded: {error}. Mend or uninstall it.") from error
        claimed = {name for other in found for name in (other.name, *other.columns, *other.tables)}
        if taken := claimed & {analysis.name, *analysis.columns, *analysis.tables}:
            raise InputError(f'The plug-in {point.value} declares "{min(taken)}", which is taken. Rename it there.')
        found.append(analysis)
    return {each.name: each for each in sorted(found, key=lambda each: (each.order, each.name))}


def analyses() -> dict[str, Analysis]:
    """Those that users can choose."""
    return {name: each for name, each in declared().items() if not isinstance(each, Feature)}


def with_needs(names: tuple[str, ...]) -> list[Analysis]:
    """These analyses and the features that they need, each after its needs."""
    ordered: dict[str, Analysis] = {}
    for analysis in map(declared().__getitem__, names):
        needed = with_needs(tuple(need.partition(".")[0] for need in analysis.needs))
        ordered |= {each.name: each for each in [*needed, analysis]}
    return list(ordered.values())


def parts_needed(feature: str, names: tuple[str, ...]) -> list[str]:
    """What these analyses ask of a feature that has parts."""
    needs = (need.partition(".") for analysis in with_needs(names) for need in analysis.needs)
    return sorted({part for name, _, part in needs if name == feature and part})


def load(reference: str) -> Any:
    return pkgutil.resolve_name(reference)
