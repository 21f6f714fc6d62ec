"""One module for each kind of cluster."""

import subprocess
from dataclasses import dataclass
from typing import Any

NO_DASHBOARD: dict[str, Any] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
WARM_UP_FILE = "HEADLINES_WARM_UP_FILE"  # the variable that names it to local workers
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}
"""Options for a child program that Ctrl-C is not to reach: the first for POSIX, the second for Windows."""


@dataclass(frozen=True)
class Submitted:
    """A job that runs on its own from here on."""

    id: str
    log: str  # a file, or the command that prints it
    cancel: str  # the command that ends it
