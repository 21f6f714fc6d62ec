"""Reaching a path or URL, and naming it without its secrets."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import fsspec

from mining.errors import InputError


def connect(url: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a path or URL, and the path within it."""
    options = {"use_listings_cache": False} if url.startswith("s3://") else {}
    filesystem, path = fsspec.core.url_to_fs(url, **options)
    return filesystem, path


def redact(text: str) -> str:
    """The text with every URL's credentials and query left out."""
    return re.sub(r"(https?://[^\s?]+)\?\S+", r"\1", re.sub(r"(?<=://)[^/\s]+@", "", text))


@contextmanager
def explaining(url: str) -> Iterator[None]:
    """Turn a storage failure at this place into a message that names its cause."""
    try:
        yield
    except PermissionError as error:
        raise InputError(f"{redact(url)}: permission denied.") from error
