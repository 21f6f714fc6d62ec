"""One self-contained page, made from the stored tables alone."""

from __future__ import annotations

from mining.store.commits import Snapshot


def write_report(snapshot: Snapshot, path: str) -> None:
    """Write the page to `path` under `snapshot.out`."""
    rows = "".join(f"<tr><th>{name}<td>{count:,}" for name, count in snapshot.manifest.counts)
    snapshot.out.write_bytes(path, f"<!doctype html><title>Headline report</title><table>{rows}</table>".encode())
