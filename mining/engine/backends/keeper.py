"""The program of the Kubernetes Job that owns a DaskJob. When it ends, Kubernetes deletes all that the job made.

The Dask operator deletes a cluster only when the runner's pod ends by itself, and never deletes the DaskJob.
"""

import sys
import time
from typing import Any

from distributed import Client

_SECONDS_BETWEEN_LOOKS = 10
_SECONDS_TO_READ_THE_LOG = 3600


def keep(address: str, patience: float) -> None:
    """Until the cluster has had no driver for `patience` seconds, or has been gone for an hour."""
    driven = answered = time.monotonic()
    while True:
        try:
            with Client(address, name="keeper", timeout=_SECONDS_BETWEEN_LOOKS, set_as_default=False) as client:
                has_driver = client.run_on_scheduler(_has_driver)
        except (OSError, RuntimeError):
            driven = time.monotonic()  # no driver can connect either
            if driven - answered > _SECONDS_TO_READ_THE_LOG:
                return
        else:
            answered = time.monotonic()
            if has_driver:
                driven = answered
            elif answered - driven > patience:
                return
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _has_driver(dask_scheduler: Any) -> bool:
    return any(name.startswith("Client") and "keeper" not in name for name in dask_scheduler.clients)


if __name__ == "__main__":
    keep(sys.argv[1], float(sys.argv[2]))
