"""For a focus: what was selected, and how large a part of its parent that is."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from mining.algorithms.periods import Timeline
from mining.report import charts, palette, wording
from mining.report.blocks import Block, Chart, Section
from mining.report.stored import Stored
from mining.report.timeline import THIN_SHARE, Calendar


def selected(stored: Stored) -> str:
    """The parent is named without its folder: the page gets sent to people who need not know the rest."""
    focus = stored.manifest.focus
    assert focus
    parent = wording.quoted(re.split(r"[/\\]", focus["parent"])[-1])
    return f"the rows of {parent} {wording.clipped(focus['description'])}".strip()


def build(stored: Stored) -> Section | None:
    if not stored.manifest.focus:
        return None
    daily = stored.table("parent_volume")
    rows, all_rows = (int(np.sum(daily[name])) for name in ("rows", "parent_rows"))
    is_narrowed = all_rows < stored.manifest.focus["rows"]
    findings = [
        f"This report covers {selected(stored)}: {rows:,} of its {all_rows:,} rows{' of those dates' * is_narrowed}, "
        f"or {wording.percent(rows / max(all_rows, 1))}."
    ]
    blocks: list[Block] = []
    daily = daily.rename_columns({"rows": "selected", "parent_rows": "rows"})
    timeline = Timeline.of(daily, stored.settings)
    periods = timeline.gather(daily, [])
    if calendar := Calendar.of(periods, timeline.unit, 1):
        own, parents = (calendar.sums(periods, periods[name], "is_complete")[None] for name in ("selected", "rows"))
        shares = own / np.where(parents >= max(THIN_SHARE * np.median(parents), 1), parents, np.nan)
        if (own < parents).any():
            peak = int(np.nanargmax(shares))
            findings.append(f"Their share was highest {calendar.during(peak)}, at {wording.percent(shares[peak])}.")
            blocks.append(_share_chart(calendar, shares))
    return Section("selection", "Selection", findings, blocks, headline="What was selected")


def _share_chart(calendar: Calendar, shares: NDArray[np.float64]) -> Chart:
    line = charts.line("Share", charts.dates(calendar.starts), shares, palette.ACCENT, ".2%", places=7)
    note = f"The selected rows as a share of all the parent's rows in each {calendar.each}."
    return charts.over_time(
        calendar, [line], ".2~%", name="parent_share", title="Share of all rows over time", note=note
    )
