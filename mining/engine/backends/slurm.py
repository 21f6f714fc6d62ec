"""Slurm: the driver as one batch job, and each worker as another through dask-jobqueue."""

from __future__ import annotations

import logging
import os
import shlex
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mining.engine.backends import NO_DASHBOARD, Submitted, programs
from mining.engine.backends.keys import make_identity
from mining.engine.tasks import Engine
from mining.errors import InputError
from mining.settings.execution import Cluster

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BatchJob:
    """The driver. Options go on sbatch's command line, where no shell reads them."""

    command: list[str]
    cluster: Cluster

    def render(self) -> str:
        return f"{shlex.join(self._sbatch)} <<'END_OF_JOB'\n{self._script}END_OF_JOB"

    def start(self) -> Submitted:
        _require_jobqueue()
        job = programs.call(self._sbatch, self._script).strip().partition(";")[0]
        return Submitted(job, os.path.abspath(f"headlines-{job}.log"), f"scancel {job}")

    @property
    def _sbatch(self) -> list[str]:
        own = ["--parsable", "--job-name=headlines", "--output=headlines-%j.log"]
        return ["sbatch", *own, *_resources(1, self.cluster.driver_memory), *_common_options(self.cluster)]

    @property
    def _script(self) -> str:
        return f"#!/bin/sh\nexec {shlex.join(self.command)}\n"


@contextmanager
def workers(cluster: Cluster) -> Iterator[Engine]:
    """The scheduler runs in this process. Its workers' jobs are cancelled however the block ends."""
    _require_jobqueue()
    programs.require("sbatch")
    from dask_jobqueue.slurm import SLURMCluster, SLURMJob
    from distributed import Client

    from mining.engine.remote import await_workers
    from mining.engine.versions import check_versions

    sbatch = ["sbatch", "--output=headlines-worker-%j.log", *_common_options(cluster)]
    count, cores, memory = cluster.size
    # dask-jobqueue would only log a refusal.
    programs.call([*sbatch, *_resources(cores, memory), "--test-only"], "#!/bin/sh\n")
    with ExitStack() as stack:
        security = stack.enter_context(_security()) if cluster.tls else None
        try:
            started = SLURMCluster(
                job_cls=type("WorkerJob", (SLURMJob,), {"submit_command": shlex.join(sbatch)}),
                job_name="headlines-worker",
                cores=cores,
                processes=1,
                memory=memory,
                python=shlex.quote(sys.executable),
                interface=cluster.interface,
                security=security,
                scheduler_options=NO_DASHBOARD | ({} if cluster.interface else {"host": socket.gethostname()}),
                worker_extra_args=["--no-dashboard", "--dashboard-address", NO_DASHBOARD["dashboard_address"]],
                silence_logs=logging.CRITICAL,
            )
        except RuntimeError as error:
            raise InputError(f'The scheduler did not start: {error.__cause__ or error}. Check "interface".') from None
        stack.enter_context(started)
        if not cluster.interface and "://127." in started.scheduler_address:
            logger.warning('This host\'s name leads to loopback, which other nodes cannot reach. Set "interface".')
        client = stack.enter_context(Client(started, set_as_default=False))
        started.scale(jobs=count)
        await_workers(client, cluster.wait, 'See `squeue` and headlines-worker-*.log, check "interface"')
        check_versions(client)
        yield Engine(client, shares_disk=False, patience=cluster.wait)


def _resources(cores: int, memory: int) -> list[str]:
    return [f"--cpus-per-task={cores}", f"--mem={-(-memory // 2**20)}M"]


def _common_options(cluster: Cluster) -> list[str]:
    named = {"partition": cluster.queue, "account": cluster.account, "time": cluster.walltime}
    return [f"--{name}={value}" for name, value in named.items() if value] + list(cluster.sbatch_options)


@contextmanager
def _security() -> Iterator[Any]:
    """The key lies in a private folder within the working one, which every node sees."""
    from distributed import Security

    with tempfile.TemporaryDirectory(prefix=".headlines-tls-", dir=".") as private:
        folder = os.path.basename(private)  # relative, as dask-jobqueue puts these paths in a script unquoted
        for name, content in make_identity().items():
            Path(folder, name).write_text(content)
        roles = ("client", "scheduler", "worker")
        files = {f"tls_{role}_{part}": f"{folder}/{part}.pem" for role in roles for part in ("cert", "key")}
        yield Security(require_encryption=True, tls_ca_file=f"{folder}/cert.pem", **files)


def _require_jobqueue() -> None:
    if not find_spec("dask_jobqueue"):
        raise InputError("Slurm needs another library: pip install dask-jobqueue.")
