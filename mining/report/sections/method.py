"""Where every row went, and the settings, versions and timings of the run."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from mining import registry
from mining.report import wording
from mining.report.blocks import Block, Column, MarkedPiece, Quote, Quotes, Row, Section, Table, details
from mining.report.stored import Stored
from mining.sources.column_names import columns_used
from mining.store.filesystems import redact

_MOST_LISTED = 200
_MOST_NOTICES = 20


def build(stored: Stored) -> Section:
    manifest = stored.manifest
    settings = [Row([name.rstrip("_"), _setting(name, value)]) for name, value in sorted(manifest.settings.items())]
    blocks: list[Block] = [
        _accounts(stored),
        _inputs(stored),
        *_rejects(stored),
        *_notices(stored),
        Table(name="settings", title="Settings", columns=[Column("Setting"), Column("Value")], rows=settings, span=5),
        Table(
            name="versions",
            title="Versions",
            columns=[Column("Library"), Column("Version")],
            rows=[Row(pair) for pair in manifest.versions.items()],
            span=4,
        ),
        Table(
            name="timings",
            title="Timings",
            columns=[Column("Stage"), Column("Seconds", lambda seconds: wording.decimal(seconds, 2))],
            rows=[Row(pair) for pair in manifest.timings.items() if pair[0] != "report"],
            span=3,
        ),
    ]
    return Section("method", "Data and method", list(_findings(stored)), details(blocks))


def _findings(stored: Stored) -> Iterator[str]:
    manifest, counts = stored.manifest, stored.manifest.counts
    if counts.documents == counts.rows_read:
        yield f"Every row was usable: {counts.rows_read:,} in all."
    else:
        yield f"Of {wording.counted(counts.rows_read, 'rows')} read, {counts.documents:,} could be used."
    if counts.passed_over:
        yield f"{counts.passed_over:,} were passed over, because another row gave the same article."
    if counts.duplicates:
        role = "count like any other row" if stored.counted == "rows" else "count in volumes and cluster sizes only"
        share = wording.percent(counts.duplicates / counts.documents)
        yield f"Repeats of an earlier text, {share} of the rows used, {role}."
    if absent := [name for name, each in registry.analyses().items() if not any(map(stored.has, each.tables))]:
        yield f"The page has nothing from analyses that were not run: {wording.listed(absent)}."
    yield f"Every figure here comes from the stored tables of commit {manifest.commit}."


def _accounts(stored: Stored) -> Table:
    counts = stored.manifest.counts
    lines = {
        "Rows read": counts.rows_read,
        "Used": counts.documents,
        "Used, and repeating an earlier text": counts.duplicates,
        "Used, without a date": counts.undated,
        "Used, with a date that could not be read": counts.unreadable_dates,
        "Passed over, as the article was known": counts.passed_over,
        "Left out as blank": counts.blank,
        "Rejected": counts.rejected,
    }
    return Table(
        name="counts",
        title="Where the rows went",
        columns=[Column("Rows"), Column("Count", wording.count), Column("Of rows read", wording.percent)],
        rows=[Row([name, count, count / max(counts.rows_read, 1)]) for name, count in lines.items()],
        span=6,
    )


def _inputs(stored: Stored) -> Table:
    """Named from their common folder down: the page gets sent to people who need not know the rest."""
    inputs = list(stored.snapshot.inputs.values())
    shown = inputs[-_MOST_LISTED:]
    sources = [redact(each.source) for each in shown]
    folder = posixpath.commonprefix(sources).rpartition("/")[0] + "/"
    return Table(
        name="inputs",
        title="Inputs",
        note=(f"The last {len(shown)} of {len(inputs):,}. " if len(shown) < len(inputs) else "")
        + (f"Columns: {used}." if (used := columns_used(inputs)) else ""),
        columns=[Column("File"), Column("Rows used", wording.count), Column("Bytes", wording.count, minor=True)],
        rows=[
            Row([wording.clipped(source.removeprefix(folder)), each.documents, each.size])
            for source, each in zip(sources, shown, strict=True)
        ],
        span=6,
    )


def _rejects(stored: Stored) -> Iterator[Block]:
    if reasons := stored.manifest.reject_reasons:
        yield Table(
            name="rejects",
            title="Why rows were rejected",
            note="The stored table “rejects” has each of them.",
            columns=[Column("Reason"), Column("Rows", wording.count)],
            rows=[Row([wording.clipped(reason), rows]) for reason, rows in reasons.items()],
        )


def _notices(stored: Stored) -> Iterator[Block]:
    if notices := stored.manifest.notices:
        yield Quotes(
            title="Notes from the run",
            note=f"The first {_MOST_NOTICES} of {len(notices):,}." if len(notices) > _MOST_NOTICES else "",
            quotes=[Quote([MarkedPiece(wording.clipped(redact(notice), 500))]) for notice in notices[:_MOST_NOTICES]],
        )


def _setting(name: str, value: Any) -> str:
    if name == "ngrams":
        return "..".join(map(str, dict.fromkeys(value)))
    if name == "keep":
        value = [column.rstrip("_") for column in value]  # "source" is stored as "source_"
    if value is None:
        return "default"
    if isinstance(value, list | dict) and not value:
        return "none"
    if isinstance(value, list) or name == "categories":
        value = ", ".join(map(str, value))
    return wording.clipped(redact(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
