"""Publishing: a state exists once its numbered manifest does."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from propcache.api import cached_property

from mining.errors import ConflictError, DamageError, InputError
from mining.store.folder import Folder
from mining.store.inputs import read_inputs, shortened
from mining.store.ledger import FileRows
from mining.store.manifest import FORMAT_VERSION, Files, Input, Manifest
from mining.store.seals import sealed

Tables = dict[str, pa.Table]


@dataclass(frozen=True)
class Snapshot:
    """The files that one manifest names."""

    out: Folder
    manifest: Manifest

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """By source, in the order that they first came."""
        return self.earlier_inputs | {known.source: known for known in self.manifest.inputs}

    @cached_property
    def earlier_inputs(self) -> dict[str, Input]:
        return read_inputs(self.out, self.manifest.earlier_inputs) if self.manifest.earlier_inputs else {}

    @property
    def described(self) -> dict[str, Any]:
        """The manifest as JSON values, with every input listed."""
        return self.manifest.model_copy(update={"inputs": list(self.inputs.values())}).model_dump(mode="json")

    def files(self, table: str) -> list[str]:
        if table not in self.manifest.tables:
            raise InputError(f'{self.out}: no table "{table}". It has {", ".join(sorted(self.manifest.tables))}.')
        return self.manifest.tables[table]

    def table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.out.read_table(path, columns) for path in self.files(name))

    def schema(self, table: str) -> pa.Schema:
        with self.out.parquet(self.files(table)[0]) as file:
            return file.schema_arrow

    def parts(self, table: str) -> FileRows:
        """The files of a table that grows with the corpus; none if there is no such table."""
        return {path: self.manifest.file_rows[path] for path in self.manifest.tables.get(table, [])}

    def ledger(self, name: str) -> FileRows:
        return {path: self.manifest.file_rows[path] for path in self.manifest.ledgers.get(name, [])}

    def model(self, analysis: str) -> Tables:
        return read_tables(self.out, self.manifest.models.get(analysis, {}))

    def tally(self, analysis: str) -> Tables:
        return read_tables(self.out, self.manifest.tallies.get(analysis, {}))


def read_tables(out: Folder, files: Files) -> Tables:
    return dict(zip(files, out.each(out.read_table, files.values()), strict=True))


def write_tables(out: Folder, prefix: str, tables: Tables) -> Files:
    files = {name: f"{prefix}/{name}.parquet" for name in tables}
    out.each(lambda name: out.write_table(files[name], tables[name]), files)
    return files


def commit_path(number: int) -> str:
    return f"commits/{number:06d}.json"


def commit_numbers(out: Folder) -> list[int]:
    return sorted(int(name[:-5]) for name in (out / "commits").names() if re.fullmatch(r"\d{6,}\.json", name))


def read_commit(out: Folder, number: int) -> Snapshot:
    place = out / commit_path(number)
    try:
        fields = json.loads(out.read_bytes(commit_path(number)))
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{place}: written by a newer release of headline-mining. Upgrade to open it.")
        checksum = fields.pop("checksum", None)
        if checksum and checksum != _checksum(fields):
            raise ValueError("it has been altered")
        return Snapshot(out, Manifest.model_validate(fields))
    except (ValueError, KeyError, TypeError) as error:
        if earlier := [other for other in commit_numbers(out) if other < number]:
            way_out = f"Restore it from a backup, or remove it to go back to commit {earlier[-1]}."
        else:
            way_out = f"There is no earlier commit to go back to. Restore it from a backup. {salvage(out)}"
        raise DamageError(f"{place}: not a manifest, or a damaged one. {way_out}") from error


def salvage(out: Folder) -> str:
    """The way out when no manifest is left."""
    return f"Failing that, mine the stored rows again with `headlines run '{out}/runs/**/documents' --out ELSEWHERE`."


def _checksum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def latest(out: Folder) -> Snapshot | None:
    numbers = commit_numbers(out)
    return read_commit(out, numbers[-1]) if numbers else None


def overtaken(out: Folder, commit: int) -> ConflictError:
    return ConflictError(
        f"{out}: another run published commit {commit} first, so this one published nothing. "
        "Run the command again to build on that result."
    )


def publish(snapshot: Snapshot, base: Snapshot | None) -> Snapshot:
    """Make the snapshot current. If the same work was published meanwhile, that is returned instead."""
    out, earlier = snapshot.out, (base.manifest.earlier_inputs, base.earlier_inputs) if base else (None, {})
    manifest = shortened(out, snapshot.manifest, *earlier)
    manifest.seals = sealed(out, manifest)
    fields = json.loads(manifest.model_dump_json())
    fields["checksum"] = _checksum(fields)
    out.create(commit_path(manifest.commit), json.dumps(fields, indent=1, ensure_ascii=False).encode())
    published = read_commit(out, manifest.commit)
    if published.manifest.run_id != manifest.run_id:
        raise overtaken(out, manifest.commit)
    copy_report(published)
    return published


def copy_report(snapshot: Snapshot) -> None:
    if snapshot.manifest.report:
        snapshot.out.write_bytes("report.html", snapshot.out.read_bytes(snapshot.manifest.report))
