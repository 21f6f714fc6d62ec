"""From what the user named to the list of sources."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.source import Source
from mining.store.filesystems import connect, explaining, redact


def find_sources(inputs: Sequence[Any], settings: ReadingSettings, *, out: str) -> list[Source]:
    found = {}
    for given in inputs:
        filesystem, path = connect(os.fspath(given))
        listing = filesystem.glob(path, detail=True) if "*" in path else filesystem.find(path, detail=True)
        if not listing:
            raise InputError(f"{redact(os.fspath(given))}: no such file or folder.")
        for file, details in sorted(listing.items()):
            url = filesystem.unstrip_protocol(file).removeprefix("file://")
            found[url] = Source(url, url, details["size"], str(details.get("ETag") or details.get("mtime")))
    return list(found.values())


def has_changed(source: Source) -> bool:
    filesystem, path = connect(source.url)
    details = filesystem.info(path)
    return (details["size"], str(details.get("ETag") or details.get("mtime"))) != (source.size, source.version)
