"""One self-contained page, made from the manifest and the bounded tables alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mining.report import charts, page
from mining.report.blocks import Chart
from mining.report.sections import build_sections
from mining.report.stored import Stored
from mining.store.commits import Snapshot

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

__all__ = ["figures", "summary_html", "write_report"]


def write_report(snapshot: Snapshot, path: str) -> None:
    """Write the page to `path` under `snapshot.out`."""
    snapshot.out.write_bytes(path, page.whole_page(Stored(snapshot)).encode(errors="replace"))


def summary_html(snapshot: Snapshot) -> str:
    """The main findings and the largest clusters, as a fragment without scripts for a notebook."""
    return page.summary(Stored(snapshot))


def figures(snapshot: Snapshot) -> dict[str, Figure]:
    """The page's charts by name, as they are when it opens."""
    from plotly.graph_objects import Figure

    blocks = [block for section in build_sections(Stored(snapshot)) for block in section.blocks]
    return {block.name: Figure(charts.standalone(block)) for block in blocks if isinstance(block, Chart)}
