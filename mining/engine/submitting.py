"""Starting a job that runs on by itself."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from mining.engine.backends import APART, Submitted
from mining.errors import InputError
from mining.settings import Settings
from mining.settings.job_file import read_job_file


class Submission(Protocol):
    def render(self) -> str:
        """What would be submitted, without any secret."""

    def start(self) -> Submitted: ...


def prepare(job: str, *, update: bool = False) -> Submission:
    """Check a job file, so that its mistakes show now and not after a wait in the queue."""
    given = read_job_file(job)
    inputs, out = given.pop("inputs", []), given.pop("out", None)
    settings, verb = Settings.of(given), "update" if update else "run"
    if not (inputs and out):
        raise InputError(f'{job}: a job that is submitted must name its "inputs" and its "out".')
    kind = settings.cluster.kind
    if kind in ("slurm", "kubernetes") and settings.runs_on != kind:
        raise InputError(f'{job}: "workers" or "scheduler" at the top overrides [cluster]. Move or remove it.')
    if kind == "kubernetes":
        from mining.engine.backends.kubernetes import DaskJob

        _require_urls([*inputs, out] if isinstance(inputs, list) else [inputs, out])
        return DaskJob(verb, Path(job).read_text("utf-8-sig"), settings.cluster)
    command = [sys.executable, "-P", "-m", "mining", verb, "--job", os.path.abspath(job)]
    if kind == "slurm":
        from mining.engine.backends.slurm import BatchJob

        return BatchJob(command, settings.cluster)
    return _Background(command)


@dataclass(frozen=True)
class _Background:
    """The driver as a process on this machine, which outlives the terminal."""

    command: list[str]

    def render(self) -> str:
        return shlex.join(self.command)

    def start(self) -> Submitted:
        try:
            log, path = tempfile.mkstemp(".log", time.strftime("headlines-%Y%m%d-%H%M%S-"), ".")
        except OSError as error:
            raise InputError(f"{os.getcwd()}: cannot write the job's log here: {error.strerror}.") from None
        with open(log, "wb") as sink:
            driver = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink, **APART)
        kill = "taskkill /F /PID" if sys.platform == "win32" else "kill"
        return Submitted(str(driver.pid), os.path.abspath(path), f"{kill} {driver.pid}")


def _require_urls(places: list[Any]) -> None:
    for place in map(str, places):
        if "://" not in place.removeprefix("file://"):
            raise InputError(f"{place}: pods cannot see this local path. Use an s3:// URL.")
