"""From what the user named to the list of sources."""

import glob
import logging
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.downloads import Download, is_web, name_of
from mining.sources.file_names import Format, data_members, format_by_name
from mining.sources.listing import NothingThere, held_any, list_sources
from mining.sources.notices import collecting, legible
from mining.sources.reading import text_head
from mining.sources.source import Source
from mining.sources.streams import ZIP_MAGIC, is_workbook, open_file, open_zip, starts_with
from mining.sources.text_files import judge
from mining.store.filesystems import connect, explaining, real_paths, size_and_version

log = logging.getLogger(__name__)

_JUDGED_TEXT_FILES = 12
_WITH_OUTLET = re.compile(r"([^=/\\]+)=(.+)", re.DOTALL)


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
        except NothingThere as nothing:
            if not held_any(os.fspath(given), stored):
                raise
            log.warning("%s The rows stored from there are kept.", nothing)
            continue
        real = real_paths(source.url for source in sources)
        for source in sources:
            identity = real[source.url] + (source.member or "") if source.url in real else source.name
            told = replace(source, outlet=outlet, notices=tuple(notices)) if outlet or notices else source
            first = found.setdefault(identity, told)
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
    return size_and_version(details) != (source.size, source.version)


def _outlet_and_input(given: Any, stored: Collection[str]) -> tuple[str | None, Any]:
    """NAME=INPUT names an outlet, unless it is itself a path, as date=2020-05-08 may be."""
    named = _WITH_OUTLET.fullmatch(given) if isinstance(given, str) else None
    if not named:
        return None, given
    if "://" not in given and (os.path.lexists(given) or glob.glob(given, recursive=True) or held_any(given, stored)):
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
        for source in [_web_source(url)] if is_web(url) else list_sources(url, out):
            yield from _members(source) if source.download or source.name.lower().endswith(".zip") else [source]


def _web_source(url: str) -> Source:
    download = Download(url)
    return Source(name_of(url), url, download.size, download.version, download=download)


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
