"""A cluster that someone else started, and that outlives the job."""

from __future__ import annotations

import ipaddress
import json
import os
import ssl
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from distributed import Client, Security

from mining.engine.remote import await_workers
from mining.engine.tasks import Engine
from mining.engine.versions import check_versions
from mining.errors import InputError
from mining.settings.execution import Cluster

_SECONDS_TO_CONNECT = 10


@contextmanager
def at(address: str | None, cluster: Cluster) -> Iterator[Engine]:
    address = address or cluster.address or _address_in_file(cluster)
    is_tls = address.startswith("tls://")
    if cluster.tls_cert and "://" not in address:
        address, is_tls = f"tls://{address}", True
    if cluster.tls_cert and not is_tls:
        raise InputError(f"{address}: [cluster] has TLS files, so the address must begin with tls://.")
    security = _security(cluster) if is_tls else None
    # The operator starts the scheduler's pod and the driver's together.
    seconds = cluster.wait if cluster.kind == "kubernetes" else min(cluster.wait, _SECONDS_TO_CONNECT)
    try:
        client = Client(address, timeout=seconds, security=security, set_as_default=False)
    except (OSError, RuntimeError, ValueError) as error:
        hint = "and that it accepts this certificate" if is_tls else "or use tls:// if it needs TLS"
        raise InputError(f"{address}: no Dask scheduler answers there. Check that it is running, {hint}.") from error
    with client:
        yield engine_on(client, cluster)


def engine_on(client: Client, cluster: Cluster) -> Engine:
    await_workers(client, cluster.wait, "Start some with `dask worker`")
    check_versions(client)
    return Engine(client, shares_disk=_shares_disk(client), patience=cluster.wait)


def _shares_disk(client: Client) -> bool:
    """Only a scheduler that listens on loopback is sure not to gain a worker elsewhere during the run."""
    address = urlsplit(client.scheduler_info(n_workers=0)["address"])
    try:
        if address.scheme != "inproc" and not ipaddress.ip_address(address.hostname or "").is_loopback:
            return False
    except ValueError:
        return False
    with tempfile.NamedTemporaryFile() as private:
        same_user = set(client.run(_user).values()) == {_user()}
        return same_user and all(client.run(os.path.exists, private.name).values())


def _user() -> str:
    return str(psutil.Process().username())


def _address_in_file(cluster: Cluster) -> str:
    if not cluster.scheduler_file:
        raise InputError('cluster: kind = "scheduler" needs an "address" or a "scheduler_file".')
    deadline = time.monotonic() + min(cluster.wait, _SECONDS_TO_CONNECT)
    while True:
        try:
            return str(json.loads(Path(cluster.scheduler_file).expanduser().read_bytes())["address"])
        except (OSError, ValueError, KeyError, TypeError):
            if time.monotonic() > deadline:
                raise InputError(
                    f"{cluster.scheduler_file}: no scheduler has written its address there. "
                    "Start one with `dask scheduler --scheduler-file FILE`."
                ) from None
            time.sleep(0.1)


def _security(cluster: Cluster) -> Security:
    """From the job's files, or else from Dask's own configuration."""
    files = {"tls_ca_file": cluster.tls_ca_file, "tls_client_cert": cluster.tls_cert, "tls_client_key": cluster.tls_key}
    given = {name: os.path.expanduser(path) for name, path in files.items() if path}
    for path in given.values():
        if not os.access(path, os.R_OK):
            raise InputError(f"{path}: this TLS file is missing or unreadable. Check [cluster] in the job file.")
    security = Security(require_encryption=True, **given)
    try:
        context = security.get_connection_args("client")["ssl_context"]
    except ssl.SSLError:
        raise InputError("cluster: the TLS files are not a PEM certificate with its own key.") from None
    if context is None:
        raise InputError('A tls:// scheduler needs "tls_ca_file", "tls_cert" and "tls_key" in the job\'s [cluster].')
    return security
