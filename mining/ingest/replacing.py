"""Refusing a run that would drop rows which only OUT still has."""

from __future__ import annotations

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mining.engine.lazy import Lazy
from mining.engine.shuffling import KeyRange
from mining.engine.storage import Storage
from mining.errors import InputError
from mining.ingest.blocks import RowBlock, hash_rows, sorted_by_key
from mining.ingest.digests import is_gone
from mining.ingest.options import under_stored_names
from mining.ingest.plan import Plan
from mining.ingest.rows import with_sources_numbered
from mining.ingest.unfinished import is_among
from mining.store.folder import Folder
from mining.store.manifest import Unfinished

_READ_NOW = -1


def refuse_to_drop_files(plan: Plan) -> None:
    """Before any reading. A file that has gone may be there under another name, which only its rows can show."""
    if plan.parent and not plan.settings.replace:
        inputs = [known for known in plan.missed_inputs if known.documents]
        named = {source.name for source in under_stored_names(plan.sources, plan.parent.inputs)}
        if left_out := {k.source: k.documents for k in inputs if k.source not in named and not is_gone(k)}:
            raise _refusal(plan.out, left_out)


def refuse_to_drop_rows(plan: Plan, blocks: list[Lazy], finished: list[Unfinished], storage: Storage) -> None:
    """Each stored row of a file that has changed or gone must be among the rows read, with its text and day."""
    if plan.parent is None or plan.settings.replace:
        return
    inputs = plan.parent.inputs.values()
    doubtful = [k.source for k in inputs if k.documents and (k.holds_lost_rows or k.source not in plan.unchanged)]
    if not doubtful:
        return
    stored = [Lazy(_stored, plan.out, path, doubtful, finished) for path in plan.parent.files("documents")]
    _, ranges = storage.shuffle_by_key(
        _send, [*stored, *(Lazy(_read_now, each) for each in blocks)], label="hash stored"
    )
    if dropped := sum(storage.engine.map(_dropped, ranges, label="find dropped rows"), Counter[int]()):
        raise _refusal(plan.out, {doubtful[at]: rows for at, rows in sorted(dropped.items())})


def _refusal(out: Folder, dropped: dict[str, int]) -> InputError:
    others = f" and {len(dropped) - 1} more" if len(dropped) > 1 else ""
    return InputError(
        f"{out}: holds rows from {next(iter(dropped))}{others}, which this run would drop "
        f"({sum(dropped.values()):,} in all). Add to them with `headlines update`, or allow it with --replace."
    )


def _stored(out: Folder, path: str, doubtful: list[str], finished: list[Unfinished]) -> pa.Table:
    rows = out.read_table(path, ["source", "row", "date", "text"])
    rows = with_sources_numbered(rows.filter(~is_among(rows, finished)), doubtful)
    return rows.filter(rows["source"].is_valid())


def _read_now(block: RowBlock) -> pa.Table:
    return block.rows.set_column(0, "source", pa.array(np.full(len(block.rows), _READ_NOW, np.int32)))


def _send(rows: pa.Table) -> tuple[pa.Table, None]:
    return sorted_by_key({"key": np.asarray(hash_rows(rows, ())["content"]), "source": rows["source"]}), None


def _dropped(keys: KeyRange) -> Counter[int]:
    entries = pa.concat_tables(keys.entries)
    is_read = pc.equal(entries["source"], _READ_NOW)
    is_kept = pc.is_in(entries["key"], entries["key"].filter(is_read))
    return Counter(entries["source"].filter(pc.invert(is_kept)).to_pylist())
