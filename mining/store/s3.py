"""S3 through s3fs. Botocore retries the faults that pass; this module says what the others mean."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import botocore.exceptions as boto
from s3fs.core import S3_RETRYABLE_ERRORS, S3FileSystem

from mining.errors import InputError, MiningError
from mining.store.filesystems import redact

_ATTEMPTS = 7  # with botocore's growing pauses, about half a minute

_AGAIN = "Run the command again."
_CHECK_KEYS = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
_MISTAKES = {
    "InvalidAccessKeyId": f"the store does not know this access key. {_CHECK_KEYS}",
    "SignatureDoesNotMatch": f"the secret key is wrong. {_CHECK_KEYS}",
    "RequestTimeTooSkewed": "this machine's clock is too far from the store's. Set it right.",
    "InvalidObjectState": "an object is archived, as in Glacier. Restore it first.",
    "AccessDenied": "permission denied. deploy/s3-policy.json lists what the job needs.",
}
_FULL = {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded", "InsufficientStorage"}
_PASSING = {"RequestTimeout", "IncompleteBody", "KMS.ThrottlingException", "ThrottlingException"}

_connecting = threading.Lock()


class _Mistake(Exception):
    """Raised where the place is not known, in a form that s3fs does not take for a missing file."""


def filesystem() -> S3FileSystem:
    """Configured by the standard AWS variables and files."""
    variables = frozenset((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
    with _connecting:
        return _filesystem(variables, os.getpid())


def explain(error: Exception, url: str, place: str) -> MiningError | None:
    """An `InputError` if trying again cannot help."""
    if isinstance(error.__cause__, boto.ClientError) and not isinstance(error, FileNotFoundError):
        answer = error.__cause__.response
        if answer["Error"].get("Code") in ("400", "403"):
            # The answer to a HEAD request has no body to give the reason, but that to a listing has.
            try:
                filesystem().call_s3("list_objects_v2", Bucket=url.split("/")[2], MaxKeys=1)
            except Exception as refusal:
                answer = getattr(refusal.__cause__, "response", answer)
        return _explain_answer(answer, place)
    if isinstance(error, _Mistake):
        return InputError(f"{place}: {error}")
    if isinstance(error, boto.NoCredentialsError | boto.PartialCredentialsError):
        return InputError(
            f"{place}: no S3 credentials were found. {_CHECK_KEYS} For a public bucket, set FSSPEC_S3_ANON=true."
        )
    if isinstance(error, boto.ProfileNotFound):
        return InputError(f"{place}: {error}. Check AWS_PROFILE.")
    if isinstance(error, boto.ParamValidationError):
        return InputError(f"{place}: that is not a valid bucket name.")
    if isinstance(error, (boto.BotoCoreError, *S3_RETRYABLE_ERRORS)):
        check = "If this lasts, check the network, AWS_ENDPOINT_URL and, for TLS, AWS_CA_BUNDLE."
        return MiningError(f"{place}: {redact(str(error)) or 'no answer'}. {_AGAIN} {check}")
    return None


def _explain_answer(answer: Mapping[str, Any], place: str) -> MiningError:
    status, code = answer["ResponseMetadata"]["HTTPStatusCode"], answer["Error"].get("Code")
    said = f"The store answered with status {status}, {code}: {answer['Error'].get('Message')}"
    if code in ("ExpiredToken", "TokenRefreshRequired"):
        return MiningError(f"{place}: the credentials have expired. Renew them and run the command again.")
    if code in _FULL:
        return MiningError(f"{place}: the store is full. Free some space and run the command again.")
    if status >= 500 or status in (408, 409, 429) or code in _PASSING:
        return MiningError(f"{place}: the store is failing or busy. {_AGAIN} {said}")
    return InputError(f"{place}: {_MISTAKES.get('AccessDenied' if code == '403' else code, 'refused.')} {said}")


@lru_cache(maxsize=4)
def _filesystem(_variables: frozenset[tuple[str, str]], _process: int) -> S3FileSystem:
    # In the "standard" mode all requests share a few dozen retries, which a second's outage uses up.
    retries = {"mode": "legacy"} | ({} if "AWS_MAX_ATTEMPTS" in os.environ else {"total_max_attempts": _ATTEMPTS})
    store = S3FileSystem(
        skip_instance_cache=True,
        use_listings_cache=False,
        max_concurrency=1,  # above that, every read first asks for the size
        config_kwargs={"retries": retries, "max_pool_connections": 64},
    )
    store.retries = 3  # s3fs's own, on top, for answers that break off
    try:
        store.connect().meta.events.register("after-call.s3", _notice_missing_bucket)
    except ValueError as error:
        raise _Mistake(f"{redact(str(error))}. Give AWS_ENDPOINT_URL as http(s)://HOST:PORT.") from None
    return store


def _notice_missing_bucket(parsed: Mapping[str, Any], **_: Any) -> None:
    if parsed.get("Error", {}).get("Code") == "NoSuchBucket":
        raise _Mistake("no such bucket. Create it, or check its name and AWS_ENDPOINT_URL.")
