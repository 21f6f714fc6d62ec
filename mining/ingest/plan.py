"""What a command has to do, settled before any long work."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import Any, Literal

from propcache.api import cached_property

from mining.errors import InputError
from mining.ingest.focus import Focus, inherited_settings
from mining.ingest.forgetting import sources_meant
from mining.ingest.options import FOR_ONE_UPDATE, as_read_before, new_outlets, under_stored_names
from mining.ingest.rows import stored_names
from mining.ingest.upgrading import upgraded
from mining.selection import Selection
from mining.settings import Settings, field_name, flag
from mining.sources import Source, find_sources
from mining.store.commits import Snapshot, latest
from mining.store.damage import damage_to_mend, refuse_damage, refuse_orphans, without
from mining.store.folder import Folder
from mining.store.manifest import FORMAT_VERSION, Input

INPUT_BYTES_A_ROW = 64


@dataclass(frozen=True)
class Plan:
    command: Literal["run", "update", "refit", "forget"]
    out: Folder
    settings: Settings
    sources: list[Source]  # to be read
    parent: Snapshot | None  # what OUT holds now
    unchanged: frozenset[str] = frozenset()  # sources among the inputs that are stored as they are
    forgotten: frozenset[str] = frozenset()
    damaged: tuple[str, ...] = ()  # stored files that a refit does without
    outlets: Mapping[str, str] = field(default_factory=dict)  # for stored sources that NAME=INPUT names anew
    focus: Focus | None = None  # the rows to take, where they come from other results and not from sources

    @property
    def base(self) -> Snapshot | None:
        """The state whose rows are carried on."""
        return None if self.command == "run" else self.parent

    @property
    def input_bytes(self) -> int:
        return self.focus.rows * INPUT_BYTES_A_ROW if self.focus else sum(source.size for source in self.sources)

    @property
    def has_new_input(self) -> bool:
        return not self.focus.is_current if self.focus else bool(self.sources)

    @property
    def stored_inputs(self) -> dict[str, Input]:
        return self.base.inputs if self.base else {}

    @cached_property
    def missed_inputs(self) -> list[Input]:
        """Those in OUT that have changed, moved or gone, unless they may be dropped."""
        inputs = self.parent.inputs if self.parent and (self.base or not self.settings.replace) else {}
        return [known for name, known in inputs.items() if name not in self.unchanged]

    @property
    def must_rebuild(self) -> bool:
        """Whether nothing but the stored rows and the models can be built on."""
        is_old = self.base is not None and self.base.manifest.format_version < FORMAT_VERSION
        return is_old or bool(self.forgotten or self.damaged or self.outlets)

    @cached_property
    def lasting_settings(self) -> dict[str, Any]:
        """What the manifest records. An update's reading options are not among them."""
        earlier = self._stored_settings if self.base else {}
        return self.settings.stored() | {name: earlier[name] for name in FOR_ONE_UPDATE & earlier.keys()}

    @property
    def changes_tables(self) -> bool:
        """Whether the command asks for other tables than the stored ones, even with no new row."""
        aside = {"partition_size": 0}
        return bool(self.outlets) or self.lasting_settings | aside != self._stored_settings | aside

    @property
    def commit(self) -> int:
        return self.parent.manifest.commit + 1 if self.parent else 1

    @cached_property
    def run_id(self) -> str:
        """The same for the same work, so that a restarted run finds what it had finished."""
        work = [
            self.command,
            [(source.name, source.size, source.version, source.outlet) for source in self.sources],
            sorted(self.forgotten),
            self.damaged,
            self.outlets,
            self.focus and self.focus.record,
            self.settings.stored(),
            version("headline-mining"),
            self.parent.manifest.run_id if self.parent else None,
        ]
        return f"{self.commit:06d}-{hashlib.sha256(json.dumps(work, sort_keys=True).encode()).hexdigest()[:16]}"

    @property
    def run_folder(self) -> str:
        return f"runs/{self.run_id}"

    @cached_property
    def _stored_settings(self) -> dict[str, Any]:
        return _settings(self.parent.manifest.settings).stored() if self.parent else {}


def plan_run(inputs: Sequence[Any], out: Folder, given: Mapping[str, Any]) -> Plan:
    settings = _settings(given)
    sources = _find(inputs, settings, out)
    parent = _to_be_replaced(out, settings)
    return Plan("run", out, settings, sources, parent, _unchanged(sources, None if settings.replace else parent))


