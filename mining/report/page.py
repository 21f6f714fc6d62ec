"""Putting sections, styles and scripts together."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mining.report import charts, wording
from mining.report.blocks import Section
from mining.report.sections import build_sections, overview
from mining.report.stored import ShownCluster, Stored

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("state.js", "tables.js", "clouds.js", "charts.js", "drawing.js", "picking.js", "turning.js", "address.js")


def whole_page(stored: Stored) -> str:
    return page_of(**_contents(stored))


def page_of(title: str, byline: str, sections: list[Section], **more: object) -> str:
    """A page that needs no other file."""
    contents = {"title": title, "byline": byline, "sections": sections, "highlighted": [], "clusters": []} | more
    return (
        _environment()
        .get_template("page.html")
        .render(
            contents,
            theme=charts.THEME,
            style=_trusted(_STATIC / "report.css"),
            plotly=_trusted(_plotly_script()),
            script=_trusted(*(_STATIC / name for name in _SCRIPTS)),
        )
    )


def summary(stored: Stored) -> str:
    return _environment().get_template("summary.html").render(_contents(stored))


def _contents(stored: Stored) -> dict[str, Any]:
    sections = build_sections(stored)
    return {
        "title": overview.title(stored),
        "byline": overview.byline(stored),
        "sections": sections,
        "highlighted": overview.highlights(sections),
        "clusters": list(stored.clusters.values()),
    }


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"count": wording.count, "percent": wording.percent}
    environment.tests["cluster"] = lambda value: isinstance(value, ShownCluster)
    return environment


def _trusted(*paths: Path) -> Markup:
    return Markup("\n".join(path.read_text("utf-8") for path in paths))


def _plotly_script() -> Path:
    """Found without importing Plotly, which would take longer than writing the page."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("The report needs the plotly package. Install it, or pass --no-report.")
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
