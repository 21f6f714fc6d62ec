"""A web address as an input. It is fetched once, and known by its content, since servers' dates and tags mislead."""

import codecs
import hashlib
import io
import os
import re
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import parse_qsl, urlsplit

from mining.sources import limits
from mining.store.filesystems import redact

_HELD_BYTES = 4 * limits.MB  # so little travels to the workers with its task
_SECRET = re.compile(
    r"(.* )?((api|app|access|auth|client|secret|session|subscription|user)? ?(key|token|secret|auth)( ?id)?"
    r"|sig|signature|credentials?|pass|password|passwd|authorization|jwt|hmac|expires?|expiry|policy|googleaccessid)"
    r"|x (amz|goog) .*|key pair id|s[etpvr]|sk(oid|tid|t|e)"
)
_PAGING = re.compile(r"\b(page|next|cursor|continuation|sort|search)")


class Download:
    """The content, in memory or in a temporary file that lasts as long as this object."""

    def __init__(self, url: str) -> None:
        from mining.sources.web import fetch

        descriptor, self._path = tempfile.mkstemp(prefix="headlines-")
        remove = weakref.finalize(self, Path(self._path).unlink, missing_ok=True)
        with open(descriptor, "w+b") as file:
            self.charset = _usable(fetch(url, file).charset)
            self.size = file.tell()
            file.seek(0)
            self.version = "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            self._url, self._content = url, file.read() if self.size <= _HELD_BYTES else None
        if self._content is not None:
            remove()

    def open(self) -> IO[bytes]:
        if self._content is not None:
            return io.BytesIO(self._content)
        if os.path.exists(self._path):
            return open(self._path, "rb")
        from mining.sources.web import fetch  # this is a worker on another machine

        copy = tempfile.TemporaryFile()  # noqa: SIM115
        fetch(self._url, copy)
        copy.seek(0)
        return copy


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def name_of(url: str) -> str:
    """The query may hold secrets, so pages of one address are told apart by a digest of its other parts."""
    query = [pair for pair in parse_qsl(urlsplit(url).query, keep_blank_values=True) if not _is_secret(pair[0])]
    return redact(url) + ("#" + hashlib.sha256(repr(query).encode()).hexdigest()[:8] if query else "")


def _is_secret(parameter: str) -> bool:
    """Whether it signs the request, and so may change from night to night for the same content."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", parameter)).lower()
    return bool(_SECRET.fullmatch(words)) and not _PAGING.search(words)


def _usable(charset: str | None) -> str | None:
    with suppress(LookupError):
        "".encode(name := codecs.lookup(charset or "").name)
        return "cp1252" if name in ("ascii", "iso8859-1") else name  # as browsers take them
    return None
