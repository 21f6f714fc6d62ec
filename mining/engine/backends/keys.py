"""The TLS identity of a cluster that lasts for one job."""

from mining.errors import InputError


def make_identity() -> dict[str, str]:
    """A self-signed `cert.pem` and its `key.pem`. All members present it, and trust nothing else."""
    from distributed import Security

    try:
        made = Security.temporary()
    except ImportError:
        raise InputError("TLS needs another library: pip install cryptography.") from None
    return {"cert.pem": made.tls_worker_cert, "key.pem": made.tls_worker_key}
