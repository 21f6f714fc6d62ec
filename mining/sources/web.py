"""Fetching a web address: sent as it was given, through the environment's proxy, and patient with faults that pass."""

import logging
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import IO

import httpx2

from mining.errors import InputError, MiningError
from mining.sources.limits import MB
from mining.store.filesystems import redact

log = logging.getLogger(__name__)

PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each further try
_LONGEST_PAUSE = 60
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_TIMEOUT = httpx2.Timeout(60, connect=15)  # of silence: a download that keeps moving may take any time
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Reply:
    is_new: bool  # False if the server says that nothing has changed; then nothing was written
    charset: str | None
    validators: dict[str, str]  # headers that ask, next time, for the content only if it has changed


class _Passing(Exception):
    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


def fetch(
    url: str,
    sink: IO[bytes],
    *,
    headers: Mapping[str, str] | None = None,
    most_bytes: int | None = None,
    most_seconds: float | None = None,
) -> Reply:
    """Write the content to an empty, seekable sink.

    A fault that a later run may not meet is a `MiningError`, and any other an `InputError`.
    """
    place, pauses = redact(url), iter(PAUSES)
    deadline = time.monotonic() + (most_seconds or float("inf"))
    while True:
        try:
            with _client(place) as client, client.stream("GET", url, headers=headers) as response:
                return _receive(response, sink, place, most_bytes, deadline)
        except _Passing as fault:
            pause = max(next(pauses, float("inf")), fault.pause)
            if pause > min(_LONGEST_PAUSE, deadline - time.monotonic()):
                raise MiningError(f"{place}: the download failed ({fault}). Run the command again later.") from None
            log.info("%s: %s; trying again in %g s", place, fault, pause)
            time.sleep(pause)
            sink.seek(0)
            sink.truncate()


@contextmanager
def _client(place: str) -> Iterator[httpx2.Client]:
    def hide_address(record: logging.LogRecord) -> bool:
        record.msg, record.args = redact(record.getMessage()), ()
        return True

    its_log, agent = logging.getLogger("httpx2"), f"headline-mining/{version('headline-mining')}"
    its_log.addFilter(hide_address)
    try:
        with httpx2.Client(timeout=_TIMEOUT, follow_redirects=True, headers={"User-Agent": agent}) as client:
            yield client
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        cause = redact(str(error)) or type(error).__name__
        is_lasting = isinstance(error, httpx2.UnsupportedProtocol | httpx2.LocalProtocolError) or _is_untrusted(error)
        if isinstance(error, httpx2.TransportError) and not is_lasting:
            raise _Passing(cause) from None
        raise InputError(f"{place}: it cannot be fetched ({cause}). Check the address.") from None
    finally:
        its_log.removeFilter(hide_address)


def _is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or _is_untrusted(error.__cause__ or error.__context__)
    )


def _receive(response: httpx2.Response, sink: IO[bytes], place: str, most_bytes: int | None, deadline: float) -> Reply:
    status, asked_pause = response.status_code, response.headers.get("Retry-After", "")
    if status in _PASSING_STATUSES:
        raise _Passing(f"status {status}", int(asked_pause[:9]) if asked_pause.isdecimal() else 0)
    if status != httpx2.codes.NOT_MODIFIED and not response.is_success:
        raise InputError(f"{place}: it cannot be fetched (status {status}). Check the address.")
    for block in response.iter_bytes():
        sink.write(block)
        if most_bytes and sink.tell() > most_bytes:
            raise InputError(f"{place}: its content is over the limit of {most_bytes / MB:g} MB.")
        if time.monotonic() > deadline:
            raise _Passing("it took too long")
    validators = {asking: response.headers[name] for name, asking in _VALIDATORS.items() if name in response.headers}
    return Reply(response.is_success, response.charset_encoding, validators)
