"""Putting sections, styles and scripts together."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from mining.report import charts, wording
from mining.report.blocks import Section
from mining.report.stored import ShownCluster

_STATIC = Path(__file__).with_name("static")
_COMPILED = Path(__file__).with_name("__pycache__")  # compiling the templates takes a third of a small report's time
_SCRIPTS = ("state.js", "tables.js", "clouds.js", "charts.js", "drawing.js", "picking.js", "turning.js", "address.js")


def page_of(title: str, byline: str, sections: list[Section], **more: object) -> str:
    """A page that needs no other file."""
    contents = {"title": title, "byline": byline, "sections": sections, "highlighted": [], "clusters": []}
    assets = {
        "theme": charts.THEME,
        "style": (_STATIC / "report.css").read_text("utf-8"),
        "plotly": _plotly_script().read_text("utf-8"),
        "script": "\n".join((_STATIC / name).read_text("utf-8") for name in _SCRIPTS),
    }
    return render("page.html", contents | more | assets)


def render(template: str, contents: Mapping[str, object]) -> str:
    return _environment().get_template(template).render(contents)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        bytecode_cache=FileSystemBytecodeCache(str(_COMPILED)) if os.access(_COMPILED, os.W_OK) else None,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"count": wording.count, "percent": wording.percent}
    environment.tests["cluster"] = lambda value: isinstance(value, ShownCluster)
    return environment


def _plotly_script() -> Path:
    """Found without importing Plotly, which would take longer than writing the page."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("The report needs the plotly package. Install it, or pass --no-report.")
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
