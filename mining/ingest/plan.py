"""What a command has to do, settled before any long work."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal

from propcache.api import cached_property

from mining.errors import InputError
from mining.settings import Settings, flag
from mining.sources import Source, find_sources
from mining.store.commits import Snapshot, latest
from mining.store.folder import Folder
from mining.store.manifest import Input


@dataclass(frozen=True)
class Plan:
    command: Literal["run", "update", "refit"]
    out: Folder
    settings: Settings
    sources: list[Source]  # to be read
    parent: Snapshot | None  # what OUT holds now
    unchanged: frozenset[str] = frozenset()  # sources among the inputs that are stored as they are

    @property
    def base(self) -> Snapshot | None:
        """The state whose rows are carried on."""
        return None if self.command == "run" else self.parent

    @cached_property
    def stored_inputs(self) -> dict[str, Input]:
        return {known.source: known for known in self.base.manifest.inputs} if self.base else {}

    @property
    def commit(self) -> int:
        return self.parent.manifest.commit + 1 if self.parent else 1

    @cached_property
    def run_id(self) -> str:
        """The same for the same work, so that a restarted run finds what it had finished."""
        work = [
            self.command,
            [(source.name, source.size, source.version) for source in self.sources],
            self.settings.stored(),
            version("headline-mining"),
            self.parent.manifest.run_id if self.parent else None,
        ]
        return f"{self.commit:06d}-{hashlib.sha256(json.dumps(work, sort_keys=True).encode()).hexdigest()[:16]}"

    @property
    def run_folder(self) -> str:
        return f"runs/{self.run_id}"


def plan_run(inputs: Sequence[Any], out: Folder, given: Mapping[str, Any]) -> Plan:
    settings = Settings.of(given)
    sources = _find(inputs, settings, out)
    parent = latest(out)
    if parent and not settings.replace:
        names = {source.name for source in sources}
        # A file that was read more than once may have lost rows that only OUT still has.
        lost = [known for known in parent.manifest.inputs if known.source not in names or known.holds_lost_rows]
        if dropped := [known.source for known in lost if known.documents]:
            others = f" and {len(dropped) - 1} more" if len(dropped) > 1 else ""
            raise InputError(
                f"{out}: holds rows from {dropped[0]}{others}, which this run would drop. "
                "Add to them with `headlines update`, or allow it with --replace."
            )
    return Plan("run", out, settings, sources, parent)


def plan_update(inputs: Sequence[Any], out: Folder, given: Mapping[str, Any], *, refit: bool) -> Plan:
    parent = latest(out)
    if parent is None:
        return plan_run(inputs, out, given)
    stored, settings = Settings.of(parent.manifest.settings), Settings.of(parent.manifest.settings, given)
    conflicts = settings.conflicts_with(stored)
    if "keep" in conflicts:
        raise InputError(
            f"{out}: its rows were stored with --keep {', '.join(stored.keep) or 'unset'}, and cannot gain or lose "
            "columns. Leave the setting out, or start again from the files with `headlines run`."
        )
    if conflicts and not refit:
        raise InputError(
            f"{out}: its models were fitted with another {' and '.join(map(flag, conflicts))}. "
            "Leave the setting out, or fit again on all stored rows with `headlines update --refit`."
        )
    versions = {(known.source, known.size, known.version) for known in parent.manifest.inputs}
    found = _find(inputs, settings, out, [name for name, *_ in versions]) if inputs or not refit else []
    unchanged = frozenset(source.name for source in found if (source.name, source.size, source.version) in versions)
    sources = [source for source in found if source.name not in unchanged]
    return Plan("refit" if refit else "update", out, settings, sources, parent, unchanged)


def _find(inputs: Sequence[Any], settings: Settings, out: Folder, stored: Sequence[str] = ()) -> list[Source]:
    if not inputs:
        raise InputError("No input. Name a file, folder, glob or URL, or list `inputs` in the job file.")
    return find_sources(inputs, settings, out=out.url, stored=stored)
