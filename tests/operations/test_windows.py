"""As much of Windows as Linux can act out."""

import ntpath
import os
import subprocess
import sys

import pytest

from mining.store.folder import Folder

pytestmark = pytest.mark.system

# Every process of the job starts with this. Breaches are also printed, since clearing up ignores errors.
RULES = """
import contextlib, fcntl, os, sys

def refuse(reason):
    os.write(2, f"Windows: {reason}\\n".encode())
    raise PermissionError(reason)

def fsync(descriptor):
    if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        refuse("cannot sync what is read-only")

def in_use():
    with open("/proc/self/maps") as maps:
        paths = {line.split(maxsplit=5)[-1].strip() for line in maps}
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(FileNotFoundError):  # another thread has closed it
            paths.add(os.readlink(f"/proc/self/fd/{number}"))
    return paths

def check(event, arguments):
    if event in ("os.remove", "os.rename"):
        name, folder = os.fsdecode(arguments[0]), arguments[1 if event == "os.remove" else 2]
        path = os.path.realpath(name if folder in (None, -1) else f"/proc/self/fd/{folder}/{name}")
        if path.startswith(os.environ["OUT"]) and path in in_use():
            refuse(f"{path} is open or mapped")

def ours_only(name):
    real = getattr(os, name)

    def call(*arguments):
        if sys._getframe(1).f_globals["__name__"].startswith("mining"):
            refuse(f"no os.{name}")
        return real(*arguments)

    setattr(os, name, call)

for name in ("killpg", "getuid", "geteuid", "fork", "setsid"):
    ours_only(name)
os.fsync = fsync
del os.O_DIRECTORY
sys.addaudithook(check)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the rules are written for Linux")
@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_job_keeps_to_the_rules_of_windows(job, tmp_path, workers):
    (tmp_path / "sitecustomize.py").write_text(RULES)
    out = tmp_path / "out"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), "OUT": str(out)}
    command = [sys.executable, "-m", "mining", "run", *job.inputs, "--out", out, *job.flags, "--workers", workers]
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    assert (done.returncode, "Windows:" in done.stderr) == (0, False), done.stderr
    job.assert_gave(out)


def test_listed_names_have_slashes(tmp_path, monkeypatch):
    folder = Folder.at(tmp_path)
    folder.names()
    with monkeypatch.context() as patch:
        patch.setattr(os, "walk", lambda top, **_: [(ntpath.join(top, "runs", "active"), [], ["a.json"])])
        patch.setattr(os, "sep", "\\")
        names = folder.names()
    assert names == ["runs/active/a.json"]