def plan_focus(whole: Snapshot, selection: Selection, out: Folder, given: Mapping[str, Any]) -> Plan:
    """An earlier focus of the same results can be made again at any time, so it is replaced without asking."""
    settings = inherited_settings(whole, given)
    if out == whole.out or (out.is_local and os.path.realpath(out.url) == os.path.realpath(whole.out.url)):
        raise InputError(f"{out}: a focus cannot take the place of its parent. Give --out another folder.")
    earlier = _to_be_replaced(out, settings)
    if earlier and not settings.replace and (earlier.manifest.focus or {}).get("parent") != str(whole.out):
        raise InputError(f"{out}: holds other results. Give --out another folder, or drop them with --replace.")
    return Plan("run", out, settings, [], earlier, focus=Focus.of(whole, selection))


def plan_update(inputs: Sequence[Any], out: Folder, given: Mapping[str, Any], *, refit: bool) -> Plan:
    parent = latest(out)
    if parent is None:
        return plan_run(inputs, out, given)
    parent = upgraded(parent)
    settings, damaged = _adjusted(parent, given, refit=refit), damage_to_mend(parent) if refit else []
    if damaged:
        parent = without(parent, damaged)
    elif not refit:
        refuse_damage(parent)
    planned = partial(Plan, "refit" if refit else "update", out, settings, parent=parent, damaged=tuple(damaged))
    if parent.manifest.focus:
        return planned([], focus=Focus.following(parent, inputs, from_scratch=bool(damaged)))
    if refit and not inputs and not parent.manifest.counts.documents:
        raise InputError(f"{out}: holds no rows to fit models to. Name an input.")
    if not inputs and (refit or planned([]).changes_tables):
        return planned([])
    stored = parent.inputs
    found = under_stored_names(_find(inputs, settings, out, stored), stored)
    unchanged = _unchanged(found, parent)
    asked = settings.model_dump(mode="json", include={field_name(name) for name in given})
    sources = as_read_before([each for each in found if each.name not in unchanged], stored, unchanged, settings, asked)
    return planned(sources, unchanged=unchanged, outlets=new_outlets(found, stored, unchanged, settings))


def plan_forget(sources: Sequence[str], out: Folder, given: Mapping[str, Any]) -> Plan:
    parent = latest(out)
    if parent is None:
        raise InputError(f"{out}: no results there, so nothing to forget.")
    if focus := parent.manifest.focus:
        raise InputError(f"{out}: a focus has the rows of {focus['parent']}. Forget them there, then update the focus.")
    if not sources:
        raise InputError("Nothing to forget. Name a source, as the `source` column of `documents` has it.")
    parent = upgraded(parent)
    refuse_damage(parent)
    return Plan(
        "forget", out, _adjusted(parent, given, refit=False), [], parent, forgotten=sources_meant(parent, sources)
    )


def _to_be_replaced(out: Folder, settings: Settings) -> Snapshot | None:
    earlier = latest(out)
    if earlier is None and not settings.replace:
        # A first run that was interrupted leaves rows too, but no report and no later run.
        was_published = out.exists("report.html")
        refuse_orphans(out, (path for path in out.paths_in("runs") if was_published or "runs/000001-" not in path))
    return earlier


def _settings(*layers: Mapping[str, Any]) -> Settings:
    settings = Settings.of(*layers)
    return settings.model_copy(update={"keep": stored_names(settings.keep)})


def _adjusted(parent: Snapshot, given: Mapping[str, Any], *, refit: bool) -> Settings:
    stored = _settings(parent.manifest.settings)
    # `--with` adds to the stored analyses. Only a refit that lists them afresh takes any away.
    asked = _settings(parent.manifest.settings, {"with_": ()}, given)
    earlier = () if refit and "only" in given else stored.with_
    settings = _settings(parent.manifest.settings, given, {"with_": (*earlier, *asked.with_)})
    conflicts = settings.conflicts_with(stored)
    if "keep" in conflicts:
        kept = ", ".join(name.rstrip("_") for name in stored.keep) or "unset"
        raise InputError(
            f"{parent.out}: its rows were stored with --keep {kept}, and cannot gain or lose "
            "columns. Leave the setting out, or start again from the files with `headlines run`."
        )
    if conflicts and not refit:
        raise InputError(
            f"{parent.out}: its models were fitted with another {' and '.join(map(flag, conflicts))}. "
            "Leave the setting out, or fit again on all stored rows with `headlines update --refit`."
        )
    return settings


def _unchanged(sources: list[Source], parent: Snapshot | None) -> frozenset[str]:
    versions = {(known.source, known.size, known.version) for known in (parent.inputs.values() if parent else ())}
    return frozenset(source.name for source in sources if (source.name, source.size, source.version) in versions)


def _find(inputs: Sequence[Any], settings: Settings, out: Folder, stored: Collection[str] = ()) -> list[Source]:
    if not inputs:
        raise InputError("No input. Name a file, folder, glob or URL, or list `inputs` in the job file.")
    return find_sources(inputs, settings, out=out.url, stored=stored)
