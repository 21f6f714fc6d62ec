"""The data files that a path, a folder or a pattern names."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from mining.errors import InputError
from mining.sources.file_names import data_files, format_by_name
from mining.sources.lakes import live_files
from mining.sources.notices import legible, notify
from mining.sources.source import Source
from mining.store.filesystems import Details, connect, redact, size_and_version

_WILDCARD = re.compile(r"[*?\[]")
_MANIFEST = re.compile(r"(.*/)commits/\d{6}\.json")


class NothingThere(InputError):
    """An input that names no files."""


def list_sources(url: str, out: str) -> list[Source]:
    """By name, and without the results in `out`."""
    filesystem, path = _located(url)
    try:
        details = filesystem.info(path)
    except FileNotFoundError:
        details = None
    if details and details["type"] != "directory":
        files = {path: details}
    else:
        root, files = (path.rstrip("/") + "/", _walk(filesystem, path)) if details else _match(filesystem, path, url)
        left = _outside_results(live_files(filesystem, files, root), root, out)
        named = {file for file in left if file.count("/") == path.count("/")} if _has_ending(path) else set()
        files = {file: files[file] for file in _data_among(left, root, redact(url), set() if details else named)}
        if not files:
            raise NothingThere(f"{redact(url)}: no data files are there.")

    sources, is_local = [], "file" in filesystem.protocol
    for file, details in files.items():
        full = file if is_local else filesystem.unstrip_protocol(file)
        if details["type"] != "file":
            raise InputError(f"{full}: this is a pipe or a broken link. Save the rows to a file and name that.")
        sources.append(Source(legible(redact(full)), full, *size_and_version(details)))
    return sources


def held_any(url: str, names: Collection[str]) -> bool:
    """Whether one of these sources came from there."""
    filesystem, path = _located(url)
    place = legible(filesystem.unstrip_protocol(path)).removeprefix("file://").rstrip("/")
    return any(fnmatchcase(name, place) or fnmatchcase(name, f"{place}/*") for name in names)


def _located(url: str) -> tuple[Any, str]:
    filesystem, path = connect(url)
    return filesystem, Path(os.path.normpath(path)).as_posix() if "file" in filesystem.protocol else path


def _walk(filesystem: Any, folder: str) -> dict[str, Details]:
    if "file" not in filesystem.protocol:
        return {file: details for file, details in filesystem.find(folder, detail=True).items() if file[-1] != "/"}
    files, seen = {}, set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link back to a folder already walked
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name == ".hoodie" or not name.startswith("."))
        prefix = Path(parent).as_posix().rstrip("/")
        for file in (f"{prefix}/{name}" for name in names):
            files[file] = {"type": "other"}
            with suppress(OSError):
                files[file] = filesystem.info(file)
    return files


def _raise(error: OSError) -> None:
    raise error


def _match(filesystem: Any, pattern: str, url: str) -> tuple[str, dict[str, Details]]:
    """The folder before the first wildcard, and the files that match or lie in a folder that does."""
    wildcard = _WILDCARD.search(pattern)
    matches = filesystem.glob(pattern, detail=True) if wildcard else {}
    if not (wildcard and matches):
        raise NothingThere(f"{redact(url)}: no such file or folder.")
    files = {}
    for path, details in matches.items():
        if details["type"] == "directory":
            files.update(_walk(filesystem, path))
        else:
            files[path] = filesystem.info(path) if details.get("islink") else details
    return pattern[: pattern.rfind("/", 0, wildcard.start()) + 1], files


def _has_ending(pattern: str) -> bool:
    """Whether a pattern such as *.dat asks for files by an ending that would not mark them as data."""
    return re.search(r"\.\w+$", pattern) is not None and format_by_name(pattern) is None


def _data_among(files: set[str], root: str, place: str, named: set[str]) -> list[str]:
    chosen = [root + path for path in data_files((file.removeprefix(root) for file in files - named), place)]
    return sorted(chosen + [file for file in named if "/." not in file[len(root) - 1 :]])


def _outside_results(files: set[str], root: str, out: str) -> set[str]:
    """A folder of inputs may hold this job's results, or another's."""
    own = _located(out)[1].rstrip("/") + "/"
    others = {manifest[1] for file in files if (manifest := _MANIFEST.fullmatch(file))} - {own}
    for folder in sorted(others):
        notify(f"{folder}: passing over the results of another run.")
    barred = tuple(folder + part for folder in (own, *others) for part in ("commits/", "runs/", "report.html"))
    barred += () if root.startswith(own) else (own,)
    return {file for file in files if not file.startswith(barred)}
