"""One self-contained page, made from the manifest and the bounded tables alone.

Commands share `wording`, so nothing heavy is imported until a page is made.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from mining.store.commits import Snapshot


def write_report(snapshot: Snapshot, path: str) -> None:
    """Write the page to `path` under `snapshot.out`."""
    from mining.report.page import page_of
    from mining.report.sections import contents_of

    snapshot.out.write_bytes(path, page_of(**contents_of(snapshot)).encode(errors="replace"))


def summary_html(snapshot: Snapshot) -> str:
    """The main findings and the largest clusters, as a fragment without scripts for a notebook."""
    from mining.report.page import render
    from mining.report.sections import contents_of

    return render("summary.html", contents_of(snapshot))


def figures(snapshot: Snapshot) -> dict[str, Figure]:
    """The page's charts by name, as they are when it opens."""
    from plotly.graph_objects import Figure

    from mining.report.blocks import Chart
    from mining.report.charts import standalone
    from mining.report.sections import contents_of

    blocks = [block for section in contents_of(snapshot)["sections"] for block in section.blocks]
    return {block.name: Figure(standalone(block)) for block in blocks if isinstance(block, Chart)}
