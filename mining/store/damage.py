"""What to do about stored files that are missing or damaged."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from mining.errors import DamageError, damaged
from mining.store.commits import Snapshot, salvage
from mining.store.folder import Folder
from mining.store.seals import can_be_read, faults

RESTART_RECORD = r"models/[\w-]+/fitted\.json"

_DOCUMENTS = re.compile(r"runs/[^/]+/(.+/)?documents/[^/]+\.parquet")


def refuse_damage(snapshot: Snapshot, *, thorough: bool = False) -> None:
    _refuse(snapshot, faults(snapshot.out, snapshot.manifest, thorough=thorough))


def damage_to_mend(snapshot: Snapshot) -> list[str]:
    """The damaged files, if a refit can do without them."""
    found = faults(snapshot.out, snapshot.manifest, thorough=True)
    if found.keys() & _irreplaceable(snapshot):
        _refuse(snapshot, found)
    return list(found)


def without(snapshot: Snapshot, lost: Collection[str]) -> Snapshot:
    """The state less these files. Models were fitted on one another's results, so they all go if one does."""
    manifest = snapshot.manifest
    are_models_whole = not any(path in lost for files in manifest.models.values() for path in files.values())

    def left(listed: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: kept for name, paths in listed.items() if (kept := [path for path in paths if path not in lost])}

    whole = {"tables": left(manifest.tables), "ledgers": left(manifest.ledgers)}
    return Snapshot(snapshot.out, manifest.model_copy(update=whole | ({} if are_models_whole else {"models": {}})))


def refuse_orphans(out: Folder, names: Iterable[str]) -> None:
    """Where there is no manifest, nothing tells the rows of a lost commit from those of a run that never ended."""
    if any(map(_DOCUMENTS.fullmatch, names)):
        raise DamageError(
            f"{out}: it holds stored rows but no manifest. Restore {out / 'commits'} from a backup. {salvage(out)} "
            "If the rows are not needed, delete the folder."
        )


def reusable(out: Folder, run_folder: str) -> set[str]:
    """The files that an earlier attempt at the same run wrote. If one of them is damaged, it all starts again."""
    names = set(out.paths_in(run_folder))
    tables = [name for name in names if name.endswith(".parquet")]
    if all(out.each(lambda name: can_be_read(out, name), tables)):
        return names
    out.remove_files(name for name in names if re.search(RESTART_RECORD, name))
    return set()


def _irreplaceable(snapshot: Snapshot) -> set[str | None]:
    return {*snapshot.files("documents"), snapshot.manifest.earlier_inputs}


def _refuse(snapshot: Snapshot, found: dict[str, str]) -> None:
    if found:
        path = min(found, key=lambda path: path not in _irreplaceable(snapshot))
        others = f", and {len(found) - 1:,} more are damaged" if len(found) > 1 else ""
        raise damaged(str(snapshot.out), path, found[path] + others)
