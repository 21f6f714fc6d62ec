"""Whether a cluster runs the driver's software. Nothing of this package is sent, as it may be missing there."""

from __future__ import annotations

import platform
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING

from mining.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

# These shape results, or the values that pass between processes.
_PACKAGES = ("headline-mining", "distributed", "pyarrow", "pandas", "numpy", "nltk", "vaderSentiment", "textblob")
_WAY_OUT = "Install the same versions on the driver, the scheduler and every worker."


def check_versions(client: Client) -> None:
    for worker, (major, minor, _) in client.run(platform.python_version_tuple).items():
        if (major, minor) != platform.python_version_tuple()[:2]:
            _refuse(f"Worker {worker}", "Python", f"{major}.{minor}", platform.python_version())
    for package in _PACKAGES:
        for worker, found in client.run(version, package, on_error="return").items():
            if found != version(package):
                _refuse(f"Worker {worker}", package, found, version(package))
    try:
        found = client.run_on_scheduler(version, _PACKAGES[0])  # it unpacks the task graph
    except PackageNotFoundError as error:
        found = error
    if found != version(_PACKAGES[0]):
        _refuse("The scheduler", _PACKAGES[0], found, version(_PACKAGES[0]))


def _refuse(who: str, package: str, found: object, own: str) -> None:
    has = f"{package} {found}" if isinstance(found, str) else f"no {package}"
    raise InputError(f"{who} has {has}, and the driver has {own}. {_WAY_OUT}")
