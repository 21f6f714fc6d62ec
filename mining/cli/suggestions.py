"""What to try next: commands that suit these results, ready to paste into a shell."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mining.store.commits import Snapshot
    from mining.store.folder import Folder


def suggestions(snapshot: Snapshot) -> dict[str, str]:
    """Command lines, by what each is for."""
    return {purpose: command_line(*words) for purpose, words in _suited(snapshot, as_typed(snapshot.out))}


def command_line(*words: object) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["headlines", *map(str, words)])


def as_typed(out: Folder) -> str:
    """From the working folder down, unless that would read as an option or a home folder."""
    place = str(out).removeprefix(os.path.join(os.getcwd(), ""))
    return str(out) if place.startswith(("-", "~")) or not place else place


def _suited(snapshot: Snapshot, out: str) -> Iterator[tuple[str, list[object]]]:
    manifest = snapshot.manifest
    if manifest.command in ("update", "refit") and manifest.added.documents:
        yield "Read what is new", ["brief", out]
    cluster, words = _largest_theme(snapshot)
    if cluster is not None:
        yield "Read the largest theme", ["show", out, "--cluster", cluster, "--order", "random", "--limit", 10]
        yield "Split it into sub-themes", ["focus", out, "--cluster", cluster, "--out", f"{out}/cluster-{cluster}"]
    if manifest.first_date:
        yield "Follow a word over time" if words else "Count rows over time", ["count", out, *words[:1]]
    elif words:
        yield "Search for a word", ["search", out, words[0]]
    if _has_outlets(snapshot):
        yield "Compare the outlets", ["contrast", out, "--by", "outlet"]
    if "stories" in manifest.tables:
        yield "List the biggest stories", ["stories", out]
    yield "List the tables", ["show", out]


def _largest_theme(snapshot: Snapshot) -> tuple[int | None, list[str]]:
    """Its id, and those of its terms that a query takes as plain words."""
    clusters = snapshot.table("clusters").to_pylist() if "clusters" in snapshot.manifest.tables else []
    if not (filled := [row for row in clusters if row["size"]]):
        return None, []
    largest = max(filled, key=lambda row: (not row.get("is_mixture"), row["size"]))
    return largest["cluster"], [term for term in largest["terms"] if term.isalpha() and not term.isupper()]


def _has_outlets(snapshot: Snapshot) -> bool:
    if "kept_sentiment" not in snapshot.manifest.tables:
        return False
    kept = snapshot.table("kept_sentiment", ["column", "value"]).to_pydict()
    return sum(column == "outlet" and bool(value) for column, value in zip(*kept.values(), strict=True)) > 1
