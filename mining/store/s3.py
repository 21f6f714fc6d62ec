"""S3 through s3fs: quick to say what is wrong, and patient with faults that pass."""

from __future__ import annotations

import errno
import os
import random
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import botocore.exceptions as boto
from s3fs import S3FileSystem

from mining.errors import InputError, MiningError
from mining.store.filesystems import redact

# An endpoint that has never answered is more likely a mistake than an outage.
_SECONDS_TO_FIRST_ANSWER = 3
SECONDS_OF_OUTAGE = 120
_LONGEST_PAUSE = 5

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_PASSING_CODES = {"RequestTimeout", "SlowDown", "IncompleteBody", "ConditionalRequestConflict", "OperationAborted"}

_CHECK_KEYS = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
_MISTAKES = {
    "NoSuchBucket": "no such bucket. Create it, or check its name and AWS_ENDPOINT_URL.",
    "InvalidBucketName": "that is not a valid bucket name.",
    "InvalidAccessKeyId": f"the store does not know this access key. {_CHECK_KEYS}",
    "SignatureDoesNotMatch": f"the secret key is wrong. {_CHECK_KEYS}",
    "RequestTimeTooSkewed": "this machine's clock is too far from the store's. Set it right.",
}
_FULL = {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded", "InsufficientStorage"}

_connecting = threading.Lock()


class _Failure(OSError):
    """Raised from inside a request, in a form that s3fs neither retries nor takes for a missing file."""

    def __init__(self, kind: type[MiningError], cause: str) -> None:
        super().__init__(errno.EIO, cause)
        self.kind = kind


def filesystem() -> S3FileSystem:
    """Configured by the standard AWS variables and files."""
    variables = frozenset((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
    with _connecting:
        return _filesystem(variables, os.getpid())


def explain(error: Exception, url: str, place: str) -> MiningError | None:
    if isinstance(error, PermissionError):
        # The answer to a HEAD request has no body to give the reason, but that to a listing has.
        try:
            with suppress(PermissionError, FileNotFoundError):
                filesystem().call_s3("list_objects_v2", Bucket=url.split("/")[2], MaxKeys=1)
        except _Failure as failure:
            error = failure
        else:
            return InputError(f"{place}: permission denied. deploy/s3-policy.json lists what the job needs.")
    if isinstance(error, _Failure):
        return error.kind(f"{place}: {error.strerror}")
    if isinstance(error, boto.NoCredentialsError | boto.PartialCredentialsError):
        return InputError(f"{place}: no S3 credentials were found. {_CHECK_KEYS}")
    if isinstance(error, boto.ProfileNotFound):
        return InputError(f"{place}: {error}. Check AWS_PROFILE.")
    if isinstance(error, boto.ParamValidationError):
        return InputError(f"{place}: {_MISTAKES['InvalidBucketName']}")
    if isinstance(error, boto.BotoCoreError):
        return MiningError(f"{place}: {redact(str(error))}")
    return None


@lru_cache(maxsize=4)
def _filesystem(_variables: frozenset[tuple[str, str]], _process: int) -> S3FileSystem:
    store = S3FileSystem(
        skip_instance_cache=True,
        use_listings_cache=False,
        max_concurrency=1,  # above that, every read first asks for the size
        config_kwargs={"retries": {"total_max_attempts": 1, "mode": "standard"}, "max_pool_connections": 64},
    )
    try:
        client = store.connect()
    except ValueError as error:
        raise _Failure(InputError, f"{redact(str(error))}. Give AWS_ENDPOINT_URL as http(s)://HOST:PORT.") from None
    client.meta.events.register("needs-retry.s3", _Retries(redact(client.meta.endpoint_url)).pause)
    return store


@dataclass
class _Retries:
    endpoint: str
    has_answered: bool = False

    def pause(
        self,
        response: tuple[Any, Mapping[str, Any]] | None,
        caught_exception: Exception | None,
        attempts: int,
        request_dict: dict[str, Any],
        **_: Any,
    ) -> float | None:
        """Botocore's hook after each attempt: the seconds to wait before another, or None if the answer stands."""
        if response:
            self.has_answered = True
            status, code = response[0].status_code, response[1].get("Error", {}).get("Code")
            if code in _MISTAKES:
                raise _Failure(InputError, _MISTAKES[code])
            if code == "ExpiredToken":
                raise _Failure(MiningError, "the credentials have expired. Renew them and run the command again.")
            if code in _FULL:
                raise _Failure(MiningError, "the store is full. Free some space and run the command again.")
            if status not in _PASSING_STATUSES and code not in _PASSING_CODES:
                return None
        failing_for = time.monotonic() - request_dict["context"].setdefault("failing_since", time.monotonic())
        timed_out = isinstance(caught_exception, boto.ConnectTimeoutError | boto.ReadTimeoutError)
        if not self.has_answered and (timed_out or failing_for > _SECONDS_TO_FIRST_ANSWER):
            if isinstance(caught_exception, boto.SSLError):
                raise _Failure(InputError, f"TLS with {self.endpoint} failed. Check its scheme, or set AWS_CA_BUNDLE.")
            raise _Failure(InputError, f"nothing answers at {self.endpoint}. Check AWS_ENDPOINT_URL and the network.")
        if failing_for > SECONDS_OF_OUTAGE:
            cause = f"status {response[0].status_code}" if response else "no answer"
            raise _Failure(
                MiningError, f"{self.endpoint} has failed for {failing_for:.0f} s ({cause}). Run the command again."
            )
        return random.uniform(0.5, 1) * min(0.03 * 2.0**attempts, _LONGEST_PAUSE if self.has_answered else 0.5)
