"""From what the user named to the list of sources."""

import glob
import logging
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.downloads import Download, is_web, name_of
from mining.sources.file_names import Format, data_files, data_members, format_by_name
from mining.sources.lakes import live_files
from mining.sources.notices import collecting, legible, notify
from mining.sources.reading import text_head
from mining.sources.source import Source
from mining.sources.streams import ZIP_MAGIC, is_workbook, open_file, open_zip, starts_with
from mining.sources.text_files import judge
from mining.store.filesystems import connect, explaining, redact

log = logging.getLogger(__name__)

_JUDGED_TEXT_FILES = 12
_WILDCARD = re.compile(r"[*?\[]")
_MANIFEST = re.compile(r"(.*/)commits/\d{6}\.json")
_WITH_OUTLET = re.compile(r"([^=/\\]+)=(.+)", re.DOTALL)

Details = dict[str, Any]


class _NothingThere(InputError):
    """An input that names no files."""


def find_sources(
    inputs: Sequence[Any], settings: ReadingSettings, *, out: str, stored: Collection[str] = ()
) -> list[Source]:
    """Paths, folders, patterns, URLs and dataframes as sources: in the order given, and by name within each.

    An input may be empty only if one of the `stored` sources came from it.
    """
    found: dict[str, Source] = {}
    for outlet, given in (_outlet_and_input(each, stored) for each in inputs):
        notices: list[str] = []
        try:
            with collecting(notices):
                sources = list(_sources_of(given, out))
        except _NothingThere as nothing:
            if not _held_any(os.fspath(given), stored):
                raise
            log.warning("%s The rows stored from there are kept.", nothing)
            continue
        for source in sources:
            is_local = bool(source.url) and "://" not in source.url
            identity = os.path.realpath(source.url) + (source.member or "") if is_local else source.name
            first = found.setdefault(identity, replace(source, outlet=outlet, notices=tuple(notices)))
            if outlet and not first.outlet:
                found[identity] = replace(first, outlet=outlet)
            if (first.size, first.version) != (source.size, source.version):
                raise InputError(f"{source.name}: two different inputs have this name. Download them first.")
    return _with_text_files_judged(list(found.values()), settings)


def has_changed(source: Source) -> bool:
    """Whether the file is no longer as it was listed."""
    if not source.url or source.download:
        return False
    filesystem, path = connect(source.url)
    with explaining(source.url):
        try:
            details = filesystem.info(path)
        except FileNotFoundError:
            return True
    return _size_and_version(details) != (source.size, source.version)


def _outlet_and_input(given: Any, stored: Collection[str]) -> tuple[str | None, Any]:
    """NAME=INPUT names an outlet, unless it is itself a path, as date=2020-05-08 may be."""
    named = _WITH_OUTLET.fullmatch(given) if isinstance(given, str) else None
    if not named:
        return None, given
    if "://" not in given and (os.path.lexists(given) or glob.glob(given, recursive=True) or _held_any(given, stored)):
        return None, given
    return legible(named[1].strip()), named[2]


def _sources_of(given: Any, out: str) -> Iterator[Source]:
    if not isinstance(given, str | os.PathLike):
        from mining.sources.frames import frame_sources  # loads pandas

        yield from frame_sources(given)
        return
    url = os.fspath(given)
    if not url:
        raise InputError("An input's name is empty. Name a file, a folder, a pattern or a URL.")
    with explaining(url):
        for source in [_web_source(url)] if is_web(url) else _stored_sources(url, out):
            yield from _members(source) if source.download or source.name.lower().endswith(".zip") else [source]


def _stored_sources(url: str, out: str) -> list[Source]:
    filesystem, path = _located(url)
    try:
        details = filesystem.info(path)
    except FileNotFoundError:
        details = None
    if details and details["type"] != "directory":
        files = {path: details}
    else:
        root, files = (path.rstrip("/") + "/", _walk(filesystem, path)) if details else _match(filesystem, path, url)
        files = {file: files[file] for file in live_files(filesystem, files, root)}
        named = {file for file in files if not details and file.count("/") == path.count("/")}
        files = _data_among(
            _outside_results(files, root, out), root, redact(url), named if _has_ending(path) else set()
        )
        if not files:
            raise _NothingThere(f"{redact(url)}: no data files are there.")

    sources = []
    for file, details in files.items():
        full = filesystem.unstrip_protocol(file).removeprefix("file://")
        if details["type"] != "file":
            raise InputError(f"{full}: this is a pipe or a broken link. Save the rows to a file and name that.")
        sources.append(Source(legible(redact(full)), full, *_size_and_version(details)))
    return sources


def _held_any(url: str, names: Collection[str]) -> bool:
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
        for file in (Path(parent, name).as_posix() for name in names):
            files[file] = filesystem.info(file) if os.path.exists(file) else {"type": "other"}
    return files


def _raise(error: OSError) -> None:
    raise error


def _match(filesystem: Any, pattern: str, url: str) -> tuple[str, dict[str, Details]]:
    """The folder before the first wildcard, and the files that match or lie in a folder that does."""
    wildcard = _WILDCARD.search(pattern)
    matches = filesystem.glob(pattern, detail=True) if wildcard else {}
    if not (wildcard and matches):
        raise _NothingThere(f"{redact(url)}: no such file or folder.")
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


def _data_among(files: dict[str, Details], root: str, place: str, named: set[str]) -> dict[str, Details]:
    chosen = {root + path for path in data_files((file.removeprefix(root) for file in files.keys() - named), place)}
    chosen |= {file for file in named & files.keys() if "/." not in file[len(root) - 1 :]}
    return {file: files[file] for file in sorted(chosen)}


def _outside_results(files: dict[str, Details], root: str, out: str) -> dict[str, Details]:
    """A folder of inputs may hold this job's results, or another's."""
    own = _located(out)[1].rstrip("/") + "/"
    others = {manifest[1] for file in files if (manifest := _MANIFEST.fullmatch(file))} - {own}
    for folder in sorted(others):
        notify(f"{folder}: passing over the results of another run.")
    barred = [folder + part for folder in (own, *others) for part in ("commits/", "runs/", "report.html")]
    if not root.startswith(own):
        barred.append(own)
    return {file: details for file, details in files.items() if not file.startswith(tuple(barred))}


def _web_source(url: str) -> Source:
    download = Download(url)
    return Source(name_of(url), url, download.size, download.version, download=download)


def _size_and_version(details: Details) -> tuple[int, str]:
    version = next((details[key] for key in ("ETag", "mtime", "Last-Modified", "created") if details.get(key)), "")
    return details.get("size") or 0, str(version)


def _members(source: Source) -> list[Source]:
    with open_file(source) as file:
        if source.download and not starts_with(file, ZIP_MAGIC):
            return [source]
        with open_zip(file, source.name) as archive:
            if is_workbook(archive):
                return [source]
            members = data_members(archive, source.name)
    if len(members) == 1:
        return [replace(source, member=members[0])]
    return [replace(source, name=f"{source.name}/{member}", member=member) for member in members]


def _with_text_files_judged(sources: list[Source], settings: ReadingSettings) -> list[Source]:
    texts = [source for source in sources if format_by_name(source.member or source.name) is Format.TEXT]
    if settings.text_files or not texts:
        return sources
    spread = texts[:: -(-len(texts) // _JUDGED_TEXT_FILES)]
    kind = judge({source.name: text_head(source, settings) for source in spread})
    return [replace(source, text_files=kind) for source in sources]
