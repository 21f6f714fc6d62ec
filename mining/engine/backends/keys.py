"""The TLS identity of a cluster that lasts for one job."""


def make_identity() -> dict[str, str]:
    """A self-signed `cert.pem` and its `key.pem`. All members present it, and trust nothing else."""
    from distributed import Security

    made = Security.temporary()
    return {"cert.pem": made.tls_worker_cert, "key.pem": made.tls_worker_key}
