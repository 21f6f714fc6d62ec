"""Reaching a path or URL, and naming it without its secrets."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from mining.errors import InputError, MiningError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

# A password may hold slashes, but a port is no password.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s]+|[^/\s:@\[]*:(?!\d+/)[^\s@]*)@")
_QUERY = re.compile(r"(https?://[^\s?]+)\?\S+")

Details = dict[str, Any]
"""What fsspec tells of a file."""


def connect(url: str) -> tuple[AbstractFileSystem, str]:
    """The file system that holds a path or URL, and the path within it."""
    import fsspec  # not sooner, since `--help` needs only `redact`

    if "://" not in url:
        return fsspec.filesystem("file"), os.path.abspath(os.path.expanduser(url))
    if _is_s3(url):
        from mining.store import s3

        if _CREDENTIALS.search(url):
            raise InputError(
                f"{redact(url)}: keys cannot go in an S3 URL. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        if not (path := url.partition("://")[2].rstrip("/")):
            raise InputError(f"{url}: no bucket is named. Write s3://BUCKET/PREFIX.")
        return s3.filesystem(), path
    try:
        filesystem, path = fsspec.core.url_to_fs(url)
    except (ValueError, ImportError) as error:
        raise InputError(f"{redact(url)}: {redact(str(error))}. Give a path or an s3:// URL.") from None
    return filesystem, path


def size_and_version(details: Details) -> tuple[int, str]:
    version = details.get("ETag") or details.get("mtime") or details.get("Last-Modified") or details.get("created")
    return details.get("size") or 0, str(version or "")


def real_paths(paths: Iterable[str]) -> dict[str, str]:
    """The `os.path.realpath` of each that is on this machine. Each folder's links are followed only once."""
    real_folder = cache(os.path.realpath)

    def real(path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(real_folder(folder), name)

    return {path: real(path) for path in paths if os.path.isabs(path)}


def redact(text: str) -> str:
    """The text with every URL's credentials and query left out."""
    return _QUERY.sub(r"\1", _CREDENTIALS.sub("", text)) if "://" in text else text


@contextmanager
def explaining(url: str) -> Iterator[None]:
    """Turn a storage failure at this place into a message that names its cause."""
    try:
        yield
    except Exception as error:
        if explained := _explain(error, url):
            raise explained from None  # the cause may quote a secret
        raise


def _explain(error: Exception, url: str) -> MiningError | None:
    place = redact(url)
    if _is_s3(url):
        from mining.store import s3

        return s3.explain(error, url, place)
    if isinstance(error, PermissionError):
        return InputError(f"{place}: permission denied.")
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return InputError(f"{place}: the disk is read-only.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return MiningError(f"{place}: the disk is full. Free some space and run the command again.")
    return None


def _is_s3(url: str) -> bool:
    return url.startswith(("s3://", "s3a://"))
