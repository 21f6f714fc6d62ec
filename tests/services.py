"""Real servers on loopback, started and stopped by the tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

BIN = Path(sys.executable).parent
ACCESS_KEY, SECRET_KEY = "testing", "testing-secret"
NO_SPACY_MODEL = "spaCy's English model is not installed"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args} did not start listening")


@contextmanager
def running(command, **options):
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def s3_environment(port):
    return {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
    }


@contextmanager
def moto():
    """Yields the environment that points S3 clients at the server."""
    port = free_port()
    with running([BIN / "moto_server", "-H", "127.0.0.1", "-p", port]) as process:
        wait_for_port(port, process)
        yield s3_environment(port)


@contextmanager
def minio(folder):
    """Yields the environment that points S3 clients at the server."""
    port = free_port()
    environment = os.environ | {"MINIO_ROOT_USER": ACCESS_KEY, "MINIO_ROOT_PASSWORD": SECRET_KEY}
    environment |= dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
    command = [shutil.which("minio"), "server", folder / "data", "--certs-dir", folder / "certs", "--quiet"]
    command += ["--address", f"127.0.0.1:{port}", "--console-address", f"127.0.0.1:{free_port()}"]
    with running(command, env=environment) as process:
        wait_for_port(port, process)
        yield s3_environment(port)


def make_certificate(folder):
    """The TLS keys of a `[cluster]` table."""
    from mining.engine.backends.keys import make_identity

    folder.mkdir(parents=True, exist_ok=True)
    for name, content in make_identity().items():
        (folder / name).write_text(content)
    files = {"tls_ca_file": "cert.pem", "tls_cert": "cert.pem", "tls_key": "key.pem"}
    return {key: str(folder / name) for key, name in files.items()}


def can_unshare(flag):
    return (
        bool(shutil.which("unshare")) and not subprocess.run(["unshare", flag, "true"], capture_output=True).returncode
    )


def hiding(folder):
    """A prefix for a command that is to find this folder empty, as it would on another machine."""
    return ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', folder]


@contextmanager
def dask_cluster(folder, *, workers=2, tls=None, worker_prefix=(), worker_options=(), environment=None):
    """A scheduler and workers as separate programs. Yields their `address`, `scheduler_file` and `processes`."""
    port, scheduler_file = free_port(), folder / "scheduler.json"
    protocol = "tls" if tls else "tcp"
    address = f"{protocol}://127.0.0.1:{port}"
    flags = ["--protocol", protocol, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    flags += [word for key, path in (tls or {}).items() for word in ("--" + key.replace("_", "-"), path)]
    schedule = [BIN / "dask", "scheduler", "--port", port, "--scheduler-file", scheduler_file, *flags]
    work = [*worker_prefix, BIN / "dask", "worker", address, "--nthreads", 1, *worker_options, *flags]
    options = {"cwd": folder, "env": os.environ | (environment or {})}
    with ExitStack() as stack:
        processes = [stack.enter_context(running(command, **options)) for command in [schedule, *[work] * workers]]
        wait_for_port(port, processes[0])
        yield SimpleNamespace(address=address, scheduler_file=scheduler_file, processes=processes)


SLURM_PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip")

_SLURM_CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 State=UNKNOWN
PartitionName=debug Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


@contextmanager
def slurm():
    """One node, for a process in a network namespace of its own. Yields the environment that reaches it."""
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        raise RuntimeError("Slurm listens on fixed ports: start it only inside `unshare --net`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "addr", "replace", "127.0.0.2/8", "dev", "lo"], check=True)
    with tempfile.TemporaryDirectory(prefix="slurm-") as name, ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(_SLURM_CONF.format(host=socket.gethostname().split(".")[0], folder=folder))
        reach = {"SLURM_CONF": str(folder / "slurm.conf")}
        subprocess.run(["mungekey", "-c", "-k", folder / "munge.key-file"], check=True)
        files = [f"--{kind}={folder}/munge.{kind}" for kind in ("socket", "key-file", "pid-file", "seed-file")]
        stack.enter_context(running(["munged", "-F", *files]))
        wait_until((folder / "munge.socket").exists)
        for command in (["slurmctld", "-D", "-c"], ["slurmd", "-D"]):
            stack.enter_context(running(command, env=os.environ | reach))
        state = ["sinfo", "--noheader", "--format=%t"]
        wait_until(lambda: subprocess.run(state, env=os.environ | reach, capture_output=True).stdout == b"idle\n")
        yield reach


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.1)
