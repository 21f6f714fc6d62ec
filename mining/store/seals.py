"""Telling whether a stored file is still as it was published.

A listing shows a file that is missing, cut or written to, so a night need not read what it does not use.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable

from mining.errors import DamageError, MiningError, damaged
from mining.store import drafts
from mining.store.filesystems import connect, explaining, size_and_version
from mining.store.folder import Folder
from mining.store.manifest import Manifest, Seal


def sealed(out: Folder, manifest: Manifest) -> dict[str, Seal]:
    """A seal for each file but the report, once the disk has it. `manifest.seals` has those of the older files."""
    listed = _listed(out, manifest.files())
    if missing := manifest.files() - listed.keys():
        raise MiningError(f"{out}: {min(missing)} was removed during the run, so nothing was published. Run it again.")

    def seal(path: str) -> Seal:
        now, earlier = listed[path], manifest.seals.get(path)
        if earlier and (earlier.size, earlier.version) == (now.size, now.version):
            return earlier
        if earlier and (fault := _fault(out, path, earlier, now, thorough=False)):
            raise damaged(str(out), path, fault)
        if not out.is_local:
            return now
        crc32 = _crc32(out, path)
        if not earlier:
            with explaining(out.url):
                drafts.sync(f"{out.url}/{path}")
        return Seal(size=now.size, version=now.version, crc32=crc32)

    paths = _tables(manifest)
    return dict(zip(paths, out.each(seal, paths, syncs=True), strict=True))


def faults(out: Folder, manifest: Manifest, *, thorough: bool = False) -> dict[str, str]:
    """What is wrong with each damaged file. To be `thorough` is to read even the files that look untouched."""
    paths = _tables(manifest)
    listed = _listed(out, paths)
    found = out.each(lambda path: _fault(out, path, manifest.seals.get(path), listed.get(path), thorough), paths)
    return {path: fault for path, fault in zip(paths, found, strict=True) if fault}


def can_be_read(out: Folder, path: str) -> bool:
    try:
        with out.parquet(path, whole=True) as file:
            for group in range(file.num_row_groups):
                file.read_row_group(group, use_threads=False)
    except DamageError:
        return False
    return True


def _fault(out: Folder, path: str, seal: Seal | None, now: Seal | None, thorough: bool) -> str | None:
    if now is None:
        return "it is missing"
    if seal and now.size != seal.size:
        return f"it has {now.size:,} bytes, and had {seal.size:,}"
    if seal and seal.crc32 is not None and out.is_local:
        is_whole = (now.version == seal.version and not thorough) or _crc32(out, path) == seal.crc32
    else:  # copied to or from object storage, or of format 1
        is_whole = (now.version == seal.version if seal else not thorough) or can_be_read(out, path)
    return None if is_whole else "its bytes have changed"


def _tables(manifest: Manifest) -> list[str]:
    """Every update writes the report anew, so nothing builds on it."""
    return sorted(manifest.files() - {manifest.report})


def _listed(out: Folder, paths: Iterable[str]) -> dict[str, Seal]:
    """The files in those runs' folders that hold any of the paths."""

    def within(run: str) -> dict[str, Seal]:
        with explaining(out.url):
            filesystem, root = connect(f"{out.url}/{run}")
            found = filesystem.find(root, detail=True)
        stamps = {run + name[len(root) :]: size_and_version(details) for name, details in found.items()}
        return {path: Seal(size=size, version=version) for path, (size, version) in stamps.items()}

    runs = {"/".join(path.split("/")[:2]) for path in paths}
    return {path: seal for seals in out.each(within, runs) for path, seal in seals.items()}


def _crc32(out: Folder, path: str) -> int:
    with out.open(path) as file:
        return zlib.crc32(file.read_buffer())
