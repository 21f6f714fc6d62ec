"""Fetching a web address: sent as it was given, through the environment's proxy, and patient with faults that pass."""

import logging
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib.metadata import version
from math import inf
from typing import IO, Any

import httpx2

from mining.errors import InputError, MiningError
from mining.sources.limits import MB
from mining.store.filesystems import redact

log = logging.getLogger(__name__)

PRODUCT = "headline-mining"
PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each further try
_LONGEST_PAUSE = 60
_MOST_REDIRECTS = 20
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_TIMEOUT = httpx2.Timeout(60, connect=15)  # of silence: a download that keeps moving may take any time
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_TOO_SLOW = "it took too long"


@dataclass(frozen=True)
class Reply:
    status: int
    url: str  # after any redirects
    charset: str | None
    validators: dict[str, str]  # headers that ask, next time, for the content only if it has changed
    asked_pause: int  # seconds

    @property
    def is_new(self) -> bool:
        """Whether it has the content. If the server says that nothing has changed, it has not."""
        return httpx2.codes.is_success(self.status)


class Guard:
    """Sees every request of a fetch, redirects included, and may wait or raise a `MiningError`."""

    def before(self, url: httpx2.URL) -> None:
        """No connection has been made yet."""

    def connected(self, host: str, address: str) -> None:
        """Nothing has been sent yet. Not called for a connection to a proxy."""


class _Passing(Exception):
    """A fault that another try may not meet."""


@contextmanager
def new_client() -> Iterator[httpx2.Client]:
    """Threads may share one, which saves loading the trusted certificates for each fetch."""

    def hide_address(record: logging.LogRecord) -> bool:
        record.msg, record.args = redact(record.getMessage()), ()
        return True

    its_log, agent = logging.getLogger("httpx2"), f"{PRODUCT}/{version(PRODUCT)}"
    # Each request has a connection of its own, which its guard sees and its deadline can cut.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    its_log.addFilter(hide_address)
    try:
        with httpx2.Client(limits=limits, headers={"User-Agent": agent, "Connection": "close"}) as client:
            yield client
    finally:
        its_log.removeFilter(hide_address)


def fetch(
    url: str,
    sink: IO[bytes],
    *,
    client: httpx2.Client | None = None,
    headers: Mapping[str, str] | None = None,
    guard: Guard | None = None,
    most_bytes: float = inf,
    most_seconds: float = inf,
    pauses: Sequence[float] = PAUSES,
    any_status: bool = False,
) -> Reply:
    """Write the content to an empty, seekable sink.

    A fault that a later run may not meet is a `MiningError`, and any other an `InputError`. With `any_status`, a
    refusal is no fault: it is returned, and its body is written.
    """
    place, left = redact(url), iter(pauses)
    transfer = _Transfer(place, sink, guard or Guard(), most_bytes, time.monotonic() + most_seconds, any_status)
    with nullcontext(client) if client else new_client() as session:
        while True:
            reply, pause = None, next(left, inf)
            try:
                reply = transfer.attempt(session, url, headers)
                fault, pause = f"status {reply.status}", max(pause, reply.asked_pause)
            except _Passing as passing:
                fault = str(passing)
            is_passing = not reply or reply.status in _PASSING_STATUSES
            if not is_passing or pause > min(_LONGEST_PAUSE, transfer.seconds_left):
                break
            log.info("%s: %s; trying again in %g s", place, fault, pause)
            time.sleep(pause)
            sink.seek(0)
            sink.truncate()
    if reply and (any_status or reply.is_new or reply.status == httpx2.codes.NOT_MODIFIED):
        return reply
    if is_passing:
        raise MiningError(f"{place}: the download failed ({fault}). Run the command again later.")
    raise InputError(f"{place}: it cannot be fetched ({fault}). Check the address.")


@dataclass
class _Transfer:
    place: str
    sink: IO[bytes]
    guard: Guard
    most_bytes: float
    deadline: float
    any_status: bool

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def attempt(self, client: httpx2.Client, url: str, headers: Mapping[str, str] | None) -> Reply:
        try:
            request = client.build_request("GET", url, headers=headers)
            for _ in range(_MOST_REDIRECTS):
                with self._sending(client, request) as response:
                    if not response.next_request:
                        return self._receive(response)
                    request = response.next_request
            raise httpx2.TooManyRedirects("too many redirects")
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            cause = _TOO_SLOW if self.seconds_left <= 0 else redact(str(error)).rstrip(".") or type(error).__name__
            is_wrong = isinstance(error, httpx2.UnsupportedProtocol | httpx2.LocalProtocolError)
            if isinstance(error, httpx2.TransportError) and not is_wrong and not _is_untrusted(error):
                raise _Passing(cause) from None
            raise InputError(f"{self.place}: it cannot be fetched ({cause}). Check the address.") from None

    @contextmanager
    def _sending(self, client: httpx2.Client, request: httpx2.Request) -> Iterator[httpx2.Response]:
        started = time.monotonic()
        self.guard.before(request.url)
        self.deadline += time.monotonic() - started  # the guard's waiting is not the server's slowness
        timeouts = {name: min(most or inf, max(self.seconds_left, 0.01)) for name, most in _TIMEOUT.as_dict().items()}
        with ExitStack() as stack:
            request.extensions = {"timeout": timeouts, "trace": self._watcher(request.url.raw_host.decode(), stack)}
            yield stack.enter_context(closing(client.send(request, stream=True)))

    def _watcher(self, host: str, stack: ExitStack) -> Callable[[str, dict[str, Any]], None]:
        is_direct = False

        def watch(event: str, details: dict[str, Any]) -> None:
            nonlocal is_direct
            if event.endswith("connect_tcp.started"):
                is_direct = details["host"] == host
            elif event.endswith("connect_tcp.complete"):
                connection = stack.enter_context(details["return_value"].get_extra_info("socket"))
                if is_direct:
                    with suppress(OSError):  # it is lost already, so nothing can be sent
                        self.guard.connected(host, connection.getpeername()[0])
                if self.deadline < inf:
                    stack.enter_context(_cut_after(self.seconds_left, connection))

        return watch

    def _receive(self, response: httpx2.Response) -> Reply:
        for block in response.iter_bytes() if response.is_success or self.any_status else ():
            self.sink.write(block)
            if self.sink.tell() > self.most_bytes:
                raise InputError(f"{self.place}: its content is over the limit of {self.most_bytes / MB:g} MB.")
        if self.seconds_left <= 0:  # a reply that states no length seems whole when it is cut
            raise _Passing(_TOO_SLOW)
        headers, pause = response.headers, response.headers.get("Retry-After", "")
        validators = {asking: headers[name] for name, asking in _VALIDATORS.items() if name in headers}
        validators = {name: value for name, value in validators.items() if value.isascii()}  # others cannot be sent
        asked_pause = int(pause[:9]) if pause.isdecimal() else 0
        return Reply(response.status_code, str(response.url), response.charset_encoding, validators, asked_pause)


@contextmanager
def _cut_after(seconds: float, connection: socket.socket) -> Iterator[None]:
    """Timeouts measure silence, so alone they never end a reply that comes a byte at a time."""

    def cut() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    with connection.dup() as handle:  # TLS takes over the original
        timer = threading.Timer(seconds, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or _is_untrusted(error.__cause__ or error.__context__)
    )
