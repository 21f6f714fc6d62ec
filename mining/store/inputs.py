"""The records of a folder's many files. A manifest lists only the latest, and names one table that has the rest."""

from __future__ import annotations

from collections.abc import Mapping

import pyarrow as pa

from mining.store.folder import Folder
from mining.store.manifest import Input, Manifest

MOST_LISTED = 200


def read_inputs(out: Folder, path: str) -> dict[str, Input]:
    records = map(Input.model_validate_json, out.read_table(path)["record"].to_pylist())
    return {known.source: known for known in records}


def shortened(out: Folder, manifest: Manifest, table: str | None, in_table: Mapping[str, Input]) -> Manifest:
    """For a manifest that lists every input. It builds on the stored `table` until too much differs from that."""
    inputs = manifest.inputs
    if len(inputs) <= MOST_LISTED:
        return manifest
    differing = [known for known in inputs if known is not in_table.get(known.source)]
    if len(differing) > MOST_LISTED or [known.source for known in inputs[: len(in_table)]] != list(in_table):
        table, differing = f"runs/{manifest.run_id}/ledgers/inputs.parquet", []
        out.write_table(table, pa.table({"record": [known.model_dump_json(exclude_defaults=True) for known in inputs]}))
    return manifest.model_copy(update={"inputs": differing, "earlier_inputs": table})
